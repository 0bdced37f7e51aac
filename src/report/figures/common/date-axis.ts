import { extent } from "simple-statistics";
import { DAY_MS } from "../../../csv/dates.js";
import type { AxisRequest } from "./axes.js";
import type { PositionEncoding } from "./vega-types.js";

const TICK_COUNT = 4;
/** For an axis that spans at least each duration, the coarsest label format that tells its ticks apart. */
const LABEL_FORMATS: [minSpanMs: number, format: string][] = [
  [TICK_COUNT * 366 * DAY_MS, "%Y"],
  [TICK_COUNT * 31 * DAY_MS, "%Y-%m"],
  [TICK_COUNT * DAY_MS, "%Y-%m-%d"],
  [TICK_COUNT * 60_000, "%Y-%m-%d %H:%M"],
  [TICK_COUNT * 1000, "%H:%M:%S"],
  [0, "%H:%M:%S.%L"],
];

/** An axis for milliseconds since 1970. Its scale is in UTC, so that a figure does not depend on the time zone. */
export function createDateEncoding({ field, title, values }: AxisRequest): PositionEncoding {
  const [first, last] = extent(values);
  const domain = first < last ? [first, last] : [first - DAY_MS, last + DAY_MS];
  const format = LABEL_FORMATS.find(([minSpanMs]) => domain[1] - domain[0] >= minSpanMs)?.[1];
  return {
    field,
    title,
    type: "temporal",
    // Vega-Lite converts a list of numbers to dates for x but not for x2, and then warns that the two domains differ.
    scale: { type: "utc", domain: { expr: JSON.stringify(domain) }, nice: false, padding: 8 },
    axis: { tickCount: TICK_COUNT, format, labelOverlap: "greedy", labelSeparation: 6 },
  };
}
