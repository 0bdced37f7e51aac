import { mean, sampleStandardDeviation as sd } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { stream, Variates } from "../../numerics/random.js";
import { normalCdf } from "../../numerics/special.js";
import { estimateMean } from "../../statistics/estimate.js";
import { computeCriticalT } from "../../statistics/skewness.js";
import { CODE, createEstimatorSpec, EVERYWHERE, FRAGILE } from "../../testing/estimators.js";
import { evaluateProbe, evaluateSpec } from "../../testing/evaluation.js";
import { findUndetectedDistortions } from "../../testing/known-values/distortions.js";
import { CRITICAL_Z, expectNear, summarizeValues } from "../../testing/statistics.js";
import { InputError } from "../../util/errors.js";
import { createStudentQuantile } from "./fits.js";
import { FORMULAS } from "./formulas.js";
import { PERFORMANCE_MEASURES } from "./performance-measures.js";

const SEPARATELY_CALIBRATED = ["size_adjusted_power", "ks_distance"];
/** size_adjusted_power needs a null condition, and is tested with those. */
const MEASURE_NAMES = Object.keys(PERFORMANCE_MEASURES).filter((name) => name !== "size_adjusted_power");

test("each error matches the spread over seeds, for skewed and biased estimates", () => {
  const { uniform, normal } = new Variates(stream("performance"));
  const [repeats, replications] = [800, 1000];
  const names = Object.keys(FORMULAS).filter((name) => !SEPARATELY_CALIBRATED.includes(name));
  const runTrial = () => {
    const estimate = new Float64Array(replications).map(() => -Math.log(1 - uniform()));
    const fits = { estimate, se: estimate.map((value) => 0.3 * (1 + value / 4) * Math.exp(0.2 * normal())) };
    const setting = {
      truth: 0.8,
      alpha: 0.05,
      nullValue: 0,
      reference: estimate.map((value) => value + 0.5 * normal()),
    };
    return names
      .map((name) => FORMULAS[name](fits, setting))
      .map((made) => (made instanceof Float64Array ? estimateMean(made) : made))
      .map(({ value, se, getInterval }) => ({ value, se, limits: getInterval(0.05) }));
  };
  const trials = Array.from({ length: repeats }, runTrial);
  for (const [i, name] of names.entries()) {
    const measureEstimates = trials.map((estimates) => estimates[i]);
    const { mean: truth, sd: spread } = summarizeValues(measureEstimates.map(({ value }) => value));
    expectNear(
      Math.sqrt(mean(measureEstimates.map(({ se }) => se * se))) / spread,
      1,
      CRITICAL_Z / Math.sqrt(2 * repeats),
      name,
    );
    const covered = mean(measureEstimates.map(({ limits }) => +(limits[0] < truth && truth < limits[1])));
    expect(covered, name).toBeGreaterThan(0.95 - CRITICAL_Z * Math.sqrt(0.05 / repeats));
  }
});

test("Student's quantile is interpolated to 1e-10", () => {
  for (const alpha of [0.05, 0.001]) {
    const quantile = createStudentQuantile(alpha);
    for (const df of [0.7, 2.01, 3.7, 17.3, 250.5, 5000.5])
      expectNear(quantile(df) / computeCriticalT(alpha, df), 1, 1e-10);
  }
});

const evaluateWithCode = (spec) => evaluateSpec(spec, { files: { "code.js": CODE } });
const evaluateMethods = (methods, spec) => evaluateWithCode(createEstimatorSpec(methods, spec));

describe("in a study", () => {
  test("each measure is what its definition gives from the outputs, which would notice if it were scaled or inverted", async () => {
    const createMethodEntries = (measures) => [
      { estimate: "code.js#student", measures },
      { estimate: "code.js#first", measures: ["estimate", "p", "coverage", "width", "power"] },
    ];
    const { values } = await evaluateMethods(createMethodEntries(["estimate", "se"]), { confidence: 0.9 });
    const [estimates, ses] = ["estimate", "se"].map((name) => values(name, { method: "student" }));
    const [firsts, ps] = ["estimate", "p"].map((name) => values(name, { method: "first" }));
    const { row, ok } = await evaluateMethods(createMethodEntries(MEASURE_NAMES), {
      confidence: 0.9,
      reference: "first",
    });
    expect(ok).toBe(true);
    // qt(0.95, 9) in R.
    const t = 1.833112932656237;
    const computeCoverage = (point) =>
      mean(estimates.map((estimate, j) => +(Math.abs(estimate - point) <= t * ses[j])));
    const mse = mean(estimates.map((estimate) => (estimate - 0.5) ** 2));
    const modelSe = Math.sqrt(mean(ses.map((se) => se * se)));
    const zValues = estimates.map((estimate, j) => (estimate - 0.5) / ses[j]);
    const computeGap = (z) => {
      const fractionAtMost = mean(zValues.map((other) => +(other <= z)));
      return Math.max(fractionAtMost - normalCdf(z), normalCdf(z) - fractionAtMost + 1 / zValues.length);
    };
    const expected = {
      bias: mean(estimates) - 0.5,
      relative_bias: mean(estimates) / 0.5 - 1,
      mse,
      rmse: Math.sqrt(mse),
      empirical_se: sd(estimates),
      model_se: modelSe,
      model_se_error: 100 * (modelSe / sd(estimates) - 1),
      coverage: computeCoverage(0.5),
      bias_eliminated_coverage: computeCoverage(mean(estimates)),
      width: 2 * t * mean(ses),
      power: 1 - computeCoverage(0),
      precision_gain: 100 * ((sd(firsts) / sd(estimates)) ** 2 - 1),
      ks_distance: Math.max(...zValues.map(computeGap)),
      failure_rate: 0,
      warning_rate: 0,
    };
    const trials = [];
    const expectExactValue = (measure, { mean: value }, exact) => {
      const checkValues = ([actual]) => expectNear(actual, exact, 1e-9, measure);
      checkValues([value]);
      trials.push({ measure, values: [value], check: checkValues });
    };
    for (const name of MEASURE_NAMES) {
      expectExactValue(name, row(name, { method: "student" }), expected[name]);
      expect(row(name, { method: "student" }), name).toMatchObject({ used: 200, missing: 0, successes: "own" });
    }
    const fussy = await evaluateProbe(
      ({ j, warn }) => {
        if (j % 5 === 0) warn("a multiple of 5");
        return j % 3 === 0 ? Number.NaN : j;
      },
      {},
      { measures: ["score", "failure_rate", "warning_rate"] },
    );
    expectExactValue("failure_rate", fussy.row("failure_rate"), 1 / 3);
    expectExactValue("warning_rate", fussy.row("warning_rate"), 1 / 5);
    expect(findUndetectedDistortions(MEASURE_NAMES, trials)).toEqual([]);
    const ofFirst = {
      coverage: mean(firsts.map((estimate) => +(estimate - 1 <= 0.5 && 0.5 <= estimate + 2))),
      width: 3,
      power: mean(ps.map((p) => +(p === 0.1))),
    };
    for (const [name, value] of Object.entries(ofFirst))
      expectNear(row(name, { method: "first" }).mean, value, 1e-12, name);
  });

  test("they work in claims, slopes, contrasts, derived measures and best", async () => {
    const { row, analysis, verdicts } = await evaluateWithCode(EVERYWHERE);
    expect(verdicts.match(/claim held/g)).toHaveLength(3);
    const selector = { method: "student", n: 40 };
    for (const name of ["mean", "mcse"])
      expectNear(row("scaled", selector)[name], Math.sqrt(40) * row("rmse", selector)[name], 1e-9);
    expectNear(row("miss", selector).mean, Math.sqrt(2 / Math.PI / 40), CRITICAL_Z * row("miss", selector).mcse);
    expect(row("rmse", { by: "best" })).toMatchObject({
      chosen: "0.9",
      mean: row("rmse", { by: 0.9 }).mean,
      used: 200,
    });
    // Shrinking by a tenth takes a tenth off the spread, in every replication.
    const contrast = analysis.find(({ kind, n }) => kind === "contrast" && n === 40);
    expectNear(contrast.se, row("empirical_se", selector).mcse / 10, 1e-12);
  });

  test("failures are an outcome, once they are allowed", async () => {
    expect(await evaluateWithCode(FRAGILE)).toMatchObject({
      ok: false,
      verdicts: expect.stringContaining("claim undecided"),
    });
    expect((await evaluateWithCode({ ...FRAGILE, allow_failures: 0.05 })).ok).toBe(false);
    const { ok, verdicts, row, values, analysis, failures } = await evaluateWithCode({
      ...FRAGILE,
      allow_failures: 0.3,
    });
    expect(ok).toBe(true);
    expect(verdicts).toContain("claim held");

    const [own, common] = ["own", "common"].map((successes) => (method) => ({ method, successes }));
    const fragile = values("estimate", own("fragile"));
    const failed = fragile.filter(Number.isNaN).length;
    const thrownCount = failures.find(({ cause }) => cause.includes("no convergence")).replications.length;
    expect(thrownCount).toBeLessThan(failed);
    expect(row("bias", own("fragile"))).toMatchObject({ failed, used: 200 - failed });
    expect(row("model_se", own("fragile")).failed).toBe(thrownCount);
    expect(row("bias", own("student"))).toMatchObject({ failed: 0, used: 200 });
    expect(row("bias", common("student"))).toMatchObject({ failed, used: 200 - failed, missing: 0 });
    const commonValues = values("estimate", own("student")).filter((_, j) => !Number.isNaN(fragile[j]));
    expectNear(row("bias", common("student")).mean, mean(commonValues) - 0.5, 1e-12);
    for (const where of [own, common]) {
      expect(row("failure_rate", where("fragile"))).toMatchObject({ mean: failed / 200, used: 200 });
      expect(row("failure_rate", where("student"))).toMatchObject({ mean: 0, used: 200 });
      const contrast = analysis.find((line) => line.kind === "contrast" && line.successes === where().successes);
      expectNear(contrast.estimate, row("bias", where("fragile")).mean - row("bias", where("student")).mean, 1e-12);
    }
  });

  test("a contrast of methods pairs a setting that they share, also under a taken name", async () => {
    const methods = ["a", "b"].map((name) => ({ name, estimate: "code.js#fragile", theta: [50, 60] }));
    const contrasts = [{ measure: "failure_rate", of: { method: "a" }, minus: { method: "b" } }];
    const { analysis } = await evaluateMethods(methods, { measures: "failure_rate", contrasts });
    expect(analysis.map((line) => line["method.theta"])).toEqual([50, 60]);
  });

  test("several estimands each get their rows", async () => {
    const truth = { centre: "theta", twice: "2 * theta + 1/n" };
    const { row, ok } = await evaluateMethods(["both"], { truth, measures: ["estimate", "bias", "steps"] });
    expect(ok).toBe(true);
    expectNear(row("bias", { estimand: "twice" }).mean, 2 * row("estimate", { estimand: "centre" }).mean - 1.1, 1e-12);
    expect(row("steps").mean).toBe(3);
  });

  test("a relative bias is NaN if the truth is 0", async () => {
    const { row } = await evaluateMethods(["first"], { truth: 0, measures: ["relative_bias"] });
    expect(row("relative_bias")).toMatchObject({
      mean: Number.NaN,
      missing: 0,
      note: "it is not defined where the truth is 0",
    });
  });

  test("a failure names the missing output", async () => {
    const { failures } = await evaluateMethods(["first"], { truth: 0, measures: ["model_se"] });
    expect(failures[0].cause).toContain("returned no se, only estimate, lower, p, upper");
  });

  test.each([
    [{ truth: undefined, measures: "bias" }, 'bias needs the top-level key "truth"'],
    [{ truth: "thetta" }, 'unknown name "thetta"'],
    [{ measures: "precision_gain" }, 'needs the top-level key "reference"'],
    [{ measures: "precision_gain", reference: "studnt" }, "The estimators are student, shrunk"],
    [{ measures: "precision_gain", reference: "shrunk" }, "has several settings"],
    [
      { measures: "rmse", tables: [{ measure: "rmse", statistic: "median" }] },
      "`statistic: median` is invalid for the aggregate measure rmse",
    ],
    [{ measures: "rmse", derived: { odd: "rmse * estimate" } }, "cannot mix"],
  ])("%o is refused", async (spec, message) => {
    const refusal = await evaluateMethods(["student", { estimate: "code.js#shrunk", by: [1, 2] }], spec).catch(
      (error) => error,
    );
    expect(refusal).toBeInstanceOf(InputError);
    expect(refusal.message).toContain(message);
  });
});
