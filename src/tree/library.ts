import { z } from "zod";
import { compileFormula, parseFormula } from "../formula/formula.js";
import { InputError } from "../util/errors.js";
import { parseOptions } from "../util/options.js";
import { type BoxSize, createBoxSize, evaluateBoxSize, validateBoxSize } from "./box-size.js";
import { type Faces, TreeEstimate } from "./estimate.js";
import { NestedTree } from "./nested.js";

export const DEFAULT_K = "3*ceil(n^0.4)";

/** A larger response could overflow a sum of squares. */
export const MAX_RESPONSE = 1e140;
export const MAX_COORDINATE = 1e300;

export const quantileSchema = z
  .number()
  .gt(0.5)
  .lt(0.75)
  .default(0.7)
  .describe("the maximum fraction of a box's points on either side of a split");

export const directionCountSchema = z
  .int()
  .min(0)
  .max(100)
  .default(4)
  .describe("the maximum number of oblique directions among the faces of a box");

const treeOptionsSchema = z.strictObject({
  k: z.union([z.string(), z.number()]).default(DEFAULT_K),
  q: quantileSchema,
});
export type TreeOptions = z.input<typeof treeOptionsSchema>;

const obliqueTreeOptionsSchema = treeOptionsSchema.extend({ directions: directionCountSchema });
export type ObliqueTreeOptions = z.input<typeof obliqueTreeOptionsSchema>;

/** One array for each axis, and the responses. Rows are in order of arrival. */
export interface TreeData {
  columns: readonly ArrayLike<number>[];
  y: ArrayLike<number>;
}

export interface Box {
  /** The box is lower < x ≤ upper on each axis. */
  lower: number[];
  upper: number[];
  count: number;
  /** The prediction: the mean response in the box, or 0 if the box is starved. */
  value: number;
  /** True if the box contains fewer than k(n) points. */
  starved: boolean;
}

export interface ObliqueBox extends Box {
  /** The box also lies between each of these pairs of faces. */
  faces: Faces[];
}

export interface Tree<LeafBox extends Box = Box> {
  readonly leafCount: number;
  predict(point: ArrayLike<number>): number;
  boxes(): LeafBox[];
}

/** Validates the array called `name`, and returns it as doubles. */
function parseColumn(values: ArrayLike<number>, name: string, length: number, maxMagnitude: number): Float64Array {
  if (values.length !== length) throw new InputError(`${name} has ${values.length} values, but y has ${length}`);
  for (let i = 0; i < length; i++) {
    if (typeof values[i] !== "number" || !(Math.abs(values[i]) <= maxMagnitude))
      throw new InputError(`${name}[${i}] is ${values[i]}, but must be a number within ±${maxMagnitude}`);
  }
  return values instanceof Float64Array ? values : Float64Array.from(values);
}

/** Validates the options of a tree on n observations, and compiles k. */
export function parseTreeOptions(options: TreeOptions, n: number): { k: BoxSize; q: number } {
  const { k: formula, q } = parseOptions(treeOptionsSchema, options);
  const k = createBoxSize(compileFormula(parseFormula(String(formula), { n: 0 }).code));
  validateBoxSize(k, n);
  return { k, q };
}

function growEstimate({ columns, y }: TreeData, options: TreeOptions, directions = 0): TreeEstimate {
  const n = y.length;
  const { k, q } = parseTreeOptions(options, n);
  if (columns.length === 0) throw new InputError("columns must have at least one array, but is empty");
  const data = {
    columns: columns.map((column, axis) => parseColumn(column, `columns[${axis}]`, n, MAX_COORDINATE)),
    y: parseColumn(y, "y", n, MAX_RESPONSE),
  };
  const tree = new NestedTree(data, k, { q, forceAxes: true, directions });
  tree.growTo(n);
  return new TreeEstimate(tree.partition, n, evaluateBoxSize(k, n));
}

function describeBox(estimate: TreeEstimate, node: number): Box {
  const limits = [...estimate.getLimits(node)];
  return {
    lower: limits.filter((_, i) => i % 2 === 0),
    upper: limits.filter((_, i) => i % 2 === 1),
    count: estimate.counts[node],
    value: estimate.getValue(node),
    starved: estimate.isStarved(node),
  };
}

/** An infinite coordinate can be compared with a threshold, but its projection on an oblique direction may be NaN. */
function validatePoint(point: ArrayLike<number>, d: number, isOblique: boolean): void {
  let isValid = point.length === d;
  for (let axis = 0; axis < d && isValid; axis++) {
    const coordinate = point[axis];
    isValid = isOblique ? Number.isFinite(coordinate) : typeof coordinate === "number" && !Number.isNaN(coordinate);
  }
  if (isValid) return;
  const expected = `${d} ${isOblique ? "finite " : ""}number(s)`;
  throw new InputError(`point must have ${expected}, but is [${Array.from(point).join(", ")}]`);
}

function createTree<LeafBox extends Box>(
  estimate: TreeEstimate,
  describeLeaf: (node: number) => LeafBox,
): Tree<LeafBox> {
  const { d, directions } = estimate.partition;
  return {
    leafCount: estimate.leaves.length,
    predict(point) {
      validatePoint(point, d, directions !== undefined);
      return estimate.predict(point);
    },
    boxes: () => estimate.leaves.map(describeLeaf),
  };
}

/** Grows the nested tree of Gordon and Olshen, section 5. */
export function growTree(data: TreeData, options: TreeOptions = {}): Tree {
  const estimate = growEstimate(data, options);
  return createTree(estimate, (node) => describeBox(estimate, node));
}

/** Grows a nested tree that may also split along least-squares gradients. The rule is plim's, not Gordon and Olshen's. */
export function growObliqueTree(data: TreeData, options: ObliqueTreeOptions = {}): Tree<ObliqueBox> {
  const { directions, ...treeOptions } = parseOptions(obliqueTreeOptionsSchema, options);
  const estimate = growEstimate(data, treeOptions, directions);
  return createTree(estimate, (node) => ({ ...describeBox(estimate, node), faces: estimate.getObliqueFaces(node) }));
}
