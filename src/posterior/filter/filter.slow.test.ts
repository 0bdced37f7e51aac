import { describe, test } from "vitest";
import { defineFilterSuite } from "../../testing/filter-suite.js";
import { createEvidence, createSingleRuleEvidence } from "../../testing/posterior.js";
import { computeQuadraticLogEvidence } from "../../testing/quadratic-evidence-oracle.js";
import { expectNear, generateBinaryData, TRUE_FUNCTIONS } from "../../testing/statistics.js";

describe.each(["noise", "ones", "rare", "square"])("on %s data", defineFilterSuite);

test("the multilevel filter with three levels equals the O(n²) recursion", () => {
  const data = generateBinaryData(40_000, TRUE_FUNCTIONS.sine);
  expectNear(createEvidence(data).getLogRateEvidence(5), computeQuadraticLogEvidence(data, 5), 1e-8);
});

test("the multilevel filter with five levels equals a single Gauss rule, with checked and unchecked blocks", () => {
  const data = generateBinaryData(2_000_000, (x) => (x < 0.37 ? 0.25 : 0.5 + 0.3 * x));
  const [multilevel, singleRule] = [createEvidence(data), createSingleRuleEvidence(data)];
  for (const rate of [1e-3, 50])
    expectNear(multilevel.getLogRateEvidence(rate), singleRule.getLogRateEvidence(rate), 1e-8, rate);
});
