import { cpSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BASELINE } from "../testing/baseline-sandbox.js";
import { createSandbox, ROOT } from "../testing/sandbox.js";

const FILES = {
  "generate.ts":
    "export const generate = ({ n, random }) => ({ y: Array.from({ length: n }, () => random.normal()) });",
  "fit.ts": `import { shrink } from "./helper.ts";
export function fit({ data, random }) {
  const estimate = shrink(data.y[0], random);
  return { estimate, error: Math.abs(estimate), seconds: 1 };
}`,
};
const createHelper = (body) => `export const shrink = (value, random) => ${body};`;

async function recordBaseline(spec, helperBody = "value") {
  const defaults = { replications: 100, n: 1, data: { generate: "generate.ts#generate" }, truth: 0 };
  const study = { ...defaults, methods: [{ estimate: "fit.ts#fit" }], ...spec };
  const directory = createSandbox({ ...FILES, "helper.ts": createHelper(helperBody), "study.yaml": study });
  const check = (...flags) => directory.runCli("check", "study.yaml", "--workers", 1, ...flags);
  expect((await check("--update")).status).toBe(0);
  return { directory, check, editHelper: (body) => directory.write("helper.ts", createHelper(body)) };
}

describe("after an edit that raises the error by 16% in every replication", () => {
  test.each(["error", "rmse"])(
    "--statistical reports %s as changed, with the percentage and the file",
    async (measures) => {
      const { check, editHelper } = await recordBaseline({ measures });
      editHelper("1.16 * value");
      const { status, stdout } = await check("--statistical");
      expect(status).toBe(1);
      expect(stdout).toMatch(/^study: FAILED: changed since the baseline: your code or data in helper.ts\n/);
      expect(stdout).toMatch(/changed: .*\n.*\(\+16%; higher in 24 of 24 paired blocks/);
    },
  );

  test("--statistical pairs the baseline's replications although the count is higher", async () => {
    const { check, editHelper } = await recordBaseline({ measures: "error" });
    editHelper("1.16 * value");
    expect((await check("--statistical", "--replications", 130)).stdout).toContain("higher in 24 of 24 paired blocks");
  });

  test("the plain check names only the edited file", async () => {
    const { check, editHelper } = await recordBaseline({ measures: "error" });
    editHelper("1.16 * value");
    expect((await check()).stdout).toMatch(
      /^study: FAILED: changed since the baseline: your code or data in helper.ts\n/,
    );
  });
});

test("--statistical accepts an edit that only draws other random numbers", async () => {
  const { check, editHelper } = await recordBaseline({ measures: ["error", "rmse"] }, "value + 0.1 * random.normal()");
  editHelper("value - 0.1 * random.normal()");
  expect((await check("--statistical")).stdout).toMatch(/^study: ok: 2 within Monte Carlo error/);
});

test("an output that is declared irreproducible is not compared, nor is its slope or its line in the summary", async () => {
  const spec = { n: [1, 2], measures: ["error", "seconds"], outputs: { seconds: { reproducible: false } } };
  const { directory, check } = await recordBaseline(spec);
  directory.write("fit.ts", FILES["fit.ts"].replace("seconds: 1", "seconds: 5"));
  await directory.runCliOrThrow("run", "study.yaml", "--no-report", "--workers", 1);
  expect((await check()).stdout).toMatch(/^study: ok: 3 identical\n/);
  expect((await check("--quick")).stdout).toMatch(/^study: ok: 2 identical\n/);
});

describe("a baseline of 0.2.0", () => {
  function copyRelease() {
    const directory = createSandbox();
    cpSync(`${ROOT}/src/testing/released/0.2.0`, directory.dir, { recursive: true });
    return directory;
  }

  test("never names plim's own files as a cause", async () => {
    const directory = copyRelease();
    directory.write("node_modules/plim/package.json", '{ "name": "plim", "version": "9.9.9" }');
    const reader = 'import { readFileSync } from "node:fs";\nreadFileSync("node_modules/plim/package.json");\n';
    directory.write("window.ts", reader + directory.read("window.ts"));
    const { stdout } = await directory.runCli("check", "released.yaml", "--quick", "--seed", 8);
    expect(stdout).toMatch(/^released: FAILED: changed since the baseline: the seed \(7 → 8\).*window.ts/);
    expect(stdout).not.toContain("package.json");
  });

  test("names an edited function, which may be in an imported file", async () => {
    const directory = copyRelease();
    directory.write("means.ts", directory.read("means.ts").replace("const estimate = ", "const estimate = 1 + "));
    const { stdout } = await directory.runCli("check", "released.yaml", "--quick");
    expect(stdout).toMatch(/^released: FAILED: .*means.ts#trimmed, or in a file that it imports/);
  });

  /** Records `recordedSpec`, and rewrites the baseline as 0.2.0 would have written it for `spec`. */
  async function recordAsRevision1(recordedSpec, spec) {
    const { directory, check } = await recordBaseline(recordedSpec);
    const baseline = JSON.parse(directory.read(BASELINE));
    const study = { ...baseline.provenance.spec, ...spec };
    directory.write("study.yaml", study);
    const writeRevision = (analysisRevision) =>
      directory.write(
        BASELINE,
        JSON.stringify({ ...baseline, provenance: { ...baseline.provenance, spec: study, analysisRevision } }),
      );
    return { check, writeRevision };
  }

  test.each([
    [
      "the count at which its stopping rule ended",
      { measures: "mse", replications: 20 },
      { replications: { least: 20, most: 400, until: { mse: 1 } } },
    ],
    [
      "the scale that it gave a derived measure",
      { measures: "error", n: [1, 2], derived: { total: "if(error < 1e5, error, -1)" } },
      { derived: { total: "error" } },
    ],
  ])("is compared at %s", async (_, recordedSpec, spec) => {
    const { check, writeRevision } = await recordAsRevision1(recordedSpec, spec);
    writeRevision(undefined);
    expect((await check()).stdout).toMatch(/^study: ok: \d+ identical\n/);
    writeRevision(2);
    expect((await check()).status).toBe(1);
  });
});
