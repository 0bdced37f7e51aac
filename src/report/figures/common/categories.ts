import type { ReportRow } from "../../input.js";
import { getColumnHeading, getRowLabel, getValueLabel } from "../../labels.js";
import { sortByColumns } from "../../layout.js";
import { chooseLabelAngle } from "./axes.js";
import type { ChartOptions } from "./chart.js";
import { type FigureData, listUnique } from "./figure-data.js";
import type { SeriesStyle } from "./series-styles.js";
import type { Encoding } from "./vega-types.js";

/** The axis of a box or lollipop plot that lists the values of `categories`. It encodes the field `category`. */
export interface CategoryAxis {
  getLabel(row: ReportRow): string;
  /** If the colours differ from the categories, they are set side by side within each category. */
  encoding: Encoding;
  /** The number of positions on the axis. */
  slotCount: number;
  /** There is no legend if the axis names the colours. */
  legendOptions: Pick<ChartOptions, "series" | "legend">;
}

export function createCategoryAxis(data: FigureData, channel: "x" | "y", styles: SeriesStyle[]): CategoryAxis {
  const { categories = [], colour, overrides, figure } = data;
  const series = styles.map(({ label }) => label);
  const getLabel = (row: ReportRow): string =>
    categories.length === 1 ? getValueLabel(row, categories[0], overrides) : getRowLabel(row, categories, overrides);
  const labels = listUnique(sortByColumns(data.rows, categories).map(getLabel));
  const namesColours = colour.join() === categories.join();
  const position = {
    field: "category",
    type: "nominal",
    title: getColumnHeading(categories[0], overrides),
    scale: { type: "band", domain: labels, paddingInner: namesColours ? 0 : 0.2, paddingOuter: 0.4 },
    axis: channel === "x" ? { labelAngle: chooseLabelAngle(labels) } : {},
  } as const;
  const offset = { field: "series", type: "nominal", scale: { domain: series } } as const;
  return {
    getLabel,
    encoding: { [channel]: position, ...(!namesColours && { [`${channel}Offset`]: offset }) },
    slotCount: labels.length * (namesColours ? 1 : series.length),
    legendOptions: namesColours ? { legend: "none" } : { series, legend: figure.legend },
  };
}
