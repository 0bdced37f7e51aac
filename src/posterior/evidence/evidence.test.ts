import { range, sumBy } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { logPoisson, logSum } from "../../numerics/special.js";
import { createEvidence } from "../../testing/posterior.js";
import { expectNear, generateBinaryData, TRUE_FUNCTIONS } from "../../testing/statistics.js";
import { fitUniformMixture } from "../library.js";
import { createUniformMixture } from "../mixtures/uniform-mixture.js";
import { getJumpPrior } from "../priors/nu.js";

test("Fourier inversion detects the characteristic function's second peak when jumps come in pairs", () => {
  // Each tie has one label, and the two ties of a pair are so close that only the labels can force a jump between them.
  const ties = range(400).map((i) => ({ x: Math.floor(i / 2) / 200 + (i % 2) * 1e-4, y: i % 2 }));
  const points = ties.flatMap((tie) => new Array(12).fill(tie));
  const evidence = createEvidence({ x: points.map(({ x }) => x), y: points.map(({ y }) => y) });
  for (const m of [100, 101, 250]) {
    expect(evidence.findWindow(m)).toBeDefined();
    expectNear(evidence.getLogCountEvidence(m), evidence.layers.computeLogEvidence(m), 1e-8, m);
  }
});

describe("for m far above n", () => {
  const evidence = createEvidence(generateBinaryData(300, TRUE_FUNCTIONS.sine));

  test("the Poisson mixture of Z_m equals Z*", () => {
    const logTerms = range(18_800, 21_200).map((m) => evidence.getLogCountEvidence(m) + logPoisson(m, 20_000));
    expectNear(logSum(logTerms), evidence.getLogRateEvidence(20_000), 1e-8);
  });

  test("Z_m converges to 2^−n", () => {
    expectNear(evidence.getLogCountEvidence(9e15), -300 * Math.LN2, 1e-9);
  });
});

describe("at large thresholds", () => {
  const data = generateBinaryData(200, TRUE_FUNCTIONS.noise);
  const nu = { family: "power-law", tail: 0.25 };

  test("the mass between two thresholds is the sum of its terms", () => {
    const posterior = fitUniformMixture(data, { nu });
    for (const threshold of [300, 40_000, 1e7, 1e11]) {
      const expected = sumBy(range(20), (i) => posterior.jumpProbability(threshold + i));
      expectNear(posterior.jumpSurvival(threshold) - posterior.jumpSurvival(threshold + 20), expected, 1e-9, threshold);
    }
  });

  test("the tail mass far above n² is ν's tail times 2^−n, divided by the evidence", () => {
    const posterior = fitUniformMixture(data, { nu });
    for (const threshold of [1e10, 1e13, 1e40]) {
      const expected = getJumpPrior(nu).logSurvival(threshold) - 200 * Math.LN2 - posterior.logEvidence;
      expectNear(Math.log(posterior.jumpSurvival(threshold)), expected, 1e-6, threshold);
    }
  });

  test.each([{ family: "geometric", mean: 50 }, { family: "poisson", mean: 1e6 }, { family: "log-tail" }])(
    "the tail log odds for one point equal those of the prior %j",
    (nu) => {
      const prior = getJumpPrior(nu);
      const posterior = createUniformMixture(createEvidence({ x: [0.5], y: [1] }), prior);
      for (const threshold of [1_001_000, 3e8]) {
        const expected = prior.logSurvival(threshold) - Math.log(-Math.expm1(prior.logSurvival(threshold)));
        expectNear(posterior.getTailLogOdds(threshold), expected, 1e-5 + 1e-13 * Math.abs(expected), threshold);
      }
    },
  );
});

test("under a power law, the tail log odds agree with the evidence minus the first terms", () => {
  const evidence = createEvidence(generateBinaryData(400, TRUE_FUNCTIONS.noise));
  for (const tail of [0.1, 1, 2]) {
    const prior = getJumpPrior({ family: "power-law", tail });
    const posterior = createUniformMixture(evidence, prior);
    const logFirstTerms = logSum(range(40).map((m) => prior.logMass(m) + evidence.getLogCountEvidence(m)));
    const lowerMass = Math.exp(logFirstTerms - posterior.getLogEvidence());
    expectNear(posterior.getTailLogOdds(40), Math.log((1 - lowerMass) / lowerMass), 1e-5, tail);
  }
});

describe("on pure noise, the end zone", () => {
  const computeEndZoneMass = (tail) =>
    fitUniformMixture(generateBinaryData(20_000, TRUE_FUNCTIONS.noise), {
      nu: { family: "power-law", tail },
    }).jumpSurvival(2000);

  test("has most of the mass under a power law with tail 0.1", () => {
    expect(computeEndZoneMass(0.1)).toBeGreaterThan(0.9);
  });

  test("has little mass under a power law with tail 1", () => {
    expect(computeEndZoneMass(1)).toBeLessThan(0.01);
  });
});
