import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { ROOT, waitUntil } from "../testing/sandbox.js";
import { TYPESCRIPT } from "../testing/user-studies/languages.js";
import { createProject, expectError, expectSuccess, type Spec } from "../testing/user-studies/project.js";
import { expectRule, testDataFiles, testNeutralEdits } from "../testing/user-studies/suites.js";

const PRELUDE = `import { execSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
export const generate = ({ n, random }) => ({ y: Array.from({ length: n }, () => random()) });
export const get_first = ({ data }) => ({ estimate: data.y[0] });
`;

/** `body` is that of the asynchronous method `fit`, which receives `data` and `cell`. */
function createMethodProject(body: string, overrides: Spec = {}) {
  return createProject(
    { "study.ts": `${PRELUDE}export async function fit({ data, cell }) {\n${body}\n}\n` },
    {
      replications: 20,
      data: { generate: "study.ts#generate" },
      methods: [{ estimate: "study.ts#fit" }],
      ...overrides,
    },
  );
}

testNeutralEdits(TYPESCRIPT, {
  script: `const helpers = { double: (y) => 2 * y, halve: (y) => y / 2 };
export function fit({ data, helper }) {
  const estimate = helpers[helper](data.y[0]);
  return { estimate };
}
`,
  edits: {
    "a doc comment": ["export function fit", "/** Applies the helper. */\nexport function fit"],
    "a type annotation": ["const estimate =", "const estimate: number ="],
    "a line break": ["{ estimate }", "{\n    estimate,\n  }"],
    "an unused function": ["const helpers", "export const fitRobust = () => 1;\nconst helpers"],
    "an unused constant": ["const helpers", "const TOLERANCE = 1e-6;\nconst helpers"],
  },
});

testDataFiles(TYPESCRIPT, 100, 'Number(fs.readFileSync("inputs/" + site + ".txt", "utf8"))');

describe("a difference that is no change of the code", () => {
  const TIMING = "return { estimate: data.y[0], seconds: Date.now() % 1e6 + performance.now() };";
  // The relative error stands in for the arithmetic of another processor.
  const ROUNDING =
    "return { estimate: data.y[0] * (1 + 1e-7 * crypto.getRandomValues(new Uint16Array(1))[0] / 2 ** 16) };";

  describe.for([
    { label: "an output that no measure reads", body: TIMING, overrides: {} },
    {
      label: "an output that is declared not reproducible",
      body: TIMING,
      overrides: { measures: ["estimate", "seconds"], outputs: { seconds: { reproducible: false } } },
    },
    { label: "a relative difference of 1e-7", body: ROUNDING, overrides: {} },
  ])("$label", ({ body, overrides }) => {
    test("discards nothing in a rerun", () => {
      const project = createMethodProject(body, overrides);
      project.run();
      project.run();
      expect(project.readComputedCount()).toBe(0);
    });

    test("lets no shard discard the one before", () => {
      const project = createMethodProject(body, overrides);
      project.runShards(3);
      expect(project.readSummary({ measure: "estimate" }).used).toBe(20);
    });
  });
});

describe("a transient error", () => {
  // Only the child process sees the marker file, so it is no dependency of the method.
  const FAIL_ONCE = `if (spawnSync("sh", ["-c", 'rm "$FAULT_MARKER"']).status === 0) throw new Error("server busy");
return { estimate: data.y[0] };`;

  function createFlakyProject() {
    const project = createMethodProject(FAIL_ONCE, { allow_failures: 0.5 });
    project.environment.FAULT_MARKER = project.getPath("marker");
    return project;
  }

  test("during the spot check discards nothing", () => {
    const project = createFlakyProject();
    project.run();
    project.write("marker", "");
    project.write("study.ts", `${project.read("study.ts")}export const unused = () => 1;\n`);
    project.run();
    expect(project.has("marker")).toBe(false);
    expect(project.readComputedCount()).toBe(0);
    expect(project.readSummary().used).toBe(20);
  });

  test("in the first run is retried by the next, which recomputes nothing else", () => {
    const project = createFlakyProject();
    project.write("marker", "");
    project.run();
    expect(project.has("marker")).toBe(false);
    const { failed } = project.readSummary();
    const { stdout, stderr } = project.run();
    expect(project.readSummary().used).toBe(20);
    expect(project.readComputedCount()).toBe(failed);
    if (failed !== 0) expectRule(stdout + stderr, "failure-did-not-recur", "fit");
  });
});

test("a longer time limit retries only the replications that timed out", () => {
  const body = "if (data.y[0] < 0.3) await sleep(1500);\nreturn { estimate: data.y[0] };";
  const project = createMethodProject(body, { replications: 4, allow_failures: 1 });
  project.tryRun({ flags: ["--time-limit", "0.5"] });
  const { failed } = project.readSummary();
  expect(failed).toBeGreaterThan(0);
  const { stdout, stderr } = project.run({ flags: ["--time-limit", "30"] });
  expect(project.readSummary().used).toBe(4);
  expect(project.readComputedCount()).toBe(failed);
  expect(stdout + stderr).toContain("time-limit-raised");
});

test("Ctrl-C keeps every finished fit that took over a second", async () => {
  const body = `fs.appendFileSync("started.log", "x");
await sleep(1100);
return { estimate: data.y[0] + cell };`;
  const methods = [{ estimate: "study.ts#fit", cell: { from: 1, to: 12, by: 1 } }];
  const project = createMethodProject(body, { replications: 5, methods });
  const { child, exited } = project.start("run", "study.yaml", "--no-report", "--workers", 1);
  const finishedCount = 4;
  await waitUntil(() => project.has("started.log") && project.read("started.log").length > finishedCount);
  child.kill("SIGINT");
  await exited;
  project.tryMerge();
  const storedCount = project.readCsv("results/study/summary.csv").reduce((total, { used }) => total + used, 0);
  expect(storedCount).toBeGreaterThanOrEqual(finishedCount);
});

describe("with nothing to compute, the spot checks repeat at most a tenth of the fits, plus one", () => {
  const METHOD_COUNT = 10;
  const BODY = `await sleep(250);
fs.appendFileSync("fits.log", "x");
return { estimate: data.y[0] };`;

  test.for([
    { label: "in a rerun", flags: [] },
    { label: "under --dry-run", flags: ["--dry-run"] },
    { label: "in a shard", flags: ["--shard", "1/2"] },
  ])("$label", ({ flags }) => {
    const methods = Array.from({ length: METHOD_COUNT }, (_, index) => ({
      name: `fit${index}`,
      estimate: "study.ts#fit",
    }));
    const project = createMethodProject(BODY, { replications: 2, methods });
    project.run({ workers: 2 });
    project.write("fits.log", "");
    project.run({ flags });
    expect(project.read("fits.log").length).toBeLessThanOrEqual((2 * METHOD_COUNT) / 10 + 1);
  });
});

describe("a file that an external program has just written in the project", () => {
  const BODY = `execSync("echo " + data.y[0] + " > output.txt");
await sleep(30);
return { estimate: Number(fs.readFileSync("output.txt", "utf8")) };`;
  const methods = [{ estimate: "study.ts#fit" }, { estimate: "study.ts#get_first" }];

  test.for([1, 2])("gives the right values on %i workers, or an error that names tempfile()", (workers) => {
    const project = createMethodProject(BODY, { replications: 60, methods });
    const result = project.tryRun({ workers });
    if (result.status !== 0) return expectError(result, "output.txt", /tempfile|mkdtemp/);
    expect(project.readValues({ method: "fit" })).toEqual(project.readValues({ method: "get_first" }));
    project.run({ workers });
    expect(project.readComputedCount()).toBe(0);
  });
});

test("runStudy loads a module that failed to load earlier in the process, once the cause is fixed", () => {
  const program = `import { writeFileSync } from "node:fs";
import { runStudy } from "${pathToFileURL(join(ROOT, "dist/index.js"))}";
const error = await runStudy("study.yaml").catch((reason) => reason);
console.log(error.message);
writeFileSync("offset.txt", "5");
await runStudy("study.yaml");
`;
  const project = createMethodProject("return { estimate: offset };");
  project.write(
    "study.ts",
    `${project.read("study.ts")}const offset = Number(fs.readFileSync("offset.txt", "utf8"));\n`,
  );
  project.write("main.mjs", program);
  const { stdout } = expectSuccess(project.exec(process.execPath, ["main.mjs"]));
  expect(stdout).toContain("offset.txt");
  expect(project.readSummary().mean).toBe(5);
});
