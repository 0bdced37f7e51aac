import { max, min } from "simple-statistics";

import type { PositionEncoding } from "./vega-types.js";

export interface Axis {
  /** Returns the coordinate at which to draw `value`. On a log axis, values ≤ 0 are drawn at a separate tick. */
  getPosition(value: number): number;
  encoding: PositionEncoding;
  log: boolean;
  /** The values at the two ends of the axis. */
  range: [number, number];
}

export interface AxisRequest {
  field: string;
  title: string;
  /** The values that determine the range. */
  values: number[];
  /** Ends of confidence intervals. They extend a log axis by at most one decade. */
  intervalEnds?: number[];
  limits?: number[];
  /** The bounds of the measure, which become the range if all values are equal. */
  bounds?: readonly [number, number];
}

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

function formatPowerOfTen(exponent: number): string {
  return `10${exponent < 0 ? "⁻" : ""}${[...String(Math.abs(exponent))].map((digit) => SUPERSCRIPTS[Number(digit)]).join("")}`;
}

/** Formats a tick as a decimal if `isDecimal`, and otherwise with a power of ten. */
export function formatTick(value: number, isDecimal: boolean = value >= 0.001 && value < 10_000): string {
  if (isDecimal || !(value > 0)) return String(Number(value.toPrecision(4))).replace("-", "−");
  const [mantissa, exponent] = value.toExponential(2).split("e").map(Number);
  return `${mantissa === 1 ? "" : `${mantissa}×`}${formatPowerOfTen(exponent)}`;
}

function chooseTickMantissas(decades: number): number[] {
  if (decades > 2) return [1];
  if (decades > 0.7) return [1, 2, 5];
  if (decades > 0.3) return [1, 1.5, 2, 3, 5, 7];
  return [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9];
}

/** Lists the round numbers from `low / padding` to `high * padding`. */
function listLogTicks(low: number, high: number, padding: number): number[] {
  const decades = Math.log10(high / low);
  const stride = Math.max(1, Math.ceil(decades / 6.5));
  const firstExponent = stride * Math.floor(Math.log10(low) / stride);
  const ticks: number[] = [];
  for (let exponent = firstExponent; exponent <= Math.log10(high * padding); exponent += stride)
    ticks.push(...chooseTickMantissas(decades).map((mantissa) => Number(`${mantissa}e${exponent}`)));
  return ticks.filter((tick) => tick >= low / padding && tick <= high * padding);
}

/** An x axis has room for few labels, so it prefers powers of ten, and then the values themselves. */
function chooseXTicks(roundTicks: number[], values: number[]): number[] | undefined {
  const powersOfTen = roundTicks.filter((tick) => tick.toExponential().startsWith("1e"));
  if (powersOfTen.length > 1) return powersOfTen;
  const distinctValues = [...new Set(values)];
  return distinctValues.length <= 5 ? distinctValues : undefined;
}

export function createLogAxis({ field, title, values, intervalEnds = [], limits }: AxisRequest): Axis {
  const positiveValues = values.filter((value) => value > 0);
  const [minValue, maxValue] = [min(positiveValues), max(positiveValues)];
  const nearbyEnds = intervalEnds.filter((end) => end > minValue / 10 && end < maxValue * 10);
  const coveredValues = limits ?? [minValue, maxValue, ...nearbyEnds];
  const [low, high] = [min(coveredValues), max(coveredValues)];
  const decades = Math.log10(high / low);
  const padding = limits ? 1 : Math.exp(Math.LN10 * Math.max(0.02, 0.04 * decades));

  const roundTicks = listLogTicks(low, high, padding);
  const xTicks = field === "x" ? chooseXTicks(roundTicks, positiveValues) : undefined;
  const ticks = xTicks ?? (roundTicks.length < 2 ? [...new Set([low, high])] : roundTicks);
  const labels = Object.fromEntries(ticks.map((tick) => [tick, formatTick(tick, low >= 0.001 && high < 10_000)]));

  const needsZeroTick = positiveValues.length < values.length && !limits;
  const zeroGap = Math.exp(Math.LN10 * Math.max(0.15, 0.18 * decades));
  const zeroPosition = needsZeroTick ? Number((low / zeroGap).toPrecision(3)) : undefined;
  if (zeroPosition) labels[zeroPosition] = "0";
  const bottom = (zeroPosition ?? low) / padding;
  const top = high * padding;
  return {
    log: true,
    range: [bottom, top],
    getPosition(value) {
      // A mark outside `limits` is clipped and not moved, so that no line changes its slope.
      if (limits) return value > 0 ? value : bottom / 10;
      return value > 0 ? Math.min(top, Math.max(value, bottom)) : (zeroPosition ?? bottom);
    },
    encoding: {
      field,
      title,
      type: "quantitative",
      scale: { type: "log", domain: [bottom, top], nice: false },
      axis: {
        values: zeroPosition ? [zeroPosition, ...ticks] : ticks,
        labelExpr: `${JSON.stringify(labels)}['' + datum.value]`,
        labelOverlap: field === "x" && "greedy",
      },
    },
  };
}

export function createLinearAxis({ field, title, values, intervalEnds = [], limits, bounds }: AxisRequest): Axis {
  const coveredValues = limits ?? [...values, ...intervalEnds].filter(Number.isFinite);
  let range: [number, number] = coveredValues.length > 0 ? [min(coveredValues), max(coveredValues)] : [0, 1];
  if (range[0] === range[1]) {
    const margin = Math.abs(range[0]) / 10 || 1;
    range = bounds?.every(Number.isFinite) ? [...bounds] : [range[0] - margin, range[0] + margin];
    range[0] = Math.max(range[0], bounds?.[0] ?? -Infinity);
  }
  const magnitude = Math.max(...range.map(Math.abs));
  const format = magnitude < 1e-4 || magnitude >= 1e7 ? { format: "~g" } : {};
  const [lowerBound, upperBound] = bounds ?? [];
  const hiddenLabels = bounds?.every(Number.isFinite) &&
    !limits && { labelExpr: `inrange(datum.value, [${lowerBound}, ${upperBound}]) ? datum.label : ''` };
  const scale = { domain: range, zero: false, nice: false, padding: limits ? 0 : 8 };
  return {
    log: false,
    range,
    getPosition: (value) => value,
    encoding: { field, title, type: "quantitative", scale, axis: { tickCount: 5, ...format, ...hiddenLabels } },
  };
}

/** Returns `axis` with a scale that each panel fits to its own values. `padding` is in pixels. */
export function createFreeAxis(axis: Axis, padding = 8): Axis {
  const scale = { ...axis.encoding.scale, domain: undefined, padding };
  return { ...axis, encoding: { ...axis.encoding, scale, axis: { tickCount: 4, format: ".6~g" } } };
}

/** Labels with more characters than this in total are slanted on an x axis. */
const MAX_HORIZONTAL_CHARACTERS = 24;

export function chooseLabelAngle(labels: string[]): number {
  return labels.join("").length > MAX_HORIZONTAL_CHARACTERS ? -30 : 0;
}

/** An x axis with one band for each of `labels`. */
export function createNominalAxis(title: string, labels: string[]): Axis {
  const encoding: PositionEncoding = {
    field: "x",
    type: "nominal",
    title,
    sort: labels,
    scale: { type: "band", paddingInner: 0.5, paddingOuter: 0.25 },
    axis: { labelAngle: chooseLabelAngle(labels), grid: false },
  };
  return { log: false, range: [0, 1], getPosition: (value) => value, encoding };
}

/** True if the positive values leave a smaller largest gap on a log axis than on a linear one. */
export function hasLogSpacing(values: number[]): boolean {
  const sorted = [...new Set(values)].filter((value) => value > 0).sort((a, b) => a - b);
  const getLargestGap = (positions: number[]): number =>
    max(positions.map((position, i) => position - (positions[i - 1] ?? position))) / (max(positions) - min(positions));
  return sorted.length < 3 || getLargestGap(sorted.map(Math.log)) < getLargestGap(sorted);
}

/**
 * Returns a log axis if it can show every value, and either `scale` is "log" or `scale` is absent and `prefersLog`
 * holds.
 */
export function createNumericAxis(
  request: AxisRequest,
  scale: "linear" | "log" | undefined,
  prefersLog: (low: number, high: number) => boolean,
): Axis {
  const { values, limits = [1] } = request;
  const positive = values.filter((value) => value > 0);
  const allowsLog = positive.length > 0 && values.every((value) => value >= 0) && limits[0] > 0;
  const log = allowsLog && (scale ? scale === "log" : prefersLog(min(positive), max(positive)));
  return log ? createLogAxis(request) : createLinearAxis(request);
}
