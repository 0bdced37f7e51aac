import type { BoxSize } from "../tree/box-size.js";
import { parseTreeOptions, type TreeOptions } from "../tree/library.js";
import { hasCommonLevel } from "./categories.js";
import { type Candidate, CrossValidation, selectBestCandidate } from "./cross-validation.js";
import type { Dataset } from "./dataset.js";
import { type Growth, SPLIT_FACTOR, type TreeConfig } from "./table-tree.js";

/** The ratio of successive values of k. One refit tree serves every k, but a nested tree is grown for each. */
const K_RATIO = { refit: 1.3, nested: 2 };
/** A k below the row count divided by this gives several thousand boxes, and is tried only if it seems useful. */
const MAX_ROWS_PER_K = 32_768;
/** A category with more levels can fit noise so well that the tree ignores the other covariates. */
const HIGH_CARDINALITY = 10;

export interface TreeFitOptions extends TreeOptions {
  growth?: Growth;
  keepOrder: boolean;
  seed: number;
}

export interface TreeSelection {
  config: TreeConfig;
  k: BoxSize;
  /** The cross-validation errors of the tree and of the mean. Undefined for a table of one row. */
  heldOut?: { rmse: number; rmseOfMean: number; rows: number };
}

/** Returns a decreasing geometric grid, from a k that allows no split down to 1. */
function createKGrid(growth: Growth, rowCount: number): number[] {
  const grid = [1];
  while (SPLIT_FACTOR * grid[0] <= rowCount) grid.unshift(Math.ceil(grid[0] * K_RATIO[growth]));
  return grid;
}

/** Cross-validates the grid of k. The smallest values cost most, and are tried only if the error is still falling. */
function searchK(validation: CrossValidation, config: TreeConfig, rowCount: number): Candidate[] {
  const evaluate = (kValues: number[]): Candidate[] =>
    validation.evaluate(
      config,
      kValues.map((k) => () => k),
    );
  const grid = createKGrid(config.growth, rowCount);
  const coarseGrid = grid.filter((k) => k * MAX_ROWS_PER_K >= rowCount);
  const fineGrid = grid.slice(coarseGrid.length);
  const candidates = evaluate(coarseGrid);
  const isErrorStillFalling = selectBestCandidate(candidates).k(rowCount) < 2 * coarseGrid[coarseGrid.length - 1];
  return isErrorStillFalling && fineGrid.length > 0 ? [...candidates, ...evaluate(fineGrid)] : candidates;
}

/** Searches over k with all usable covariates, and then by backward elimination of the high-cardinality categories. */
function searchKAndCovariates(validation: CrossValidation, config: TreeConfig, rowCount: number): Candidate[] {
  const usableColumns = config.x.filter((column) => column.type !== "category" || hasCommonLevel(column));
  const initialColumns = usableColumns.length > 0 ? usableColumns : config.x;
  let candidates = searchK(validation, { ...config, x: initialColumns }, rowCount);
  const highCardinalityColumns = initialColumns
    .filter(({ levels }) => levels.length > HIGH_CARDINALITY)
    .sort((a, b) => b.levels.length - a.levels.length);
  for (const eliminated of highCardinalityColumns) {
    const x = selectBestCandidate(candidates).config.x.filter((column) => column !== eliminated);
    // The smaller model comes first, so that it wins a tie.
    if (x.length > 0) candidates = [...searchK(validation, { ...config, x }, rowCount), ...candidates];
  }
  return candidates;
}

/** Chooses the hyperparameters that `options` leaves open, and estimates the resulting tree's error on new rows. */
export function selectTree(data: Dataset, rowOrder: Int32Array, options: TreeFitOptions): TreeSelection {
  const rowCount = rowOrder.length;
  const isKFixed = options.k !== undefined;
  const { k, q } = parseTreeOptions({ k: options.k ?? 1, q: options.q }, rowCount);
  const growth = options.growth ?? (isKFixed || options.keepOrder ? "nested" : "refit");
  const config = { x: data.x, q, growth };
  if (rowCount < 2) return { config, k };

  const validation = new CrossValidation(data.y.values, rowOrder, options.seed);
  const candidates = isKFixed ? validation.evaluate(config, [k]) : searchKAndCovariates(validation, config, rowCount);
  // A tree whose k is the row count has one box, and so predicts the mean.
  const meanCandidates = validation.evaluate({ x: data.x.slice(0, 1), q, growth: "refit" }, [() => rowCount]);
  const best = selectBestCandidate(candidates);
  const heldOut = {
    rmse: validation.estimateSelectionRmse(candidates),
    rmseOfMean: validation.estimateSelectionRmse(meanCandidates),
    rows: validation.heldOutRowCount,
  };
  return { config: best.config, k: best.k, heldOut };
}
