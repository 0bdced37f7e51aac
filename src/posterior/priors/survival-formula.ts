import { computeLogRatio, type Increment } from "../../formula/increment.js";
import { compileIncrementFunction, type IncrementFunction } from "../../formula/increment-evaluator.js";
import { createScaledNumber, getLogMagnitude, type ScaledNumber, toNumber } from "../../formula/scaled-number.js";
import { findFirstInteger } from "../../numerics/search.js";
import { logSubtract } from "../../numerics/special.js";
import { InputError } from "../../util/errors.js";
import { BoundedMap } from "../../util/memo.js";

/** A prior mass below this is negligible for any data, and has too few significant digits to validate. */
export const LOG_NEGLIGIBLE_MASS = -2e8;
/** Validation checks every count up to this one, and then a geometric grid. */
export const MAX_CONSECUTIVE_COUNT = 4096;
const GRID_RATIO = { fine: 1.05, coarse: 2 };
const COARSE_GRID_START = 1e20;
const MAX_GRID_COUNT = Number.MAX_VALUE / 4;
/** The limit on the rounding error of log S, relative to 1 + |log S|. */
const MAX_ROUNDING_ERROR = 1e-8;
/** S has a positive limit if it has the same value at these two values of log m. */
const LIMIT_LOG_COUNTS = [1e6, 1e12];
const MAX_CACHED_MASSES = 2 ** 18;

/** The distribution of M whose survival function P(M ≥ m) is proportional to a formula S(m). */
export class SurvivalFormula {
  /** The smallest m with positive mass. */
  readonly minCount: number;
  /** A count with no mass that lies between two counts with positive mass, if validation found one. */
  readonly gapCount?: number;
  private readonly evaluate: IncrementFunction;
  private readonly logNormaliser: number;
  private readonly logMassesByCount = new BoundedMap<number, number>(MAX_CACHED_MASSES);

  /** Throws an InputError if `text` is not proportional to a survival function. */
  constructor(readonly text: string) {
    this.evaluate = compileIncrementFunction(text, "m");
    const { start } = this.evaluate(0, 0);
    if (!(start.mantissa > 0 && start.mantissa < Infinity))
      throw new InputError(`survival must be positive and finite at m = 0, but is ${formatValue(start)}`);
    this.logNormaliser = getLogMagnitude(start);

    const counts = listValidatedCounts();
    for (const [i, m] of counts.entries()) {
      this.validateStep(m, 1);
      if (counts[i + 1] > m + 1) this.validateStep(m, counts[i + 1] - m);
    }
    this.validateLimit();
    const hasMassBelow = (m: number): boolean => m > MAX_GRID_COUNT || this.logMassBetween(0, m) > -Infinity;
    this.minCount = findFirstInteger(hasMassBelow, 0) - 1;
    this.gapCount = counts.find(
      (m) => m > this.minCount && this.logSurvival(m) > LOG_NEGLIGIBLE_MASS && this.logMass(m) === -Infinity,
    );
  }

  /** log P(M ≥ m) */
  readonly logSurvival = (m: number): number => {
    if (m === Infinity) return -Infinity;
    return Math.min(0, getLogMagnitude(this.evaluate(Math.max(0, m), 0).start) - this.logNormaliser);
  };

  /** log P(M = m) */
  readonly logMass = (m: number): number =>
    this.logMassesByCount.getOrInsertComputed(m, () => this.computeLogStepMass(m, 1));

  /** log P(from ≤ M < to), for integers `from` and `to`. */
  logMassBetween(from: number, to: number): number {
    return to === Infinity ? this.logSurvival(from) : this.computeLogStepMass(from, to - from);
  }

  /** log(S(x) − S(x + step)), normalised, at any real x. Between the integers S is not validated, so this may be NaN. */
  computeLogDecrease(x: number, step: number): number {
    const { mantissa, logScale } = this.evaluate(x, step).change;
    return logScale + Math.log(-mantissa) - this.logNormaliser;
  }

  /** The log of the cumulative hazard log(S(x) / S(x + step)), at any real x. It may be NaN. */
  computeLogHazard(x: number, step: number): number {
    const { mantissa, logScale } = computeLogRatio(this.evaluate(x, step));
    return logScale + Math.log(-mantissa);
  }

  private computeLogStepMass(m: number, step: number): number {
    const logMass = this.computeLogDecrease(m, step);
    if (!Number.isNaN(logMass)) return logMass;
    this.validateStep(m, step);
    return logSubtract(this.logSurvival(m), this.logSurvival(m + step));
  }

  private validateStep(m: number, step: number): void {
    const values = this.evaluate(m, step);
    const { start, end, change } = values;
    validateValue(m, start);
    validateValue(m + step, end);
    const logStart = getLogMagnitude(start) - this.logNormaliser;
    const isIncreasing =
      logStart > LOG_NEGLIGIBLE_MASS
        ? change.mantissa > 0
        : getLogMagnitude(end) - this.logNormaliser > logStart * (1 - MAX_ROUNDING_ERROR);
    if (isIncreasing)
      throw new InputError(
        `survival is proportional to P(M ≥ m), so it must not increase, but it increases ` +
          `from ${formatValue(start)} at m = ${m} to ${formatValue(end)} at m = ${m + step}`,
      );
    if (step === 1 && logStart > LOG_NEGLIGIBLE_MASS) validatePrecision(m, values, logStart);
  }

  private validateLimit(): void {
    const [near, far] = LIMIT_LOG_COUNTS.map((logCount) => this.evaluate(createScaledNumber(1, logCount), 0).start);
    if (getLogMagnitude(far) > getLogMagnitude(near) - 1e-4)
      throw new InputError(`survival must tend to 0 as m grows, but tends to ${formatValue(far)}`);
  }
}

function listValidatedCounts(): number[] {
  const counts = Array.from({ length: MAX_CONSECUTIVE_COUNT }, (_, m) => m);
  for (let m = MAX_CONSECUTIVE_COUNT; m < MAX_GRID_COUNT;) {
    counts.push(m);
    m = Math.ceil(m * (m < COARSE_GRID_START ? GRID_RATIO.fine : GRID_RATIO.coarse));
  }
  return counts;
}

function validateValue(m: number, value: ScaledNumber): void {
  if (value.mantissa >= 0 && value.mantissa < Infinity) return;
  throw new InputError(
    `survival must be finite and at least 0, but is ${formatValue(value)} at m = ${m}. ` +
      "For a bounded M, use max(0, …) or if(…)",
  );
}

/** The last positive value of a bounded M is exempt, because it may be the rounding error of an exact 0. */
function validatePrecision(m: number, { end, relativeError }: Increment, logSurvival: number): void {
  if (end.mantissa === 0 || !(relativeError > MAX_ROUNDING_ERROR * (1 + Math.abs(logSurvival)))) return;
  throw new InputError(
    `survival has a relative rounding error of up to ${relativeError.toPrecision(2)} at m = ${m}. ` +
      "Rewrite it without cancellation, such as pnorm(-z) for 1 - pnorm(z), or exp(-m / c) for (1 - 1 / c)^m",
  );
}

function formatValue(value: ScaledNumber): string {
  if (value.logScale === 0) return String(Number(toNumber(value).toPrecision(6)));
  return `${value.mantissa < 0 ? "-" : ""}exp(${Number(value.logScale.toPrecision(6))})`;
}
