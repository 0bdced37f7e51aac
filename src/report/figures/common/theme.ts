import type { Config } from "vega-lite";
import { formatTick } from "./axes.js";
import { FONT } from "./font.js";

/** Okabe and Ito's colour-blind-safe palette, with grey instead of yellow. */
export const COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888"];
export const DASHES = [[], [6, 2.5], [2, 2], [8, 2, 2, 2], [4, 4], [10, 3], [2, 4], [6, 2, 2, 2, 2, 2]];

export const PIXELS_PER_POINT = 96 / 72;
export const PIXELS_PER_MILLIMETRE = 96 / 25.4;
export const DEFAULT_FONT_POINTS = 7.5;

/** `size` is the smallest font size, in pixels. */
export function createVegaConfig(size: number): Config {
  const titleSize = Number((1.1 * size).toFixed(2));
  const textConfig = { labelFontSize: size, titleFontSize: titleSize, labelLimit: 0, titleLimit: 0 };
  return {
    font: `${FONT}, Verdana, sans-serif`,
    aria: false,
    background: "white",
    view: { stroke: "#555" },
    text: { fontSize: size },
    axis: {
      ...textConfig,
      titleFontWeight: "normal",
      gridColor: "#000",
      gridOpacity: 0.07,
      domain: false,
      tickColor: "#555",
      labelFlush: false,
      labelSeparation: 4,
    },
    legend: { ...textConfig, titleFontSize: size, titleFontWeight: "normal", symbolLimit: 0 },
    header: { labelFontSize: size, labelLimit: 0, labelPadding: 4 },
    title: {
      anchor: "start",
      fontSize: Number((1.2 * size).toFixed(2)),
      subtitleFontSize: size,
      subtitleColor: "#444",
      offset: 10,
    },
    // The spacing fits half a tick label from each of two adjacent panels.
    facet: { spacing: Math.round(2.2 * size) },
  };
}

/** Writes "= 1000000" as a power of ten. */
export function abbreviateLargeValues(text: string): string {
  return text.replace(/(?<== )[1-9]0{4,}(?!\w|\.\d)/g, (digits) => formatTick(Number(digits)));
}
