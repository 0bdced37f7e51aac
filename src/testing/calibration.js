import { expect } from "vitest";
import { CRITICAL_Z } from "./statistics.js";

/** `npm run calibrate` raises the number of trials to that of the tables in docs/accuracy.md. */
export const TRIAL_COUNT = Number(process.env.PLIM_TRIALS ?? 300);

export const formatPercent = (fraction) => (100 * fraction).toFixed(1);

/** Asserts that the fraction observed in `TRIAL_COUNT` trials is compatible with a true rate of at most `maxRate`. */
export function expectRateAtMost(fraction, maxRate, label) {
  expect.soft(fraction, label).toBeLessThanOrEqual(maxRate + CRITICAL_Z * Math.sqrt(maxRate / TRIAL_COUNT));
}

/** Asserts that a ratio of a mean standard error to a standard deviation over `TRIAL_COUNT` trials is within 10% of 1. */
export function expectRatioNearOne(ratio, label) {
  expect.soft(Math.abs(ratio - 1), label).toBeLessThanOrEqual(0.1 + CRITICAL_Z / Math.sqrt(2 * TRIAL_COUNT));
}

/** The fraction of `TRIAL_COUNT` calls of `runTrial` that return true. */
export function measureRate(runTrial) {
  return Array.from({ length: TRIAL_COUNT }, runTrial).filter(Boolean).length / TRIAL_COUNT;
}

export function printTable(headings, rows) {
  const lines = [headings, headings.map(() => "---"), ...rows];
  console.log(lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n"));
}
