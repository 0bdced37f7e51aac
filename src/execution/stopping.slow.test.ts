import { mean, sampleStandardDeviation } from "simple-statistics";
import { expect, test } from "vitest";
import { evaluateClaim } from "../metrics/claims.js";
import { stream, Variates } from "../numerics/random.js";
import { expectRateAtMost, expectRatioNearOne, printTable, TRIAL_COUNT } from "../testing/calibration.js";
import { planCurves } from "../testing/synthetic.js";
import { createRunContext } from "./stopping.js";

// Measures verdicts and standard errors under stopping rules, and prints the tables of docs/accuracy.md: `npm run calibrate`.

const { uniform, normal } = new Variates(stream("stopping"));
const drawExponential = () => -Math.log(1 - uniform());
const DISTRIBUTIONS = {
  normal: { mean: 1, sd: 1, draw: () => 1 + normal() },
  exponential: { mean: 1, sd: 1, draw: drawExponential },
  "squared normal": { mean: 1, sd: Math.SQRT2, draw: () => normal() ** 2 },
  "lognormal, σ = 1": { mean: 1, sd: Math.sqrt(Math.E - 1), draw: () => Math.exp(normal() - 0.5) },
  "event of probability 0.02": { mean: 0.02, sd: 0.14, draw: () => +(uniform() < 0.02), facts: { proportion: true } },
};

/** Results that have every replication, and draw each when it is first read. */
function createLazyResults(draw) {
  const drawn = new Map();
  return {
    createMissingTest: () => () => false,
    isStopped: () => false,
    memoize: (_, compute) => compute(),
    getOutcomes({ series, replications }) {
      const values = drawn.getOrInsert(series, []);
      while (values.length < replications) values.push(draw());
      return { values: Float64Array.from(values.slice(0, replications)), failures: [], stopped: false };
    },
  };
}

/** The claim's line in each trial. Its bound is the true mean, so every verdict is wrong for a bound just beside it. */
async function runTrials(distribution, until) {
  const claims = [{ says: "at the truth", measure: "l1_error", value: { below: distribution.mean } }];
  const study = await planCurves(
    { replications: { least: 20, most: 2000, until }, n: 100, claims },
    { q: 0.6, ...distribution.facts },
  );
  return Array.from({ length: TRIAL_COUNT }, () => {
    const results = createLazyResults(distribution.draw);
    return evaluateClaim(study.claims[0], createRunContext(study, results))[1];
  });
}

const runToPrecision = (distribution, neededCount) =>
  runTrials(distribution, { l1_error: distribution.sd / Math.sqrt(neededCount) });

test("optional stopping keeps the claims' error rate", async () => {
  const rows = [];
  for (const [name, distribution] of Object.entries(DISTRIBUTIONS)) {
    const trials = [await runTrials(distribution, "decided"), await runToPrecision(distribution, 400)];
    const rates = trials.map((lines) => mean(lines.map(({ verdict }) => +(verdict !== "undecided"))));
    expectRateAtMost(Math.max(...rates), 0.01, name);
    rows.push([name, ...rates.map((rate) => `${(100 * rate).toFixed(2)}%`)]);
  }
  printTable(["values", "wrong verdicts, `decided`", "to a precision"], rows);
}, 0);

test("the standard error after stopping at a precision is within 10% of the true spread", async () => {
  const rows = [];
  for (const [name, distribution] of Object.entries(DISTRIBUTIONS)) {
    const [ratios, meanCounts] = [[], []];
    for (const neededCount of [30, 100, 400]) {
      const lines = await runToPrecision(distribution, neededCount);
      ratios.push(mean(lines.map(({ se }) => se)) / sampleStandardDeviation(lines.map(({ estimate }) => estimate)));
      meanCounts.push(mean(lines.map(({ used }) => used)));
    }
    for (const ratio of ratios) expectRatioNearOne(ratio, name);
    expect.soft(meanCounts.at(-1) / 400, name).toBeLessThan(1.25);
    rows.push([name, ratios.map((ratio) => ratio.toFixed(2)).join(", "), meanCounts.map(Math.round).join(", ")]);
  }
  printTable(["values", "`mcse` over the true spread", "mean replications used"], rows);
}, 0);
