import type { TypedColumn } from "./columns.js";

/** A level with fewer rows is rare: its mean response is mostly noise. */
const MIN_LEVEL_COUNT = 3;
/** The offset that separates tied scores, relative to the largest score. */
const TIE_BREAK_SCALE = 1e-9;

/** The target encoding of a category, which makes it a numeric coordinate that a tree can cut. */
export interface LevelScores {
  /** The mean response of each level, up to a common constant. */
  byLevel: Float64Array;
  /** The score of every rare or unseen level, which is the mean of all rows. */
  other: number;
}

/** Scores the levels on the training rows. The best binary partition of the levels is a cut in the order of the scores. */
export function scoreLevels({ values, levels }: TypedColumn, y: Float64Array, rowIndices: Int32Array): LevelScores {
  const counts = new Int32Array(levels.length);
  const sums = new Float64Array(levels.length);
  let total = 0;
  for (let i = 0; i < rowIndices.length; i++) {
    const level = values[rowIndices[i]];
    // Subtracting the first response avoids the loss of precision that a large offset would cause.
    const response = y[rowIndices[i]] - y[rowIndices[0]];
    counts[level]++;
    sums[level] += response;
    total += response;
  }
  const other = total / rowIndices.length;
  const isRare = (level: number): boolean => counts[level] < MIN_LEVEL_COUNT;
  const means = sums.map((sum, level) => (isRare(level) ? other : sum / counts[level]));
  // Levels with equal means can still differ within a box, so each gets a distinct score.
  const maxMagnitude = means.reduce((max, mean) => Math.max(max, Math.abs(mean)), 0);
  const tieBreak = TIE_BREAK_SCALE * (maxMagnitude || 1);
  const byLevel = means.map((mean, level) => (isRare(level) ? other : mean + (tieBreak * (level + 1)) / levels.length));
  return { byLevel, other };
}

/** False if every level is rare, as in a column of identifiers. A tree cannot cut such a column. */
export function hasCommonLevel({ values, levels }: TypedColumn): boolean {
  const counts = new Int32Array(levels.length);
  return values.some((level) => ++counts[level] >= MIN_LEVEL_COUNT);
}
