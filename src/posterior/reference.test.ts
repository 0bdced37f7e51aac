import { meanBy, range } from "es-toolkit";
import { describe, test } from "vitest";
import { createEvidence } from "../testing/posterior.js";
import referenceCases from "../testing/reference/posterior.json" with { type: "json" };
import referenceRates from "../testing/reference/rate.json" with { type: "json" };
import { CRITICAL_Z, expectNear, generateBinaryData } from "../testing/statistics.js";
import { lazy } from "../util/memo.js";
import { fitDyadic, fitUniformMixture } from "./library.js";

describe.each(referenceCases)("on the reference data $name", (data) => {
  test.each(data.uniformMixture)("the uniform mixture under $nu has the reference values", (reference) => {
    const { nu, logEvidence, meanAt = [], mean, jumpProbability = [] } = reference;
    const posterior = fitUniformMixture(data, { nu });
    expectNear(posterior.logEvidence, logEvidence, 1e-8, "log evidence");
    for (const [i, actual] of posterior.mean(meanAt).entries()) expectNear(actual, mean[i], 1e-8, "mean");
    for (const [m, expected] of jumpProbability.entries()) expectNear(posterior.jumpProbability(m), expected, 1e-8, m);
  });

  for (const { nu, logEvidence } of data.dyadic ?? []) {
    test(`the dyadic posterior under ${JSON.stringify(nu)} has the reference evidence`, () => {
      expectNear(fitDyadic(data, { nu }).logEvidence, logEvidence, 1e-8);
    });
  }
});

describe.each(Object.keys(referenceRates.psi))("at f0 = %s", (probability) => {
  const n = 1e5;
  const REPLICATIONS = 12;
  const REFERENCE_REPLICATIONS = 40;
  const getFilters = lazy(() =>
    range(REPLICATIONS).map((seed) => createEvidence(generateBinaryData(n, () => Number(probability), seed)).filter),
  );

  function expectReferenceRates(ratesByAlpha, computeLogEvidence) {
    for (const [alpha, [expected, referenceError]] of Object.entries(ratesByAlpha)) {
      const actual = meanBy(getFilters(), (filter) => computeLogEvidence(filter, Number(alpha)) / n);
      // The reference's standard error also gives that of these replications.
      expectNear(
        actual,
        expected,
        CRITICAL_Z * referenceError * Math.sqrt(1 + REFERENCE_REPLICATIONS / REPLICATIONS),
        alpha,
      );
    }
  }

  test("Poisson jumps have the reference rates", () => {
    expectReferenceRates(referenceRates.psi[probability], (filter, alpha) => filter.computeLogEvidence(alpha * n));
  });

  if (probability in referenceRates.urnRate) {
    test("the urn has the reference rates", () => {
      expectReferenceRates(referenceRates.urnRate[probability], (filter, alpha) => filter.computeLogUrnEvidence(alpha));
    });
  }
});
