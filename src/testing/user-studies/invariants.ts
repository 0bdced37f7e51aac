import * as fc from "fast-check";
import { expect, test } from "vitest";
import { COLUMN_LITERALS, type Column, createColumnProject, readReceivedColumns } from "./columns.js";
import * as dependencies from "./dependencies.js";
import * as generators from "./generators.js";
import { defineUniformGenerator, formatScript, type Language } from "./languages.js";
import { createProject, expectDistinct, expectError, type Project, selectValues } from "./project.js";
import { createSideEffectProject, SIDE_EFFECTS } from "./side-effects.js";

// The five invariants of users' code, as properties of generated studies.

/** Every case starts interpreters, so a counterexample is not shrunk. PLIM_PROPERTY_RUNS and PLIM_PROPERTY_SEED explore more. */
export function checkProperty<Case>(
  arbitrary: fc.Arbitrary<Case>,
  runCount: number,
  check: (generated: Case) => void,
): Promise<void> {
  return fc.assert(fc.property(arbitrary, check), {
    seed: Number(process.env.PLIM_PROPERTY_SEED ?? 1),
    numRuns: Number(process.env.PLIM_PROPERTY_RUNS ?? runCount),
    unbiased: true,
    endOnFailure: true,
  });
}

export const SCHEDULES = fc.record({
  workers: fc.integer({ min: 1, max: 3 }),
  shardCount: fc.integer({ min: 1, max: 2 }),
});

export function runWithSchedule(
  project: Project,
  out: string,
  schedule: { workers: number; shardCount: number },
): void {
  const { workers, shardCount } = schedule;
  if (shardCount === 1) project.run({ out, workers });
  else project.runShards(shardCount, { out, workers });
}

export function testIsolation(language: Language, runCount: number): void {
  const effects = fc.shuffledSubarray(Object.keys(SIDE_EFFECTS[language.name].effects), { minLength: 2 });
  const script = fc.record({ setsOption: fc.boolean(), methods: fc.array(effects, { minLength: 1, maxLength: 2 }) });
  const studies = fc.array(script, { minLength: 2, maxLength: 2 }).chain((scripts) => {
    const indices = scripts.flatMap(({ methods }) => methods).map((_, index) => index);
    const order = fc.shuffledSubarray(indices, { minLength: indices.length });
    return fc.record({ scripts: fc.constant(scripts), order, schedule: SCHEDULES });
  });

  test("isolation: a method's values do not depend on other methods, their order, the workers or the shards", async () => {
    await checkProperty(studies, runCount, ({ scripts, order, schedule }) => {
      const { project, methods } = createSideEffectProject(language, scripts);
      const ordered = order.map((index) => methods[index]);
      project.writeSpec({ methods: ordered.map(({ entry }) => entry) });
      runWithSchedule(project, "together", schedule);
      const together = project.readReplications("together");
      for (const { name: method, expectedOutputs } of methods)
        for (const [measure, expected] of Object.entries(expectedOutputs))
          expect(new Set(selectValues(together, { method, measure })), `${measure} of ${method}`).toEqual(
            new Set([expected]),
          );

      const last = ordered[ordered.length - 1];
      project.writeSpec({ methods: [last.entry] });
      project.run({ out: "alone" });
      expect(together.filter(({ method }) => method === last.name)).toEqual(project.readReplications("alone"));
    });
  });
}

export function testIndependence(language: Language, runCount: number): void {
  const sound = fc.shuffledSubarray(Object.entries(generators.SOUND_GENERATORS[language.name]), {
    minLength: 2,
    maxLength: 4,
  });
  const unsound = fc.constantFrom(...Object.entries(generators.UNSOUND_GENERATORS[language.name]));
  const seed = fc.integer({ min: 1, max: 1e6 });

  test("independence: sound generators give distinct replications that repeat on any workers or shards", async () => {
    await checkProperty(fc.record({ sound, seed, schedule: SCHEDULES }), runCount, (study) => {
      const project = generators.createGeneratorProject(language, Object.fromEntries(study.sound), {
        seed: study.seed,
      });
      project.run();
      for (const [model] of study.sound.filter(([, { hasTies }]) => !hasTies))
        expectDistinct(project.readValues({ model }), generators.REPLICATION_COUNT);
      runWithSchedule(project, "again", study.schedule);
      expect(project.readReplications("again")).toEqual(project.readReplications());
    });
  });

  test("independence: the first run names an unsound generator among sound ones", async () => {
    const workers = fc.integer({ min: 1, max: 2 });
    await checkProperty(fc.record({ sound, unsound, seed, workers, index: fc.nat(2) }), runCount, (study) => {
      const all = Object.fromEntries(study.sound.toSpliced(study.index, 0, study.unsound));
      const project = generators.createGeneratorProject(language, all, { seed: study.seed });
      const [name, { remedy }] = study.unsound;
      expectError(project.tryRun({ workers: study.workers }), name, remedy);
    });
  });
}

const ROW_COUNT = 4;
const LABELS = ["placebo", "active", "traité", "10", "2", "NA", "TRUE", 'say "a, b"', " padded ", "対照"];

/** The first value is never missing, so that every language can infer the type. */
function generateValues<Value>(value: fc.Arbitrary<Value>): fc.Arbitrary<(Value | null)[]> {
  const rest = fc.array(fc.option(value, { freq: 4 }), { minLength: ROW_COUNT - 1, maxLength: ROW_COUNT - 1 });
  return fc.tuple(value, rest).map(([first, others]) => [first, ...others]);
}

function generateTable(): fc.Arbitrary<Record<string, Column>> {
  const date = fc
    .integer({ min: -20_000, max: 40_000 })
    .map((day) => new Date(day * 86_400_000).toISOString().slice(0, 10));
  const toColumn = (kind: Column["kind"]) => (values: Column["values"]) => ({ kind, values });
  return fc.record(
    {
      // A multiple of 1/64 has a short decimal expansion, which every language parses exactly.
      dose: generateValues(fc.integer().map((numerator) => numerator / 64)).map(toColumn("number")),
      site: generateValues(fc.constantFrom(...LABELS, "")).map(toColumn("text")),
      event: fc.array(fc.boolean(), { minLength: ROW_COUNT, maxLength: ROW_COUNT }).map(toColumn("logical")),
      visit: generateValues(date).map(toColumn("date")),
      arm: fc
        .shuffledSubarray(LABELS, { minLength: 2 })
        .chain((levels) =>
          generateValues(fc.constantFrom(...levels)).map((values): Column => ({ kind: "factor", values, levels })),
        ),
    },
    { noNullPrototype: true },
  );
}

export function testFidelity(language: Language, targets: Language[], runCount: number): void {
  test("fidelity: a column has the same type, levels and values in every language", async () => {
    await checkProperty(generateTable(), runCount, (table) => {
      const literals = Object.entries(table).map(([name, column]) => [name, COLUMN_LITERALS[language.name](column)]);
      const generator = language.defineFunction({
        name: "generate",
        parameters: ["n"],
        fields: Object.fromEntries(literals),
      });
      const imports = language.name === "Python" ? "import pandas as pd\n" : "";
      const project = createColumnProject(language, imports + generator, targets);
      project.run();
      for (const target of targets) expect(readReceivedColumns(project, target), target.name).toEqual(table);
    });
  });

  const fraction = fc.integer({ min: 1, max: 9 }).map((tenths) => tenths / 10);
  const fits = fc.record({
    limitNames: fc.constantFrom(["lower", "upper"], ["conf.low", "conf.high"], ["Lower", "Upper"]),
    pName: fc.constantFrom("p", "p.value"),
    below: fraction,
    above: fraction,
    pScale: fraction,
  });

  test("fidelity: coverage and power are those of the returned limits and p-value", async () => {
    await checkProperty(fc.array(fits, { minLength: 3, maxLength: 3 }), runCount, (generatedFits) => {
      const { firstObservation: estimate, extension } = language;
      const definitions = generatedFits.map(({ limitNames: [lower, upper], pName, below, above, pScale }, index) => {
        const limits = { [lower]: `${estimate} - ${below}`, [upper]: `${estimate} + ${above}` };
        // A normal interval from this standard error would cover in every replication, and never reject.
        const fields = { estimate, se: "100", ...limits, [pName]: `${estimate} * ${pScale}` };
        return language.defineFunction({ name: `fit${index}`, parameters: ["data"], fields });
      });
      const truth = 0.25;
      const project = createProject(
        { [`study.${extension}`]: formatScript(language, defineUniformGenerator(language), ...definitions) },
        {
          replications: 40,
          data: { generate: `study.${extension}#generate` },
          truth,
          methods: definitions.map((_, index) => ({ estimate: `study.${extension}#fit${index}` })),
          measures: ["estimate", "coverage", "power"],
        },
      );
      project.run();
      for (const [index, { below, above, pScale }] of generatedFits.entries()) {
        const method = `fit${index}`;
        const estimates = project.readValues({ method });
        const coverage = estimates.filter((value) => value - below <= truth && truth <= value + above).length / 40;
        const power = estimates.filter((value) => value * pScale < 0.05).length / 40;
        expect(project.readSummary({ method, measure: "coverage" }).mean).toBeCloseTo(coverage, 12);
        expect(project.readSummary({ method, measure: "coverage" }).interval).toBe("returned");
        expect(project.readSummary({ method, measure: "power" }).mean).toBeCloseTo(power, 12);
      }
    });
  });
}

/** One method `fit_<kind>` for each kind, whose offset is 5 if its kind is in `editedKinds`, and otherwise 2. */
export function createDependencies(language: Language, kinds: string[], editedKinds: string[] = []) {
  const factories = dependencies.DEPENDENCIES[language.name];
  return Object.fromEntries(
    kinds.map((kind) => [`fit_${kind}`, factories[kind](kind, editedKinds.includes(kind) ? 5 : 2)]),
  );
}

function generateKinds(language: Language): fc.Arbitrary<string[]> {
  return fc.shuffledSubarray(Object.keys(dependencies.DEPENDENCIES[language.name]), { minLength: 3, maxLength: 5 });
}

export function testNoStaleValue(language: Language, runCount: number): void {
  const studies = generateKinds(language).chain((kinds) =>
    fc.record({
      kinds: fc.constant(kinds),
      editedKinds: fc.subarray(kinds, { minLength: 1, maxLength: 2 }),
      workers: fc.integer({ min: 1, max: 2 }),
      addedReplications: fc.constantFrom(0, 20),
    }),
  );

  test("no stale value: an edit to anything that a call used recomputes it", async () => {
    await checkProperty(studies, runCount, ({ kinds, editedKinds, workers, addedReplications }) => {
      const project = dependencies.createDependencyProject(language, createDependencies(language, kinds));
      project.run({ workers });
      dependencies.writeDependencies(project, language, createDependencies(language, kinds, editedKinds));
      project.writeSpec({ replications: dependencies.REPLICATION_COUNT + addedReplications });
      project.run();
      const rows = project.readReplications();
      for (const kind of kinds) dependencies.expectOffset(rows, `fit_${kind}`, editedKinds.includes(kind) ? 5 : 2);
    });
  });
}

export function testNoLostWork(language: Language, runCount: number): void {
  const additions = [
    language.formatComment("A comment."),
    language.defineHelper("get_unused", 1),
    language.defineConstant("unused_constant", 1),
  ];
  const studies = fc.record({
    kinds: generateKinds(language),
    additions: fc.shuffledSubarray(additions),
    schedule: SCHEDULES,
  });

  test("no lost work: an edit to what no call used recomputes nothing", async () => {
    await checkProperty(studies, runCount, ({ kinds, additions, schedule }) => {
      // The script defines a method for every kind, but the spec lists only the first two.
      const [usedKinds, unusedKinds] = [kinds.slice(0, 2), kinds.slice(2)];
      const project = dependencies.createDependencyProject(language, createDependencies(language, usedKinds));
      dependencies.writeDependencies(project, language, createDependencies(language, kinds));
      runWithSchedule(project, "results", schedule);
      const before = project.readReplications();
      const edited = createDependencies(language, kinds, unusedKinds);
      dependencies.writeDependencies(project, language, edited, additions.join("\n\n"));
      const { stderr } = project.run();
      expect(project.readComputedCount(), stderr).toBe(0);
      expect(project.readReplications()).toEqual(before);
    });
  });
}
