import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../testing/sandbox.js";
import {
  createGeneratorProject,
  HIDDEN_STATE_REMEDY,
  REPLICATION_COUNT,
  UNSOUND_GENERATORS,
} from "../testing/user-studies/generators.js";
import { defineUniformGenerator, formatScript, TYPESCRIPT } from "../testing/user-studies/languages.js";
import { createProject, expectDistinct, expectError } from "../testing/user-studies/project.js";
import { testGenerators } from "../testing/user-studies/suites.js";

testGenerators(TYPESCRIPT);

test("a top-level seedrandom generator gives distinct replications, the same on any workers", () => {
  const topLevel = 'import seedrandom from "seedrandom";\nconst rng = seedrandom("study");';
  const project = createGeneratorProject(TYPESCRIPT, { seeded: { topLevel, draw: "rng()" } });
  cpSync(join(ROOT, "node_modules/seedrandom"), project.getPath("node_modules/seedrandom"), { recursive: true });
  project.run();
  project.runShards(2, { out: "sharded", workers: 2 });
  expectDistinct(project.readValues({}, "sharded"), REPLICATION_COUNT);
  expect(project.readValues({}, "sharded")).toEqual(project.readValues());
});

test("every shard of one replication refuses a generator with a fixed seed, or the merge does", () => {
  const { fixed_seed } = UNSOUND_GENERATORS.TypeScript;
  const project = createGeneratorProject(TYPESCRIPT, { fixed_seed }, { replications: 2 });
  const shards = ["1/2", "2/2"].map((shard) => project.tryRun({ flags: ["--shard", shard] }));
  expectError(shards.find(({ status }) => status !== 0) ?? project.tryMerge(), "fixed_seed", fixed_seed.remedy);
});

test("a generator that was refused is refused again in the next run", () => {
  const { call_counter } = UNSOUND_GENERATORS.TypeScript;
  const project = createGeneratorProject(TYPESCRIPT, { call_counter });
  expectError(project.tryRun(), "call_counter");
  expectError(project.tryRun(), "call_counter", call_counter.remedy);
});

test("an unseeded generator under reproducible: false keeps its values in the next run", () => {
  const { system_entropy } = UNSOUND_GENERATORS.TypeScript;
  const project = createGeneratorProject(TYPESCRIPT, { system_entropy }, { dataKeys: { reproducible: false } });
  project.run();
  const values = project.readValues();
  project.run();
  expect(project.readValues()).toEqual(values);
});

function createMethodProject(estimate: string, topLevel?: string, entryKeys = {}) {
  const method = TYPESCRIPT.defineFunction({ name: "resample", parameters: ["data"], fields: { estimate } });
  return createProject(
    { "study.ts": formatScript(TYPESCRIPT, topLevel, defineUniformGenerator(TYPESCRIPT), method) },
    { data: { generate: "study.ts#generate" }, methods: [{ estimate: "study.ts#resample", ...entryKeys }] },
  );
}

const UNSEEDED_DRAW = "crypto.getRandomValues(new Uint32Array(1))[0]";

test("an unseeded method is an error that names it and reproducible: false", () => {
  expectError(createMethodProject(UNSEEDED_DRAW).tryRun(), "resample", "reproducible: false");
});

test("an unseeded method under reproducible: false keeps its values in the next run", () => {
  const project = createMethodProject(UNSEEDED_DRAW, undefined, { reproducible: false });
  project.run();
  const values = project.readValues();
  project.run();
  expect(project.readValues()).toEqual(values);
});

test("a method that starts from the previous replication's estimate is an error", () => {
  const project = createMethodProject("(start = (start + data.y[0]) / 2)", "let start = 0;");
  expectError(project.tryRun(), "resample", HIDDEN_STATE_REMEDY);
});

test("a method may use a fixed seed", () => {
  const project = createMethodProject('data.y[0] + stream("folds")()');
  project.run();
  expectDistinct(project.readValues(), 6);
});
