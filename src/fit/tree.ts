import { MAX_COORDINATE, MAX_RESPONSE } from "../tree/library.js";
import { InputError } from "../util/errors.js";
import type { TypedColumn } from "./columns.js";
import { createPermutation } from "./cross-validation.js";
import type { Dataset } from "./dataset.js";
import { createPredictionTable, type FittedModel } from "./fitted-model.js";
import { type Growth, SPLIT_FACTOR, TableTree } from "./table-tree.js";
import { createBoxTable, createTreePlot } from "./tree-outputs.js";
import { selectTree, type TreeFitOptions, type TreeSelection } from "./tree-selection.js";

/** The fields that --json prints. */
type TreeSummary = {
  n: number;
  leafCount: number;
  starvedCount: number;
  k: number;
  kChosen: boolean;
  growth: Growth;
  shuffled: boolean;
  mean: number;
  sd: number;
  rmse: number;
  heldOut: TreeSelection["heldOut"];
  splits: { column: string; count: number }[];
  categories: { column: string; values: number }[];
  leftOut: string[];
};

function assertWithinLimit({ path, rowNumbers }: Dataset, { name, values }: TypedColumn, limit: number): void {
  const rowIndex = values.findIndex((value) => Math.abs(value) > limit);
  if (rowIndex < 0) return;
  throw new InputError(
    `${path}: row ${rowNumbers[rowIndex]}, column "${name}": ${values[rowIndex]} is not within ±${limit}`,
  );
}

function computeRmse(values: Float64Array, getPrediction: (rowIndex: number) => number): number {
  let sumOfSquares = 0;
  for (let rowIndex = 0; rowIndex < values.length; rowIndex++) {
    const residual = values[rowIndex] - getPrediction(rowIndex);
    sumOfSquares += residual * residual;
  }
  return Math.sqrt(sumOfSquares / values.length);
}

function countSplits({ estimate: { partition }, config }: TableTree): TreeSummary["splits"] {
  const splits = config.x.map(({ name }) => ({ column: name, count: 0 }));
  for (let node = 0; node < partition.size; node++) {
    const axis = partition.links[2 * node];
    const hasChildren = partition.links[2 * node + 1] !== 0;
    if (hasChildren) splits[axis].count++;
  }
  return splits;
}

/** Notes two levels that differ only in letter case, width or punctuation. They can be one level, or two genotypes. */
function describeSimilarLevels({ name, type, levels }: TypedColumn): string[] {
  if (type !== "category") return [];
  const normaliseLevel = (level: string): string =>
    level
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s\p{C}.]/gu, "");
  const spellings = [...Map.groupBy(levels, normaliseLevel).values()].find((group) => group.length > 1);
  if (!spellings) return [];
  const [first, second] = spellings.map((level) => JSON.stringify(level));
  return [`${name} has both ${first} and ${second}, which count as different values`];
}

function describeUnseenLevels(fittedColumn: TypedColumn, { name, type, values, levels }: TypedColumn): string[] {
  if (type !== "category") return [];
  const fittedLevels = new Set(fittedColumn.levels);
  const isUnseen = levels.map((level) => !fittedLevels.has(level));
  const unseenValues = values.filter((levelIndex) => isUnseen[levelIndex]);
  if (unseenValues.length === 0) return [];
  return [
    `${unseenValues.length} new row(s) have a value of ${name} that the fit has not seen, such as "${levels[unseenValues[0]]}", and are grouped with the rare values`,
  ];
}

function formatSummary(summary: TreeSummary, y: TypedColumn, covariates: TypedColumn[], seed: number): string[] {
  const { n, k, growth, leafCount, starvedCount, heldOut, categories, leftOut, splits } = summary;
  const order = summary.shuffled ? `shuffled with seed ${seed}` : "in the file's order";
  const lines = [`${y.name} against ${covariates.map(({ name }) => name).join(", ")}: ${n} rows, ${order}`];
  if (categories.length > 0)
    lines.push(`categories: ${categories.map(({ column, values }) => `${column} (${values} values)`).join(", ")}`);
  lines.push(...covariates.flatMap(describeSimilarLevels));
  if (leftOut.length > 0)
    lines.push(`left out ${leftOut.join(", ")}: held-out rows are predicted at least as well without`);
  const kSource = summary.kChosen ? " by cross-validation" : "";
  lines.push(
    `a ${growth} tree of ${leafCount} box(es), ${starvedCount} starved; k = ${k}${kSource}, so a box splits at ${SPLIT_FACTOR * k} rows`,
    `splits: ${splits.map(({ column, count }) => `${column} ${count}`).join(", ")}`,
    `root mean square error on these rows ${summary.rmse.toPrecision(4)}, against ${summary.sd.toPrecision(4)} for their mean`,
  );
  if (heldOut)
    lines.push(
      `root mean square error on held-out rows ${heldOut.rmse.toPrecision(4)}, against ${heldOut.rmseOfMean.toPrecision(4)} for the mean (cross-validation over ${heldOut.rows} rows)`,
    );
  return lines;
}

/** Fits a regression tree to a user's table. docs/own-data.md lists its departures from the paper's tree. */
export function fitTree(data: Dataset, options: TreeFitOptions): FittedModel {
  const { keepOrder, seed } = options;
  assertWithinLimit(data, data.y, MAX_RESPONSE);
  for (const column of data.x) assertWithinLimit(data, column, MAX_COORDINATE);

  const y = data.y.values;
  const rowOrder = keepOrder ? Int32Array.from(y.keys()) : createPermutation(y.length, seed, "shuffle");
  const { config, k, heldOut } = selectTree(data, rowOrder, options);
  const tree = new TableTree(config, y, rowOrder, k);
  const { estimate } = tree;
  const nodePredictions = tree.computeNodePredictions();
  const predictions = new Float64Array(y.length);
  for (let i = 0; i < y.length; i++) predictions[rowOrder[i]] = nodePredictions[estimate.partition.leafBySample[i]];

  const [mean] = nodePredictions;
  const summary: TreeSummary = {
    n: y.length,
    leafCount: estimate.leaves.length,
    starvedCount: estimate.leaves.filter((node) => estimate.isStarved(node)).length,
    k: estimate.k,
    kChosen: options.k === undefined,
    growth: config.growth,
    shuffled: !keepOrder,
    mean,
    sd: computeRmse(y, () => mean),
    rmse: computeRmse(y, (rowIndex) => predictions[rowIndex]),
    heldOut,
    splits: countSplits(tree),
    categories: data.x
      .filter(({ type }) => type === "category")
      .map(({ name, levels }) => ({ column: name, values: levels.length })),
    leftOut: data.x.filter((column) => !config.x.includes(column)).map(({ name }) => name),
  };
  return {
    summary,
    summaryLines: formatSummary(summary, data.y, config.x, seed),
    covariates: config.x,
    predict: (columns) => ({
      predictions: tree.predict(columns),
      notes: columns.flatMap((column, axis) => describeUnseenLevels(config.x[axis], column)),
    }),
    createOutputs: () => ({
      tables: {
        "boxes.csv": createBoxTable(tree),
        "predictions.csv": createPredictionTable([...data.x, data.y], predictions, data.rowNumbers),
      },
      caption: `A ${config.growth} tree from ${summary.n} rows. Boxes: ${summary.leafCount}.`,
      plot: createTreePlot(tree, data.y, predictions),
    }),
  };
}
