import type { BoxSize } from "../tree/box-size.js";
import { TreeEstimate } from "../tree/estimate.js";
import { NestedTree } from "../tree/nested.js";
import type { Partition } from "../tree/partition.js";
import { refitTree } from "../tree/refit.js";
import { type LevelScores, scoreLevels } from "./categories.js";
import { selectRows, type TypedColumn } from "./columns.js";

/** A box splits when it holds this multiple of k rows. */
export const SPLIT_FACTOR = 8;
const UNSEEN_LEVEL = -1;

export type Growth = "nested" | "refit";

/** The hyperparameters of a tree, apart from k. */
export interface TreeConfig {
  x: TypedColumn[];
  growth: Growth;
  q: number;
}

/** A tree fitted to some rows of a table. A starved box predicts the mean of its nearest ancestor that is not starved. */
export class TableTree {
  readonly estimate: TreeEstimate;
  /** For each axis, the scores of its levels if it is a category. */
  readonly levelScores: (LevelScores | undefined)[];

  /** `rowIndices` lists the training rows in the order in which a nested tree receives them. */
  constructor(
    readonly config: TreeConfig,
    y: Float64Array,
    rowIndices: Int32Array,
    k: BoxSize,
  ) {
    const { x, growth, q } = config;
    const rowCount = rowIndices.length;
    this.levelScores = x.map((column) => (column.type === "category" ? scoreLevels(column, y, rowIndices) : undefined));
    const data = { columns: this.getCoordinates(rowIndices), y: selectRows(y, rowIndices) };
    const finalK = k(Math.max(2, rowCount));
    let partition: Partition;
    if (growth === "refit") partition = refitTree(data, finalK, { q, forceAxes: false, relaxOnTies: true });
    else {
      const tree = new NestedTree(data, k, { q, forceAxes: true, relaxOnTies: true });
      tree.growTo(rowCount);
      partition = tree.partition;
    }
    this.estimate = new TreeEstimate(partition, rowCount, finalK);
  }

  /** Returns the coordinates of some rows of the table, one array for each axis. */
  getCoordinates(rowIndices: Int32Array): Float64Array[] {
    return this.config.x.map(({ values }, axis) => this.encodeInPlace(axis, selectRows(values, rowIndices)));
  }

  /**
   * Descends from `startNode` to the node whose mean predicts the row `rowIndex` of `coordinates`. The cuts of a refit
   * tree do not depend on k, so the tree of any larger `k` is this one, pruned where a box has fewer than 8k rows.
   */
  findNode(coordinates: readonly Float64Array[], rowIndex: number, k = this.estimate.k, startNode = 0): number {
    const { counts, partition } = this.estimate;
    const { links, thresholds } = partition;
    const minSplitCount = this.config.growth === "refit" ? SPLIT_FACTOR * k : 0;
    let node = startNode;
    while (links[2 * node + 1] !== 0 && counts[node] >= minSplitCount) {
      const axis = links[2 * node];
      const child = links[2 * node + 1] + Number(coordinates[axis][rowIndex] > thresholds[node]);
      if (counts[child] < k) break;
      node = child;
    }
    return node;
  }

  computeNodePredictions(): Float64Array {
    const { estimate } = this;
    const predictions = estimate.means.slice();
    for (let node = 1; node < predictions.length; node++)
      if (estimate.isStarved(node)) predictions[node] = predictions[estimate.partition.parents[node]];
    return predictions;
  }

  /** Predicts the rows of another file. `columns` corresponds to `config.x`, but has its own levels. */
  predict(columns: readonly TypedColumn[]): Float64Array {
    const coordinates = columns.map(({ values, levels }, axis) => {
      if (!this.levelScores[axis]) return values;
      const fittedIndexByLevel = new Map(this.config.x[axis].levels.map((level, index) => [level, index]));
      const fittedIndices = values.map((index) => fittedIndexByLevel.get(levels[index]) ?? UNSEEN_LEVEL);
      return this.encodeInPlace(axis, fittedIndices);
    });
    return coordinates[0].map((_, rowIndex) => this.estimate.means[this.findNode(coordinates, rowIndex)]);
  }

  /** Replaces each level index of a category by its score. Other columns are unchanged. */
  private encodeInPlace(axis: number, values: Float64Array): Float64Array {
    const scores = this.levelScores[axis];
    if (!scores) return values;
    for (let i = 0; i < values.length; i++)
      values[i] = values[i] === UNSEEN_LEVEL ? scores.other : scores.byLevel[values[i]];
    return values;
  }
}
