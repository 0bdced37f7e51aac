import { renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import * as dependencies from "./dependencies.js";
import * as generators from "./generators.js";
import { createDependencies } from "./invariants.js";
import { defineFirstObservationMethod, defineUniformGenerator, formatScript, type Language } from "./languages.js";
import { createProject, expectDistinct, expectError, runOnce, selectValues } from "./project.js";

// Tests that apply to every language. Those of one block share a study, which the first of them runs.

export function testGenerators(language: Language): void {
  const sound = generators.SOUND_GENERATORS[language.name];
  const getReplications = runOnce(() => {
    const project = generators.createGeneratorProject(language, sound);
    project.run();
    project.runShards(2, { out: "sharded" });
    return { serial: project.readReplications(), sharded: project.readReplications("sharded") };
  });

  describe.for(Object.entries(sound))("the sound generator %s", ([model, { hasTies }]) => {
    test("gives the same values on shards as in one run", () => {
      const { serial, sharded } = getReplications();
      expect(selectValues(sharded, { model })).toEqual(selectValues(serial, { model }));
    });

    if (!hasTies)
      test("gives distinct replications", () => {
        expectDistinct(selectValues(getReplications().sharded, { model }), generators.REPLICATION_COUNT);
      });
  });

  test.for(Object.entries(generators.UNSOUND_GENERATORS[language.name]))(
    "the unsound generator %s is an error that names it and the remedy",
    ([name, source]) => {
      expectError(generators.createGeneratorProject(language, { [name]: source }).tryRun(), name, source.remedy);
    },
  );
}

const EXTERNAL_KINDS = ["data_file", "environment_variable"];
const HELPER_KINDS = ["direct_call", "imported_helper"];
/** Its helper runs while the script loads, so an edit to it may recompute every cell of the script. */
const LOAD_TIME_KINDS = ["derived_constant"];

export function testDependencies(language: Language): void {
  const kinds = Object.keys(dependencies.DEPENDENCIES[language.name]);
  // The phases are separate runs, so that a broad invalidation cannot hide a dependency that was not recorded.
  const phases = {
    external: EXTERNAL_KINDS,
    helper: HELPER_KINDS,
    definition: kinds.filter((kind) => ![...EXTERNAL_KINDS, ...HELPER_KINDS, ...LOAD_TIME_KINDS].includes(kind)),
    loadTime: LOAD_TIME_KINDS,
  };
  const getRuns = runOnce(() => {
    const project = dependencies.createDependencyProject(language, createDependencies(language, kinds));
    project.run();
    const editedKinds: string[] = [];
    const runs = Object.entries(phases).map(([phase, phaseKinds]) => {
      editedKinds.push(...phaseKinds);
      dependencies.writeDependencies(project, language, createDependencies(language, kinds, editedKinds));
      const { stdout, stderr } = project.run();
      const run = { output: stdout + stderr, rows: project.readReplications(), computed: project.readComputedCount() };
      return [phase, run] as const;
    });
    return Object.fromEntries(runs);
  });

  for (const [phase, phaseKinds] of Object.entries(phases))
    test.for(phaseKinds)("an edit that few replications reach through the %s is recomputed", (kind) => {
      dependencies.expectOffset(getRuns()[phase].rows, `fit_${kind}`, 5);
    });

  test.for(["external", "definition"] as const)("the %s edits recompute only the methods that used them", (phase) => {
    const valuesPerMethod = dependencies.SAMPLE_SIZES.length * dependencies.REPLICATION_COUNT;
    expect(getRuns()[phase].computed).toBeLessThanOrEqual(phases[phase].length * valuesPerMethod);
  });

  test("an edit to a helper recomputes only the cells that called it", () => {
    expect(getRuns().helper.computed).toBeLessThanOrEqual(HELPER_KINDS.length * dependencies.REPLICATION_COUNT);
  });

  test.for([
    ["external", "file-changed", "data_file"],
    ["external", "environment-changed", "OFFSET_environment_variable"],
    ["helper", "definition-changed", "get_direct_call"],
  ] as const)("after the %s edits, the run prints the rule %s and its cause", ([phase, rule, cause]) => {
    expectRule(getRuns()[phase].output, rule, cause);
  });
}

/** Expects a line of `output` with the name of the invalidation rule and with `cause`. */
export function expectRule(output: string, rule: string, cause: string): void {
  const lines = output.split("\n").filter((line) => line.includes(rule));
  expect(lines.join("\n"), output).toContain(cause);
}

interface NeutralEdits {
  /** Defines `fit`, which applies the function that its setting `helper` names: `double` or `halve`. */
  script: string;
  /** Replacements that change no value, by description. They are applied in turn. */
  edits: Record<string, [before: string, after: string]>;
}

export function testNeutralEdits(language: Language, { script, edits }: NeutralEdits): void {
  const [generatorFile, methodFile, renamedFile] = ["generator", "method", "renamed"].map(
    (name) => `${name}.${language.extension}`,
  );
  const replications = 6;
  const getComputedCounts = runOnce(() => {
    const project = createProject(
      { [generatorFile]: formatScript(language, defineUniformGenerator(language)), [methodFile]: script },
      {
        replications,
        data: { generate: `${generatorFile}#generate` },
        methods: [{ estimate: `${methodFile}#fit`, helper: "double" }],
      },
    );
    const countComputed = (): number => {
      project.run();
      return project.readComputedCount();
    };
    const counts: Record<string, number> = { first: countComputed() };
    project.writeSpec({ methods: [{ estimate: `${methodFile}#fit`, helper: ["double", "halve"] }] });
    counts.sweep = countComputed();
    for (const [description, [before, after]] of Object.entries(edits)) {
      project.replaceText(methodFile, before, after);
      counts[description] = countComputed();
    }
    renameSync(project.getPath(methodFile), project.getPath(renamedFile));
    project.replaceText("study.yaml", methodFile, renamedFile);
    counts.rename = countComputed();
    return counts;
  });

  test("a new value in a sweep of function names computes only its own cell", () => {
    expect(getComputedCounts().sweep).toBe(replications);
  });

  test.for(Object.keys(edits))("%s recomputes nothing", (description) => {
    expect(getComputedCounts()[description]).toBe(0);
  });

  test("renaming a method's file recomputes nothing", () => {
    expect(getComputedCounts().rename).toBe(0);
  });
}

/** `readExpression` evaluates to the number in inputs/<site>.txt. */
export function testDataFiles(language: Language, fileCount: number, readExpression: string): void {
  test(`a change to one of ${fileCount} data files recomputes only the condition that reads it`, () => {
    const script = `study.${language.extension}`;
    const fields = { y: language.formatVector([readExpression]) };
    const generator = language.defineFunction({ name: "generate", parameters: ["n", "site"], fields });
    const sites = Array.from({ length: fileCount }, (_, index) => index + 1);
    const project = createProject(
      {
        [script]: formatScript(language, generator, defineFirstObservationMethod(language)),
        ...Object.fromEntries(sites.map((site) => [`inputs/${site}.txt`, `${site}\n`])),
      },
      {
        replications: 3,
        data: { generate: `${script}#generate`, site: sites },
        methods: [{ estimate: `${script}#get_first` }],
      },
    );
    project.run();
    project.write("inputs/7.txt", "-7\n");
    project.run();
    expect(project.readValues({ site: 7 })).toEqual([-7, -7, -7]);
    expect(project.readComputedCount()).toBe(3);
  });
}
