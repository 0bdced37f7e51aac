import { describe, expect, test } from "vitest";
import { createProbePlugin, createProbeSpec } from "../testing/sandbox.js";
import { createDependencyProject, expectOffset, writeDependencies } from "../testing/user-studies/dependencies.js";
import { createDependencies } from "../testing/user-studies/invariants.js";
import { TYPESCRIPT } from "../testing/user-studies/languages.js";
import {
  createProject,
  expectAllCloseTo,
  expectError,
  expectSuccess,
  runOnce,
} from "../testing/user-studies/project.js";
import { expectRule, testDependencies } from "../testing/user-studies/suites.js";

testDependencies(TYPESCRIPT);

describe("shards that were computed with different inputs", () => {
  function runShardsAroundEdit(kind: string, getOut: (shard: number) => string) {
    const project = createDependencyProject(TYPESCRIPT, createDependencies(TYPESCRIPT, [kind]));
    // Enough for each shard to reach the dependency.
    project.writeSpec({ replications: 200 });
    project.run({ out: getOut(1), flags: ["--shard", "1/2"] });
    writeDependencies(project, TYPESCRIPT, createDependencies(TYPESCRIPT, [kind], [kind]));
    project.run({ out: getOut(2), flags: ["--shard", "2/2"] });
    return project;
  }

  test.for([
    ["direct_call", /get_direct_call|study\.ts/],
    ["data_file", /data_file\.txt/],
    ["environment_variable", /OFFSET_environment_variable/],
  ] as const)("are an error for merge --from that names the %s that differs", ([kind, difference]) => {
    const project = runShardsAroundEdit(kind, (shard) => `shard${shard}`);
    expectError(project.tryMerge("--from", "shard1", "shard2"), difference);
  });

  test("are not mixed by a later run on their shared store", () => {
    const project = runShardsAroundEdit("data_file", () => "results");
    project.run();
    expectOffset(project.readReplications(), "fit_data_file", 5);
  });

  test("do not invalidate each other", () => {
    const project = runShardsAroundEdit("data_file", () => "results");
    writeDependencies(project, TYPESCRIPT, createDependencies(TYPESCRIPT, ["data_file"]));
    const { stdout } = project.run({ flags: ["--shard", "1/2"] });
    expect(stdout).toMatch(/\b0 values computed/);
  });
});

test("creating a file that a method found absent recomputes its values", () => {
  const project = createDependencyProject(TYPESCRIPT, { fit: { expression: '(fs.existsSync("override") ? 5 : 2)' } });
  project.run();
  project.write("override", "");
  project.run();
  expectOffset(project.readReplications(), "fit", 5);
});

test("setting an environment variable that a method found unset recomputes its values", () => {
  const project = createDependencyProject(TYPESCRIPT, { fit: { expression: "Number(process.env.OFFSET ?? 2)" } });
  project.run();
  project.run({ env: { OFFSET: "5" } });
  expectOffset(project.readReplications(), "fit", 5);
});

describe("--dry-run", () => {
  test("lists the rule top-level-changed after an edit to a top-level statement", () => {
    const definitions = "const constants = {};\nconstants.offset = 2;";
    const project = createDependencyProject(TYPESCRIPT, { fit: { definitions, expression: "constants.offset" } });
    project.run();
    project.replaceText("study.ts", "offset = 2", "offset = 5");
    const { stdout, stderr } = project.run({ flags: ["--dry-run"] });
    expectRule(stdout + stderr, "top-level-changed", "study.ts");
    project.run();
    expectOffset(project.readReplications(), "fit", 5);
  });

  test("lists the rule code-changed after an edit to a plugin", () => {
    const project = createProject(
      { "probe.ts": createProbePlugin("return u;") },
      createProbeSpec({ measures: ["score"] }),
    );
    project.run();
    project.write("probe.ts", createProbePlugin("return u + 1;"));
    const { stdout, stderr } = project.run({ flags: ["--dry-run"] });
    expectRule(stdout + stderr, "code-changed", "probe");
  });

  const runAroundFileEdit = runOnce(() => {
    const original = createDependencies(TYPESCRIPT, ["data_file"]);
    const project = createDependencyProject(TYPESCRIPT, original);
    project.run();
    project.write("data_file.txt", "5\n");
    const { stdout, stderr } = project.run({ flags: ["--dry-run"] });
    writeDependencies(project, TYPESCRIPT, original);
    project.run();
    return { dryRunOutput: stdout + stderr, computedCountAfterRevert: project.readComputedCount() };
  });

  test("lists the rule file-changed after an edit to a data file", () => {
    expectRule(runAroundFileEdit().dryRunOutput, "file-changed", "data_file.txt");
  });

  test("discards no stored value", () => {
    expect(runAroundFileEdit().computedCountAfterRevert).toBe(0);
  });
});

test("a change in an external program's output fires the rule value-differs", () => {
  const script = `import { execSync } from "node:child_process";
export const generate = ({ n }) => ({ y: [n] });
export const fit = () => ({ estimate: Number(execSync("echo $OFFSET")) });
`;
  const spec = { data: { generate: "study.ts#generate" }, methods: [{ estimate: "study.ts#fit" }] };
  const project = createProject({ "study.ts": script }, spec);
  project.run({ env: { OFFSET: "2" } });
  const { stdout, stderr } = expectSuccess(project.tryRun({ env: { OFFSET: "5" } }));
  expectAllCloseTo(project.readValues(), 5);
  expectRule(stdout + stderr, "value-differs", "estimate");
});
