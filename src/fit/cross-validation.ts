import { shuffleInPlace, sum } from "simple-statistics";
import { stream } from "../numerics/random.js";
import type { BoxSize } from "../tree/box-size.js";
import { TableTree, type TreeConfig } from "./table-tree.js";

const FOLD_COUNT = 10;
/** The held-out rows are also divided into groups, across the folds, for the estimate of the selection's error. */
const GROUP_COUNT = 10;
/** Cross-validation of a small table is repeated until it has made this many predictions. */
const TARGET_PREDICTION_COUNT = 5000;
const MAX_REPEAT_COUNT = 5;
/** A large table holds out only as many folds as are needed for this many rows. */
const TARGET_HELD_OUT_ROW_COUNT = 50_000;

interface Fold {
  trainingRows: Int32Array;
  heldOutRows: Int32Array;
}

/** One choice of the hyperparameters, with its cross-validation error. */
export interface Candidate {
  config: TreeConfig;
  k: BoxSize;
  /** The sum of squared errors in each group of held-out rows. */
  squaredErrors: Float64Array;
}

/** Returns a random permutation of 0, …, `length` − 1, from the random stream with this key. */
export function createPermutation(length: number, ...streamKey: (string | number)[]): Int32Array {
  const permutation = new Int32Array(length).map((_, index) => index);
  shuffleInPlace(permutation as unknown as number[], stream(...streamKey));
  return permutation;
}

/** Returns the first candidate with the smallest error, over all groups except `excludedGroup`. */
export function selectBestCandidate(candidates: readonly Candidate[], excludedGroup?: number): Candidate {
  const totals = candidates.map(({ squaredErrors }) =>
    squaredErrors.reduce((total, error, group) => (group === excludedGroup ? total : total + error), 0),
  );
  return candidates[totals.indexOf(Math.min(...totals))];
}

/** Repeated ten-fold cross-validation of regression trees. */
export class CrossValidation {
  /** The number of distinct rows that are held out. */
  readonly heldOutRowCount: number;
  /** The number of predictions that each candidate makes, over all repeats. */
  private readonly predictionCount: number;
  private readonly folds: Fold[] = [];
  private readonly groupByRow: Uint8Array;

  /** `y` needs at least two rows. Each tree receives its training rows in the order of `rowOrder`. */
  constructor(
    private readonly y: Float64Array,
    rowOrder: Int32Array,
    seed: number,
  ) {
    const rowCount = y.length;
    const foldCount = Math.min(FOLD_COUNT, rowCount);
    const repeatCount = Math.min(MAX_REPEAT_COUNT, Math.ceil(TARGET_PREDICTION_COUNT / rowCount));
    const heldOutFoldCount = Math.min(foldCount, Math.ceil((foldCount * TARGET_HELD_OUT_ROW_COUNT) / rowCount));
    const permutations = Array.from({ length: repeatCount }, (_, repeat) =>
      createPermutation(rowCount, seed, "folds", repeat),
    );
    for (const ranks of permutations) {
      for (let fold = 0; fold < heldOutFoldCount; fold++) {
        this.folds.push({
          trainingRows: rowOrder.filter((row) => ranks[row] % foldCount !== fold),
          heldOutRows: rowOrder.filter((row) => ranks[row] % foldCount === fold),
        });
      }
    }
    this.groupByRow = new Uint8Array(permutations[0].map((rank) => Math.floor(rank / foldCount) % GROUP_COUNT));
    this.predictionCount = sum(this.folds.map(({ heldOutRows }) => heldOutRows.length));
    this.heldOutRowCount = this.predictionCount / repeatCount;
  }

  /** Cross-validates `config` at each of `kValues`, which must be in decreasing order. */
  evaluate(config: TreeConfig, kValues: readonly BoxSize[]): Candidate[] {
    const candidates = kValues.map((k) => ({ config, k, squaredErrors: new Float64Array(GROUP_COUNT) }));
    const candidatesByTree = config.growth === "refit" ? [candidates] : candidates.map((candidate) => [candidate]);
    for (const fold of this.folds)
      for (const treeCandidates of candidatesByTree) this.addFoldErrors(fold, config, treeCandidates);
    return candidates;
  }

  /**
   * Estimates the RMSE of selecting the best candidate. The best candidate's own error is biased downward, so each
   * group of rows is scored by the candidate that is best on the other groups.
   */
  estimateSelectionRmse(candidates: readonly Candidate[]): number {
    const groupErrors = Array.from(
      { length: GROUP_COUNT },
      (_, group) => selectBestCandidate(candidates, group).squaredErrors[group],
    );
    return Math.sqrt(sum(groupErrors) / this.predictionCount);
  }

  /** Grows one tree at the last candidate's k, and scores each candidate on that tree, pruned to its own k. */
  private addFoldErrors({ trainingRows, heldOutRows }: Fold, config: TreeConfig, candidates: Candidate[]): void {
    const tree = new TableTree(config, this.y, trainingRows, candidates[candidates.length - 1].k);
    const coordinates = tree.getCoordinates(heldOutRows);
    const kValues = candidates.map(({ k }) => k(Math.max(2, trainingRows.length)));
    const { means } = tree.estimate;
    for (let heldOutIndex = 0; heldOutIndex < heldOutRows.length; heldOutIndex++) {
      const response = this.y[heldOutRows[heldOutIndex]];
      const group = this.groupByRow[heldOutRows[heldOutIndex]];
      let node = 0;
      for (let i = 0; i < candidates.length; i++) {
        node = tree.findNode(coordinates, heldOutIndex, kValues[i], node);
        const residual = response - means[node];
        candidates[i].squaredErrors[group] += residual * residual;
      }
    }
  }
}
