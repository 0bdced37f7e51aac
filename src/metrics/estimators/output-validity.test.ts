import { once } from "es-toolkit";
import { mean, sampleStandardDeviation } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { evaluateEstimator } from "../../testing/evaluation.js";
import { createOutputStudy } from "../../testing/output-study.js";

describe("failure_rate", () => {
  const SPEC = { measures: ["coverage", "failure_rate"], allow_failures: 1 };

  test.each([
    ["se", "{ estimate, se: y[0] < setting ? NaN : se }"],
    ["the limits", "{ estimate, se, lower: y[0] < setting ? NaN : lower, upper: y[0] < setting ? NaN : upper }"],
    ["df", "{ estimate, se, df: y[0] < setting ? null : 3 }"],
  ])("counts an NA in %s, also in a cell where every fit has one", async (_, outputs) => {
    const sandbox = createOutputStudy(outputs, SPEC, { setting: [0, 100] });
    await sandbox.run();
    const fraction = mean(sandbox.readSamples().map(({ y }) => +(y[0] < 0)));
    expect(sandbox.findRow("failure_rate", { setting: 0 }).mean).toBe(fraction);
    expect(sandbox.findRow("failure_rate", { setting: 100 }).mean).toBe(1);
    expect(sandbox.findRow("coverage", { setting: 100 })).toMatchObject({ used: 0, failed: 100 });
  });

  test.each([[["bias", "failure_rate"]], [["failure_rate"]]])(
    "contradicts a claim that it is low if estimate is misspelt, with the measures %j",
    async (measures) => {
      const claims = [{ says: "It seldom fails", measure: "failure_rate", value: { below: 0.1 } }];
      const sandbox = createOutputStudy("{ estimat: estimate, se }", { measures, claims, allow_failures: 1 });
      expect((await sandbox.run()).stdout).toContain("claim contradicted");
      expect(sandbox.findRow("failure_rate")).toMatchObject({ mean: 1, note: "no fit returned estimate" });
    },
  );

  test("counts lower > upper", async () => {
    const sandbox = createOutputStudy("{ lower: upper, upper: lower }", {
      ...SPEC,
      measures: ["width", "failure_rate"],
    });
    expect((await sandbox.run()).stdout).toContain("lower is greater than upper");
    expect(sandbox.findRow("failure_rate").mean).toBe(1);
    expect(sandbox.findRow("width").used).toBe(0);
  });

  /** Each output is NA in its own replications of 30. */
  const withGaps = ({ j, mode }) => {
    const unless = (isMissing: boolean): number => (isMissing && mode !== "complete" ? Number.NaN : j);
    return { estimate: unless(j <= 1), se: unless(j > 1 && j <= 3), steps: unless(j > 3 && j <= 7) };
  };
  const GAP_CASES = [
    [["bias"], {}, 1],
    [["model_se"], {}, 2],
    [["steps"], {}, 4],
    [["coverage", "steps"], {}, 7],
    [["bias"], { z: "estimate / se" }, 3],
  ];

  test.each([...GAP_CASES, [[], {}, 3]])(
    "beside %j and the formulas %j counts %d fits",
    async (measures, derived, count) => {
      const { row } = await evaluateEstimator(withGaps, { measures: [...measures, "failure_rate"], derived });
      expect(row("failure_rate").mean).toBeCloseTo(count / 30, 12);
    },
  );

  test.each(GAP_CASES)("and successes: common agree, beside %j and %j", async (measures, derived, count) => {
    const methods = [
      { method: "probe", mode: "complete", measures: "bias" },
      { method: "probe", measures },
    ];
    const { row } = await evaluateEstimator(withGaps, { methods, derived, successes: "common" });
    expect(row("bias", { mode: "complete" })).toMatchObject({ used: 30 - count, failed: count });
  });

  test("of a test alone needs no estimate", async () => {
    const { row } = await evaluateEstimator(() => ({ p: 0.5 }), { measures: "failure_rate" });
    expect(row("failure_rate").mean).toBe(0);
  });
});

test("power does not fall back to an interval if p is always NA", async () => {
  const { row } = await evaluateEstimator(() => ({ estimate: 9, se: 1, p: Number.NaN }), { measures: "power" });
  expect(row("power")).toMatchObject({ used: 0, failed: 30, interval: "" });
});

describe("model_se_error, if some fits have no se,", () => {
  const runStudy = once(async () => {
    const spec = { measures: ["empirical_se", "model_se", "model_se_error"], successes: ["own", "common"] };
    const sandbox = createOutputStudy("{ estimate, se: Math.abs(estimate) > 0.8 ? NaN : 0.5 }", spec);
    await sandbox.run();
    return {
      estimates: sandbox.readSamples().map(({ estimate }) => estimate),
      row: sandbox.findRow("model_se_error", { successes: "own" }),
      commonMeans: Object.fromEntries(
        spec.measures.map((measure) => [measure, sandbox.findRow(measure, { successes: "common" }).mean]),
      ),
    };
  });

  test("uses the fits with both outputs", async () => {
    const { estimates, row } = await runStudy();
    const expected = 100 * (0.5 / sampleStandardDeviation(estimates.filter((value) => Math.abs(value) <= 0.8)) - 1);
    expect(row.mean).toBeCloseTo(expected, 9);
  });

  test("notes which fits it uses", async () => {
    expect((await runStudy()).row.note).toBe("both SEs are of the replications that have both an estimate and an se");
  });

  test("is the ratio of the two rows under complete cases", async () => {
    const { commonMeans } = await runStudy();
    expect(100 * (commonMeans.model_se / commonMeans.empirical_se - 1)).toBeCloseTo(commonMeans.model_se_error, 9);
  });
});

test("the terminal has one line for one cause in many cells, which counts each fit once", async () => {
  const setting = Array.from({ length: 25 }, (_, i) => i);
  const spec = { replications: 4, measures: ["power", "p", "size"], derived: { size: "2 * power" } };
  const { stdout } = await createOutputStudy("{ p: 1 + setting + se }", spec, { setting }).run();
  expect(stdout.match(/^\d+ failed .*/gm)).toEqual([
    "100 failed (method = fit, in 25 cells; power, size): p is outside [0, 1]",
  ]);
});

describe("an output's bounds", () => {
  test.each([
    ["declared", "fdr", { fdr: { bounds: [0, 1] } }],
    ["those of the built-in measure of its name", "l1_mass", {}],
  ])("give an interval to values that are all 0, if they are %s", async (_, name, outputs) => {
    const sandbox = createOutputStudy(`{ ${name}: 0 }`, { measures: name, outputs, replications: 20 });
    await sandbox.run();
    // Clopper and Pearson's limit for no event in 20 trials.
    expect(sandbox.findRow(name).mean_upper).toBeCloseTo(1 - 0.025 ** (1 / 20), 3);
  });

  test("make a value outside them a failure", async () => {
    const sandbox = createOutputStudy("{ fdr: y[0] > 1 ? 5 : 0.5 }", {
      measures: "fdr",
      outputs: { fdr: { bounds: [0, 1] } },
    });
    const { status, stdout } = await sandbox.run();
    expect(status).toBe(1);
    expect(stdout).toContain("fdr is outside its bounds, [0, 1]");
    const failed = sandbox.readSamples().filter(({ y }) => y[0] > 1).length;
    expect(sandbox.findRow("fdr")).toMatchObject({ mean: 0.5, failed });
  });

  test("apply to the performance measures that read it", async () => {
    const spec = { measures: "bias", outputs: { estimate: { bounds: [0, 10] } } };
    const { row } = await evaluateEstimator(({ j }) => ({ "estimate.x": j }), spec);
    expect(row("bias")).toMatchObject({ mean: 5.5, failed: 20 });
  });

  test("allow for rounding", async () => {
    const { row } = await evaluateEstimator(() => ({ l1_mass: 1 + 1e-15 }), { measures: "l1_mass" });
    expect(row("l1_mass")).toMatchObject({ mean: 1, failed: 0 });
  });

  test("may be declared in place of the built-in measure's", async () => {
    const spec = { measures: "band_coverage", outputs: { band_coverage: { bounds: [0, 100] } } };
    const { row } = await evaluateEstimator(() => ({ band_coverage: 95 }), spec);
    expect(row("band_coverage")).toMatchObject({ mean: 95, failed: 0 });
  });
});

test("best seeks an output's target", async () => {
  const spec = { measures: "fdr", outputs: { fdr: { target: 0.1 } } };
  const entry = { mode: [0.01, 0.12, 0.5], best: { over: "mode", by: "fdr" } };
  const { row } = await evaluateEstimator(({ mode }) => ({ fdr: mode }), spec, entry);
  expect(row("fdr", { mode: "best" }).chosen).toBe("0.12");
});

test("a figure uses an output's declaration", async () => {
  const outputs = { fdr: { target: 0.1, label: "False discovery rate" } };
  const spec = { measures: "fdr", outputs, figures: [{ measure: "fdr" }], tables: [], replications: 5 };
  const sandbox = createOutputStudy("{ fdr: se / setting }", spec, { setting: [2, 4] });
  await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1);
  const svg = sandbox.read("results/study/figures/fdr.svg");
  expect(svg).toContain(">False discovery rate<");
  expect(svg).toContain(">target<");
});

test.each([
  [{ fdrr: { bounds: [0, 1] } }, 'Did you mean "fdr"?'],
  [{ coverage: { label: "Cover" } }, "coverage is a performance measure"],
  [{ twice: { bounds: [0, 2] } }, "twice is a derived measure"],
  [{ fdr: { bounds: [1, 0] } }, "the first bound must be less than the second"],
  [{ fdr: { bound: [0, 1] } }, "bound"],
])("the declaration %j is rejected", async (outputs, message) => {
  const run = evaluateEstimator(() => ({ fdr: 0 }), { measures: "fdr", derived: { twice: "2 * fdr" }, outputs });
  await expect(run).rejects.toThrow(message);
});

test("a declaration under an estimand's name is rejected", async () => {
  const spec = { truth: { a: 0 }, measures: "fdr", outputs: { "a.fdr": { bounds: [0, 1] } } };
  await expect(evaluateEstimator(() => ({ "a.fdr": 0 }), spec)).rejects.toThrow("so write fdr");
});
