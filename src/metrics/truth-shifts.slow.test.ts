import { describe, expect, test } from "vitest";
import type { Fits } from "../model/estimator.js";
import { stream } from "../numerics/random.js";
import { normalQuantile } from "../numerics/special.js";
import { estimateMean } from "../statistics/estimate.js";

import { FORMULAS } from "./estimators/formulas.js";
import { computeTruthShifts } from "./estimators/truth-sensitivity.js";
import { applyTruthShifts } from "./truth-shifts.js";

// Each study scores skewed estimates, 2.5 + Exp(1), against a simulated value of the truth 3. Their bias is 0.5 and their
// variance 1. The truth's standard error is twice that of the mean of the replications.

const STUDY_COUNT = 2000;
const REPLICATION_COUNT = 400;
const TRUTH = 3;
const TRUTH_SE = 0.1;
/** The interval estimate ± 0.4 contains 3 if the exponential variate is between 0.1 and 0.9. */
const MARGIN = 0.4;

const EXPECTED = {
  bias: 0.5,
  relative_bias: 0.5 / TRUTH,
  mse: 1.25,
  rmse: Math.sqrt(1.25),
  coverage: Math.exp(-0.1) - Math.exp(-0.9),
};

/** The fraction of the studies whose 95% interval contains the measure's true value. */
function measureCoverage(name: keyof typeof EXPECTED, includesTruthError: boolean): number {
  const random = stream("simulated truth", name);
  let coveredCount = 0;
  for (let study = 0; study < STUDY_COUNT; study++) {
    const estimate = new Float64Array(REPLICATION_COUNT).map(() => 2.5 - Math.log(1 - random()));
    const [lower, upper] = [-MARGIN, MARGIN].map((offset) => estimate.map((value) => value + offset));
    const fits = { estimate, lower, upper } as Fits;
    const target = {
      truth: TRUTH + TRUTH_SE * normalQuantile(random()),
      alpha: 0.05,
      nullValue: 0,
      reference: estimate,
    };
    const result = FORMULAS[name](fits, target);
    const bounds = name === "coverage" ? ([0, 1] as const) : undefined;
    const conditional = result instanceof Float64Array ? estimateMean(result, { bounds }) : result;
    const truthShifts = includesTruthError
      ? computeTruthShifts(name, fits, target, { key: "truth", se: TRUTH_SE })
      : undefined;
    const [from, to] = applyTruthShifts(conditional, { values: estimate, truthShifts }, "mean").getInterval(0.05);
    coveredCount += +(from <= EXPECTED[name] && EXPECTED[name] <= to);
  }
  return coveredCount / STUDY_COUNT;
}

describe("against a simulated truth", () => {
  // 4.27 standard errors give a false-alarm rate of 1e-5.
  const minimum = 0.95 - 4.27 * Math.sqrt((0.95 * 0.05) / STUDY_COUNT);

  test.each(Object.keys(EXPECTED) as (keyof typeof EXPECTED)[])("the interval of %s keeps its level", (name) => {
    expect(measureCoverage(name, true)).toBeGreaterThan(minimum);
  });

  test("an interval of the bias that takes the truth as exact does not", () => {
    expect(measureCoverage("bias", false)).toBeLessThan(0.8);
  });
});
