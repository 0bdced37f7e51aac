import { geometricMean } from "simple-statistics";
import { printRow, printTableHeader } from "./markdown.js";
import { readWorkCsv, runPeer, runPlim } from "./processes.js";

const FOLD_COUNT = 3;

function computeCrossValidatedRmse({ name, y, rows: rowCount }) {
  let sumOfSquares = 0;
  for (let fold = 1; fold <= FOLD_COUNT; fold++) {
    const testFile = `${name}-${fold}-test.csv`;
    runPlim("fit", "tree", `${name}-${fold}-train.csv`, "--y", y, "--predict", testFile, "--out", "fitted");
    const testRows = readWorkCsv(testFile);
    for (const [i, { prediction }] of readWorkCsv("fitted/new-predictions.csv").entries())
      sumOfSquares += (prediction - testRows[i][y]) ** 2;
  }
  return Math.sqrt(sumOfSquares / rowCount);
}

/** Compares `plim fit tree` with rpart, both with their defaults. tables.R selects the data sets. */
export function benchmarkTables() {
  const title = `Held-out RMSE on the small regression sets of R and MASS, in ${FOLD_COUNT} folds`;
  printTableHeader(title, "set", "rows", "factors", "`plim fit tree`", "rpart", "ratio");
  const ratios = [];
  for (const dataset of runPeer("Rscript", "tables.R", FOLD_COUNT) ?? []) {
    const { name, y, rows, factors, rmse: rpartRmse } = dataset;
    const rmse = computeCrossValidatedRmse(dataset);
    const ratio = rmse / rpartRmse;
    printRow(`${name}, ${y}`, rows, factors, rmse.toPrecision(3), rpartRmse.toPrecision(3), ratio.toFixed(2));
    ratios.push(ratio);
  }
  if (ratios.length === 0) return;
  const meanRatio = geometricMean(ratios).toFixed(2);
  const maxRatio = Math.max(...ratios).toFixed(2);
  const lossCount = ratios.filter((ratio) => ratio > 1.1).length;
  console.log(
    `\nOver ${ratios.length} sets the ratio has geometric mean ${meanRatio}, is at most ${maxRatio}, and is above 1.1 on ${lossCount}.`,
  );
}
