import { extent } from "simple-statistics";
import type { Field } from "../csv/write.js";
import { listStepVertices } from "../methods/fit-plots.js";
import { formatValue, type TypedColumn } from "./columns.js";
import { type CsvTable, createScatterLayer, type FitPlot } from "./fitted-model.js";
import type { TableTree } from "./table-tree.js";

const MAX_PLOTTED_BOXES = 20_000;
/** The label of a category's rare and unseen levels. */
const OTHER_LEVELS = "(other)";

/** Returns a box's interval (lower, upper] on one axis. */
function getLimits({ estimate }: TableTree, node: number, axis: number): [lower: number, upper: number] {
  const limits = estimate.getLimits(node);
  return [limits[2 * axis], limits[2 * axis + 1]];
}

/** Returns a box's fields for one axis: two limits, or one list of levels, which is empty if the box has them all. */
function getAxisFields(tree: TableTree, node: number, axis: number): Field[] {
  const column = tree.config.x[axis];
  const scores = tree.levelScores[axis];
  const [lower, upper] = getLimits(tree, node, axis);
  if (!scores) return [formatValue(column, lower), formatValue(column, upper)];
  if (lower === -Infinity && upper === Infinity) return [undefined];
  const isInBox = (score: number): boolean => lower < score && score <= upper;
  const levels = column.levels.filter(
    (_, levelIndex) => scores.byLevel[levelIndex] !== scores.other && isInBox(scores.byLevel[levelIndex]),
  );
  if (isInBox(scores.other)) levels.push(OTHER_LEVELS);
  return [levels.join(" | ")];
}

/** Returns the content of boxes.csv. */
export function createBoxTable(tree: TableTree): CsvTable {
  const { estimate, config } = tree;
  const nodePredictions = tree.computeNodePredictions();
  const axisHeaders = config.x.flatMap(({ name, type }) =>
    type === "category" ? `${name}_in` : [`${name}_above`, `${name}_at_most`],
  );
  function* generateRows(): Generator<Field[]> {
    for (const node of estimate.leaves) {
      const axisFields = config.x.flatMap((_, axis) => getAxisFields(tree, node, axis));
      yield [...axisFields, estimate.counts[node], Number(estimate.isStarved(node)), nodePredictions[node]];
    }
  }
  return { header: [...axisHeaders, "count", "starved", "prediction"], rows: generateRows() };
}

/** Plots the step function of one covariate over the data. */
function createStepPlot(tree: TableTree, y: TypedColumn): FitPlot {
  const [x] = tree.config.x;
  const nodePredictions = tree.computeNodePredictions();
  const leaves = tree.estimate.leaves.toSorted((a, b) => getLimits(tree, a, 0)[1] - getLimits(tree, b, 0)[1]);
  const cuts = leaves.slice(1).map((node) => getLimits(tree, node, 0)[0]);
  const heights = leaves.map((node) => nodePredictions[node]);
  const steps = listStepVertices(cuts, heights, ...extent([...x.values]));
  return {
    layers: [createScatterLayer(x.values, y.values), { kind: "line", label: "estimate", ...steps }],
    axes: { x, y },
  };
}

/** Plots the boxes of two covariates, clipped to the data's range and coloured by their predictions. */
function createPartitionPlot(tree: TableTree, y: TypedColumn): FitPlot {
  const { x } = tree.config;
  const nodePredictions = tree.computeNodePredictions();
  const ranges = x.map(({ values }) => extent([...values]));
  const getClippedLimits = (node: number, axis: number): [number, number] => {
    const [lower, upper] = getLimits(tree, node, axis);
    return [Math.max(lower, ranges[axis][0]), Math.min(upper, ranges[axis][1])];
  };
  const boxes = tree.estimate.leaves.map((node): [number, number, number, number, number] => [
    ...getClippedLimits(node, 0),
    ...getClippedLimits(node, 1),
    nodePredictions[node],
  ]);
  return { layers: [{ kind: "boxes", label: "estimate", boxes }], axes: { x: x[0], y: x[1], colour: y } };
}

/** Plots the fit over one or two ordered covariates, and otherwise the response against its prediction. */
export function createTreePlot(tree: TableTree, y: TypedColumn, predictions: Float64Array): FitPlot {
  const { x } = tree.config;
  const hasCategory = x.some(({ type }) => type === "category");
  if (x.length > 2 || hasCategory || tree.estimate.leaves.length > MAX_PLOTTED_BOXES)
    return {
      layers: [createScatterLayer(predictions, y.values)],
      axes: { x: { name: "prediction", type: "number" }, y },
    };
  return x.length === 2 ? createPartitionPlot(tree, y) : createStepPlot(tree, y);
}
