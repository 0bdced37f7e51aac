import { mean, sampleStandardDeviation } from "simple-statistics";
import { test } from "vitest";
import { stream, Variates } from "../numerics/random.js";
import {
  expectRateAtMost,
  expectRatioNearOne,
  formatPercent,
  measureRate,
  printTable,
  TRIAL_COUNT,
} from "../testing/calibration.js";
import { createSyntheticContext, planCurves } from "../testing/synthetic.js";
import { evaluateClaim } from "./claims.js";
import { estimateValue } from "./kinds/value.js";

// Measures the standard error of `best` rows, and wrong verdicts on them and on contrasts with failures: `npm run calibrate`.

const { uniform, normal } = new Variates(stream("best calibration"));
const REPLICATION_COUNT = 200;
const DISTRIBUTIONS = {
  normal: { draw: normal, sd: 1 },
  exponential: { draw: () => -Math.log(1 - uniform()), sd: 1 },
  "event of probability 0.1": { draw: (shift) => +(uniform() < 0.1 + shift), sd: 0.3, facts: { proportion: true } },
};

async function planBestStudy(candidateCount, spec = {}, facts = {}) {
  const k = Array.from({ length: candidateCount }, (_, i) => i + 1);
  const methods = [{ method: "nested-tree", k, measures: "l1_error", best: { over: "k", by: "l1_error" } }];
  return planCurves({ replications: REPLICATION_COUNT, n: 100, methods, ...spec }, facts);
}

/** Candidate k's mean exceeds the first's by (k − 1) × `gap` standard errors. */
async function measureErrorRatio({ draw, sd, facts }, candidateCount, gap) {
  const study = await planBestStudy(candidateCount, {}, facts);
  const drawValue = ({ columns: { k } }) => {
    const shift = ((k - 1) * gap * sd) / Math.sqrt(REPLICATION_COUNT);
    return facts ? draw(shift) : draw() + shift;
  };
  const estimates = Array.from(
    { length: TRIAL_COUNT },
    () => estimateValue(study.metrics.at(-1), "mean", createSyntheticContext(study, drawValue)).estimate,
  );
  return mean(estimates.map(({ se }) => se)) / sampleStandardDeviation(estimates.map(({ value }) => value));
}

test("the standard error of a best row is within 10% of its true spread", async () => {
  const designs = {
    "2 tied": [2, 0],
    "5 tied": [5, 0],
    "10 tied": [10, 0],
    "5, 1 SE apart": [5, 1],
    "5, 3 SE apart": [5, 3],
    "2, 10 SE apart": [2, 10],
  };
  const rows = [];
  for (const [name, distribution] of Object.entries(DISTRIBUTIONS)) {
    const ratios = [];
    for (const design of Object.values(designs)) ratios.push(await measureErrorRatio(distribution, ...design));
    for (const ratio of ratios) expectRatioNearOne(ratio, name);
    rows.push([name, ...ratios.map((ratio) => ratio.toFixed(2))]);
  }
  printTable(["values", ...Object.keys(designs)], rows);
}, 0);

test("a best row between biases of equal size and opposite sign is not held to be smaller", async () => {
  const rates = [];
  for (const bias of [0.1, 0.2, 0.3, 0.5]) {
    const value = { above: -0.97 * bias, below: 0.97 * bias };
    const claims = [{ says: "false", measure: "l1_error", where: { k: "best" }, value }];
    const study = await planBestStudy(2, { claims }, { ideal: 0 });
    const drawResults = () => {
      const errors = Array.from({ length: REPLICATION_COUNT }, normal);
      return createSyntheticContext(study, ({ columns: { k } }, j) => errors[j - 1] + (k === 1 ? -bias : bias));
    };
    rates.push(measureRate(() => evaluateClaim(study.claims[0], drawResults())[0].verdict === "held"));
  }
  expectRateAtMost(Math.max(...rates), 0.01, "opposite biases");
  console.log(`a false claim on opposite biases is held in ${rates.map(formatPercent).join(", ")}%`);
}, 0);

test("a method that fails on its largest errors is not judged better than an equal method", async () => {
  const contrast = { of: { q: 0.6 }, minus: { q: 0.7 }, below: 0 };
  const claims = [{ says: "false", measure: "l1_error", contrast }];
  const study = await planCurves({ replications: REPLICATION_COUNT, n: 100, allow_failures: 0.25, claims });
  const rates = Object.values(DISTRIBUTIONS).map(({ draw }) =>
    measureRate(() => {
      // Both methods have the same error in each replication, apart from independent noise.
      const difficulties = Array.from({ length: REPLICATION_COUNT }, () => draw(0) + 1e-9 * uniform());
      const threshold = difficulties.toSorted((a, b) => a - b)[0.9 * REPLICATION_COUNT];
      const results = createSyntheticContext(study, ({ columns: { q } }, j) =>
        q === 0.6 && difficulties[j - 1] >= threshold ? Number.NaN : difficulties[j - 1] + 0.1 * normal(),
      );
      return evaluateClaim(study.claims[0], results)[0].verdict === "held";
    }),
  );
  expectRateAtMost(Math.max(...rates), 0.01, "failures");
  console.log(`a false contrast with failures is held in ${rates.map(formatPercent).join(", ")}%`);
}, 0);
