import { range, sumBy } from "es-toolkit";
import { expect } from "vitest";
import { fitUniformMixture } from "../../posterior/library.js";
import { CRITICAL_Z, expectNear, TRUE_FUNCTIONS } from "../statistics.js";
import { computePairProbability, createHeightPosterior } from "./closed-forms.js";

const DRAW_COUNT = 10_000;
const NO_JUMPS = { family: "fixed", m: 0 };
/** An upper bound on the posterior standard deviation of the height in the one-step cases. */
const MAX_HEIGHT_DEVIATION = 0.07;

function computeProportionTolerance(probability, drawCount) {
  return CRITICAL_Z * Math.sqrt((probability * (1 - probability)) / drawCount);
}

function expectProportion(proportion, probability, drawCount) {
  expectNear(proportion, probability, computeProportionTolerance(probability, drawCount));
}

/** A check of the mean over draws of `getDistance(height)`, whose Lipschitz constant must be at most 1. */
function createMeanCheck(getDistance, drawCount = DRAW_COUNT) {
  return ([actual], beta) =>
    expectNear(actual, beta.expectation(getDistance), (CRITICAL_Z * MAX_HEIGHT_DEVIATION) / Math.sqrt(drawCount));
}

/** With one step, every measure is a function of the height's Beta posterior, which the checks receive. */
function createOneStepCase(method, title, settings, checks, data = { f0: "0.2 + 0.4*x" }) {
  return {
    title: `with one step, ${title}`,
    method,
    spec: { n: 60, data: { model: "binary", ...data } },
    settings: {
      nu: NO_JUMPS,
      draws: DRAW_COUNT,
      ...(method === "metropolis" && { steps: 100, burn_in: 0 }),
      ...settings,
    },
    oracle: ({ sample }) => createHeightPosterior(sample(1), settings.heights),
    checks,
  };
}

/** The L¹ distance from the constant w to 0.2 + 0.4x. */
function computeL1Distance(w) {
  return Math.abs(w - 0.4) < 0.2 ? 0.1 + (w - 0.4) ** 2 / 0.4 : Math.abs(w - 0.4);
}

/** The posterior probability that computeL1Distance exceeds `distance`. */
function computeL1Tail(beta, distance) {
  return beta.outside(0.4, distance < 0.2 ? Math.sqrt(0.4 * (distance - 0.1)) : distance);
}

function createDistanceCases(method, draws) {
  const createExceedsCheck = (epsilon) => (actual, beta) =>
    expect(actual).toEqual([+(computeL1Tail(beta, epsilon) > epsilon)]);
  const meanTolerance = method === "metropolis" ? (CRITICAL_Z * MAX_HEIGHT_DEVIATION) / Math.sqrt(draws) : 1e-5;
  return [
    createOneStepCase(
      method,
      `the L¹ measures of ${draws} draws agree with the Beta posterior`,
      { draws, epsilon: 0.11, heights: { a: 2, b: 5 } },
      {
        l1_mass: ([actual], beta) => expectProportion(actual, computeL1Tail(beta, 0.11), draws),
        l1_exceeds: createExceedsCheck(0.11),
        l1_radius: createMeanCheck(computeL1Distance, draws),
        l1_radius_95: ([actual], beta) => expectProportion(computeL1Tail(beta, actual), 0.05, draws),
        l1_error: ([actual], beta) => expectNear(actual, computeL1Distance(beta.mean), meanTolerance),
      },
    ),
    createOneStepCase(
      method,
      `the L² measures of ${draws} draws agree with the Beta posterior`,
      { draws, epsilon: 0.14 },
      {
        lp_mass: ([actual], beta) =>
          expectProportion(actual, beta.outside(0.4, Math.sqrt(0.14 ** 2 - 0.4 ** 2 / 12)), draws),
        lp_radius: createMeanCheck((w) => Math.sqrt((w - 0.4) ** 2 + 0.4 ** 2 / 12), draws),
      },
    ),
    createOneStepCase(
      method,
      `the trimmed sup measures of ${draws} draws agree with the Beta posterior`,
      { draws, epsilon: 0.25, trim: 0.1 },
      {
        sup_mass: ([actual], beta) => expectProportion(actual, beta.outside(0.4, 0.25 - 0.16), draws),
        sup_radius: createMeanCheck((w) => 0.16 + Math.abs(w - 0.4), draws),
        l1_exceeds: createExceedsCheck(0.25),
      },
    ),
  ];
}

function createBandCase(method, credibility, draws) {
  // A sample quantile between 2.5% and 97.5% has a standard error of at most 2.7 standard deviations / √draws.
  const widthTolerance = (Math.SQRT2 * CRITICAL_Z * 2.7 * MAX_HEIGHT_DEVIATION) / Math.sqrt(draws);
  const computeLimits = (beta) => [(1 - credibility) / 2, (1 + credibility) / 2].map(beta.quantile);
  return createOneStepCase(
    method,
    `the ${credibility} band of ${draws} draws is between the Beta posterior's quantiles`,
    { credibility, draws },
    {
      band_width([actual], beta) {
        const [lower, upper] = computeLimits(beta);
        expectNear(actual, upper - lower, widthTolerance);
      },
      band_coverage([actual], beta) {
        const [lower, upper] = computeLimits(beta);
        expectNear(actual, (Math.min(0.6, upper) - Math.max(0.2, lower)) / 0.4, widthTolerance / 0.4 + 2 / 200);
      },
    },
  );
}

/** At 0.75, f0 = 0.2 + 0.4x is 0.5. */
function createPointCase(method) {
  const meanTolerance = method === "metropolis" ? (CRITICAL_Z * MAX_HEIGHT_DEVIATION) / Math.sqrt(DRAW_COUNT) : 1e-7;
  return createOneStepCase(
    method,
    "point_error and point_mass agree with the Beta posterior",
    { at: 0.75, epsilon: 0.12, heights: { a: 2, b: 12 } },
    {
      point_error: ([actual], beta) => expectNear(actual, Math.abs(beta.mean - 0.5), meanTolerance),
      point_mass: ([actual], beta) => expectProportion(actual, beta.outside(0.5, 0.12), DRAW_COUNT),
    },
  );
}

/** The 50% interval contains f0 if the posterior probability below f0 is between 1/4 and 3/4. */
function createPointCoverageCase(method) {
  const [replications, draws] = [12, 1500];
  const margin = computeProportionTolerance(0.25, draws);
  const checkCoverage = (values, probabilities) => {
    for (const [j, probability] of probabilities.entries()) {
      const distanceInside = 0.25 - Math.abs(probability - 0.5);
      if (Math.abs(distanceInside) > margin) expect(values[j]).toBe(+(distanceInside > 0));
    }
  };
  return {
    ...createOneStepCase(
      method,
      "point_coverage indicates that f0 is between the Beta posterior's quartiles",
      { at: 0.55, credibility: 0.5, draws },
      { point_coverage: checkCoverage },
    ),
    spec: { replications, n: 60, data: { model: "binary", f0: "0.2 + 0.4*x" } },
    oracle: ({ sample }) => range(replications).map((j) => createHeightPosterior(sample(j + 1)).cdf(0.42)),
  };
}

/** X has four equally likely atoms. With trim = 0.3, each of the middle two keeps the probability 0.2. */
function createDiscreteCase(method) {
  const truths = [0.01, 0.09, 0.36, 0.81];
  return createOneStepCase(
    method,
    "the distances under discrete covariates are sums over the atoms",
    { p: 3, trim: 0.3 },
    {
      l1_radius: createMeanCheck((w) => sumBy(truths, (truth) => Math.abs(w - truth)) / 4),
      lp_radius: createMeanCheck((w) =>
        Math.cbrt(sumBy(truths.slice(1, 3), (truth) => 0.2 * Math.abs(w - truth) ** 3)),
      ),
      sup_radius: createMeanCheck((w) => Math.max(Math.abs(w - truths[1]), Math.abs(w - truths[2]))),
    },
    { f0: "x^2", covariates: { family: "discrete", values: [0.1, 0.3, 0.6, 0.9] } },
  );
}

function createUnbuiltDiscreteCase() {
  const atoms = [0.2, 0.5, 0.9];
  const heights = { a: 2, b: 3 };
  const computeMeanError = ({ x, y }, atom) =>
    createHeightPosterior({ y: y.filter((_, i) => x[i] === atom) }, heights).expectation((w) => Math.abs(w - atom));
  return {
    title: "with a million jumps, each atom has its own Beta posterior",
    method: "uniform-mixture",
    spec: { n: 12, data: { model: "binary", f0: "x", covariates: { family: "discrete", values: atoms } } },
    settings: { nu: { family: "fixed", m: 1e6 }, heights, draws: 4000 },
    oracle: ({ sample }) => sumBy(atoms, (atom) => computeMeanError(sample(1), atom)) / 3,
    // The three errors are independent, and each has a standard deviation below 0.2.
    checks: {
      l1_radius: ([actual], expected) => expectNear(actual, expected, (CRITICAL_Z * 0.2) / Math.sqrt(3 * 4000)),
    },
  };
}

const UNBUILT_CONTINUOUS_CASE = {
  title: "with a million jumps, l1_radius is the mean distance from f0 of a height from the prior",
  method: "uniform-mixture",
  spec: { n: 5, data: { model: "binary", f0: 0.3 } },
  settings: { nu: { family: "fixed", m: 1e6 }, draws: 100 },
  // One draw's distance has a standard deviation of 3e-4.
  checks: { l1_radius: ([actual]) => expectNear(actual, (0.3 ** 2 + 0.7 ** 2) / 2, CRITICAL_Z * 3e-5) },
};

// For one component of a prior, these give the number of jumps, and the probability that two points share a step.
function describeUniformComponent(m, [first, second]) {
  return { jumps: m, sameStepProbability: (1 - Math.abs(first - second)) ** m };
}

function describeDyadicComponent(level, [first, second]) {
  const cellCount = 2 ** level;
  return {
    jumps: cellCount - 1,
    sameStepProbability: +(Math.floor(first * cellCount) === Math.floor(second * cellCount)),
  };
}

/** The exact posterior of two points, under the weights 0.1 to 0.4 on the components 0 to 3. */
function computeTwoPointPosterior({ x, y }, describeComponent) {
  const components = [0.1, 0.2, 0.3, 0.4].map((weight, index) => {
    const { jumps, sameStepProbability } = describeComponent(index, x);
    return { jumps, term: weight * computePairProbability(y, sameStepProbability) };
  });
  const evidence = sumBy(components, ({ term }) => term);
  return {
    logEvidence: Math.log(evidence),
    cdf: (m) => sumBy(components, ({ jumps, term }) => (jumps <= m ? term / evidence : 0)),
    trueLogLikelihood: sumBy([0, 1], (i) => Math.log(Math.abs(1 - y[i] - TRUE_FUNCTIONS.sine(x[i])))),
  };
}

function checkEachReplication(check) {
  return (values, posteriors) => {
    for (const [j, posterior] of posteriors.entries()) check(values[j], posterior);
  };
}

function createExactCheck(getExpected) {
  return checkEachReplication((actual, posterior) => expectNear(actual, getExpected(posterior), 1e-9));
}

function createProportionCheck(getExpected) {
  return checkEachReplication((actual, posterior) =>
    expectProportion(actual, getExpected(posterior), posterior.effectiveDraws),
  );
}

function createQuantileCheck(probability) {
  return checkEachReplication((count, { cdf, effectiveDraws }) => {
    const tolerance = computeProportionTolerance(probability, effectiveDraws);
    expect(count).toSatisfy(Number.isInteger);
    expect(cdf(count - 1)).toBeLessThan(probability + tolerance);
    expect(cdf(count)).toBeGreaterThan(probability - tolerance);
  });
}

const TWO_POINT_EVIDENCE_CHECKS = {
  log_evidence: createExactCheck(({ logEvidence }) => logEvidence),
  evidence_rate: createExactCheck(({ logEvidence }) => logEvidence / 2),
  relative_log_evidence: createExactCheck(({ logEvidence, trueLogLikelihood }) => logEvidence - trueLogLikelihood),
  end_zone_log_odds: createExactCheck(({ cdf }) => Math.log((1 - cdf(1)) / cdf(1))),
};

function createTwoPointCase(method, componentName, describeComponent, settings = {}) {
  const replications = 4;
  const draws = 2000;
  const isChain = method === "metropolis";
  const createMassCheck = isChain ? createProportionCheck : createExactCheck;
  const chainChecks = { effective_draws: (sizes) => expect(Math.min(...sizes)).toBeGreaterThan(1000) };
  return {
    title: `on two points, the evidence and the distribution of M are sums over ${componentName}`,
    method,
    spec: { replications, n: 2, data: { model: "binary", f0: "sine" } },
    settings: {
      nu: { family: "table", weights: [1, 2, 3, 4] },
      draws,
      beginning_to: 0.5,
      end_from: 2,
      probability: 0.8,
      ...settings,
    },
    oracle: ({ sample, values }) =>
      range(replications).map((j) => ({
        ...computeTwoPointPosterior(sample(j + 1), describeComponent),
        effectiveDraws: isChain ? values("effective_draws")[j] : draws,
      })),
    checks: {
      beginning_zone_mass: createMassCheck(({ cdf }) => cdf(0)),
      middle_zone_mass: createMassCheck(({ cdf }) => cdf(1) - cdf(0)),
      end_zone_mass: createMassCheck(({ cdf }) => 1 - cdf(1)),
      jumps_median: createQuantileCheck(0.5),
      jumps_quantile: createQuantileCheck(0.8),
      ...(isChain ? chainChecks : TWO_POINT_EVIDENCE_CHECKS),
    },
  };
}

function createQuantileCase(probability) {
  const nu = { family: "geometric", mean: 30 };
  return {
    title: `jumps_quantile is the ${probability} quantile of the exact distribution of M`,
    method: "uniform-mixture",
    spec: { n: 20, data: { model: "binary", f0: "sine" } },
    settings: { nu, draws: DRAW_COUNT, probability },
    oracle({ sample }) {
      const posterior = fitUniformMixture(sample(1), { nu });
      return [{ cdf: (m) => 1 - posterior.jumpSurvival(m + 1), effectiveDraws: DRAW_COUNT }];
    },
    checks: { jumps_quantile: createQuantileCheck(probability) },
  };
}

/** `computeMass` gives the exact mass outside the ball from the Beta posterior of a single height. */
function createSmallMassCase(method, title, n, covariates, settings, computeMass) {
  return {
    title,
    method,
    spec: { n, data: { model: "binary", f0: "x", covariates } },
    settings,
    oracle: ({ sample, values }) => ({
      exactLogMass: Math.log(computeMass(createHeightPosterior(sample(1)))),
      estimatedLogMass: values("log_l1_mass")[0],
    }),
    checks: {
      log_l1_mass: ([actual], { exactLogMass }) => expectNear(actual, exactLogMass, CRITICAL_Z * 0.18),
      l1_mass_rate: ([actual], { estimatedLogMass }) => expect(actual).toBe(estimatedLogMass / n),
    },
  };
}

/** The L¹ distance from the constant w to f0 = x, under Beta(2, 1) covariates. */
function computeWeightedDistance(w) {
  return 2 / 3 - w + (2 * w ** 3) / 3;
}

export const POSTERIOR_CASES = [
  ...["uniform-mixture", "dyadic", "metropolis"].flatMap((method) => [
    ...createDistanceCases(method, DRAW_COUNT),
    ...[0.5, 0.95].map((credibility) => createBandCase(method, credibility, DRAW_COUNT)),
    createDiscreteCase(method),
    createPointCase(method),
    createPointCoverageCase(method),
  ]),
  createUnbuiltDiscreteCase(),
  UNBUILT_CONTINUOUS_CASE,
  // With this many draws, a band uses histograms.
  ...createDistanceCases("uniform-mixture", 4 * DRAW_COUNT),
  ...[0.5, 0.95].map((credibility) => createBandCase("uniform-mixture", credibility, 4 * DRAW_COUNT)),
  createTwoPointCase("uniform-mixture", "m", describeUniformComponent),
  createTwoPointCase("metropolis", "m", describeUniformComponent, { steps: 100_000, burn_in: 100 }),
  createTwoPointCase("dyadic", "the levels", describeDyadicComponent),
  createTwoPointCase(
    "dyadic",
    "the level of each m",
    (m, x) => describeDyadicComponent(Math.floor(Math.log2(m + 1)), x),
    { level: "from-jumps" },
  ),
  ...[0.2, 0.9].map(createQuantileCase),
  // The ball's other boundary is at the height 0.854, and the mass beyond it is smaller by a factor of e^200.
  createSmallMassCase(
    "uniform-mixture",
    "log_l1_mass and l1_mass_rate use the distance under a nonuniform X",
    2000,
    { family: "beta", a: 2, b: 1 },
    { nu: NO_JUMPS, epsilon: computeWeightedDistance(0.55) },
    (beta) => beta.cdf(0.55),
  ),
  ...["uniform-mixture", "dyadic"].map((method) =>
    createSmallMassCase(
      method,
      "at a single atom, log_l1_mass and l1_mass_rate come from the Beta posterior's tail under any ν",
      1500,
      { family: "discrete", values: [0.3] },
      { nu: { family: "power-law", tail: 0.2 } },
      (beta) => beta.outside(0.3, 0.1),
    ),
  ),
];
