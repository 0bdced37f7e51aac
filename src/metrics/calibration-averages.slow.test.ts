import { mean } from "simple-statistics";
import { test } from "vitest";
import { stream, Variates } from "../numerics/random.js";
import { printTable } from "../testing/calibration.js";
import { calibrateEstimate, expectCalibrated, TRANSFORMS } from "../testing/summary-calibration.js";
import { createSyntheticContext, planCurves } from "../testing/synthetic.js";
import { createMetric } from "./create.js";
import { FORMULAS } from "./estimators/formulas.js";
import { createAggregateOutcomes, evaluateMetric } from "./evaluate.js";
import { createAverages } from "./kinds/average.js";
import { createContrast } from "./kinds/contrast.js";
import { createRanks } from "./kinds/rank.js";
import { createValue } from "./kinds/value.js";

// Measures the errors of averages and ranks, and prints their tables in docs/accuracy.md: `npm run calibrate`.

const { uniform, normal } = new Variates(stream("calibration of averages"));
const REPLICATION_COUNT = 100;
const CONDITION_COUNT = 20;
/** For these, the standard error of a single RMSE is too small at REPLICATION_COUNT, as the last test shows. */
const SKEWED_SQUARES = ["lognormal, σ = 1", "event of probability 0.02"];

/** The conditions are n = 1, 2, …, and the methods are k = 1, 2, …. */
function planDesign(methodCount, conditionCount, info) {
  const count = (length) => Array.from({ length }, (_, i) => i + 1);
  const methods = [{ method: "nested-tree", k: count(methodCount), measures: "l1_error" }];
  return planCurves({ replications: REPLICATION_COUNT, n: count(conditionCount), methods, allow_failures: 0.5 }, info);
}

/** Any two rows have normal scores with this `correlation`, from which `getValue` computes their values. */
function drawContext(study, correlation, getValue) {
  const shared = Array.from({ length: REPLICATION_COUNT }, normal);
  return createSyntheticContext(study, ({ columns }, j) =>
    getValue(Math.sqrt(correlation) * shared[j - 1] + Math.sqrt(1 - correlation) * normal(), columns),
  );
}

function createRmse(input) {
  return createMetric({
    kind: "rmse",
    columns: input.columns,
    measure: input.measure,
    info: { label: "RMSE", aggregate: true },
    inputs: [input],
    evaluate(context, selection) {
      const errors = evaluateMetric(input, context, selection);
      return createAggregateOutcomes(FORMULAS.rmse({ estimate: errors.values }, { truth: 0 }), [errors]);
    },
  });
}

const averageRows = (rows) => createAverages({ measure: [rows[0].measure] }, rows);
const rankRows = (rows) => createRanks({ measure: ["l1_error"], among: ["method"] }, rows);
const calibrateAnalysis = (metric, truth, createContext) =>
  calibrateEstimate(() => metric.evaluate(createContext())[0].estimate, truth);

test("averages have their stated errors", async () => {
  const designs = {
    "means, correlation 0.8": { correlation: 0.8 },
    "means, independent": { correlation: 0 },
    "means, 20% failed": { correlation: 0.8, failureRate: 0.2 },
    "contrast of means": { correlation: 0.8, isContrast: true },
    "RMSEs, correlation 0.8": { correlation: 0.8, isRmse: true },
    "RMSEs, independent": { correlation: 0, isRmse: true },
  };
  const rows = [];
  for (const [name, { transform, mean: trueMean, meanSquare, info }] of Object.entries(TRANSFORMS)) {
    const cells = [];
    for (const [design, { correlation, failureRate = 0, isContrast, isRmse }] of Object.entries(designs)) {
      const study = await planDesign(isContrast ? 2 : 1, CONDITION_COUNT, info);
      const averages = averageRows(isRmse ? study.metrics.map(createRmse) : study.metrics);
      const metric = isContrast ? createContrast(averages) : createValue(averages[0]);
      const truth = isContrast ? 0 : isRmse ? Math.sqrt(meanSquare) : trueMean;
      const getValue = (z) => (uniform() < failureRate ? Number.NaN : transform(z));
      const result = calibrateAnalysis(metric, truth, () => drawContext(study, correlation, getValue));
      // Strongly correlated RMSEs miss the same extreme values, as a single RMSE does. The manual gives the shortfall.
      const isHeavyTailed = isRmse && correlation > 0 && name === "lognormal, σ = 1";
      cells.push(expectCalibrated(result, `${name}; ${design}`, { hasError: !isHeavyTailed }));
    }
    rows.push([name, ...cells]);
  }
  printTable(["values", ...Object.keys(designs)], rows);
}, 0);

test("ranks and mean ranks have their stated errors", async () => {
  const METHOD_COUNT = 3;
  // The normal score of method k is shifted by k × gap, in units of 1/√R. The first method's rank is estimated.
  const spreadGaps = Array.from({ length: CONDITION_COUNT }, (_, i) => 0.6 * (i - 7.5));
  const designs = {
    "one rank, tied": [0],
    "one rank, gap 0.1": [0.1],
    "one rank, gap 2": [2],
    "mean rank, tied": spreadGaps.map(() => 0),
    "mean rank, gaps 0.1": spreadGaps.map(() => 0.1),
    "mean rank, gaps −4.5 to 6.9": spreadGaps,
  };
  const getTrueRank = (gap) => 1 + ((METHOD_COUNT - 1) * (1 - Math.sign(gap))) / 2;
  const rows = [];
  for (const [name, { transform, info }] of Object.entries(TRANSFORMS)) {
    const cells = [];
    for (const [design, gaps] of Object.entries(designs)) {
      const study = await planDesign(METHOD_COUNT, gaps.length, info);
      const ranks = rankRows(study.metrics);
      const isSingle = gaps.length === 1;
      const metric = createValue((isSingle ? ranks : averageRows(ranks))[0]);
      const drawRanked = () => {
        // Half of each method's own noise is common to all the conditions.
        const methodNoise = Array.from({ length: METHOD_COUNT * REPLICATION_COUNT }, normal);
        const shared = Array.from({ length: REPLICATION_COUNT }, normal);
        return createSyntheticContext(study, ({ columns: { k, n } }, j) => {
          const noise =
            Math.SQRT1_2 * shared[j - 1] + (methodNoise[(k - 1) * REPLICATION_COUNT + j - 1] + normal()) / 2;
          return transform(noise + ((k - 1) * gaps[n - 1]) / Math.sqrt(REPLICATION_COUNT));
        });
      };
      const result = calibrateAnalysis(metric, mean(gaps.map(getTrueRank)), drawRanked);
      if (isSingle) result.ratio = Number.NaN;
      cells.push(expectCalibrated(result, `${name}; ${design}`, { hasError: !isSingle }));
    }
    rows.push([name, ...cells]);
  }
  printTable(["values", ...Object.keys(designs)], rows);
}, 0);

test("the interval of a single RMSE holds where its standard error is too small", () => {
  const variates = new Variates(stream("calibration of one RMSE"));
  const rows = SKEWED_SQUARES.map((name) => {
    const { transform, meanSquare } = TRANSFORMS[name];
    const cells = [REPLICATION_COUNT, 1000].map((length) => {
      const drawErrors = () => new Float64Array(length).map(() => transform(variates.normal()));
      const result = calibrateEstimate(
        () => FORMULAS.rmse({ estimate: drawErrors() }, { truth: 0 }),
        Math.sqrt(meanSquare),
      );
      return expectCalibrated(result, name, { hasError: false });
    });
    return [name, ...cells];
  });
  printTable(["values", "R = 100", "R = 1,000"], rows);
}, 0);
