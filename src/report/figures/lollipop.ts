import { max, min } from "simple-statistics";
import { createLinearAxis } from "./common/axes.js";
import { createCategoryAxis } from "./common/categories.js";
import { type Chart, createChart, filterByRole, getFontSize } from "./common/chart.js";
import {
  createChartOptions,
  createCurveStyles,
  createCurves,
  describeStatistic,
  type FigureData,
  formatTooltip,
  getMeasureTitle,
  type Point,
} from "./common/figure-data.js";
import { createCategoryLayout, defineMeasurePlot, type FigureKind } from "./common/figure-kind.js";
import { CIRCLE, createSeriesEncodings } from "./common/series-styles.js";
import type { PositionEncoding } from "./common/vega-types.js";

const MAX_COLUMNS = 4;

/** Returns the measure's target, such as the nominal coverage, or 0 if it has none. */
function getStemOrigin({ row }: Point): number {
  return row.referenceLines[0]?.value ?? 0;
}

/** Draws a stem from the target to each method's estimate, with the confidence interval in parentheses. */
function createLollipopChart(data: FigureData): Chart {
  const { figure } = data;
  const { curves, panelLabels } = createCurves(data);
  const stems = curves.flatMap(({ panel, series, points }) => points.map((point) => ({ panel, series, point })));
  const styles = createCurveStyles(curves).map((style) => ({ ...style, width: 0, marker: CIRCLE }));
  const categories = createCategoryAxis(data, "y", styles);
  const replaceNaN = (value: number): number | null => (Number.isNaN(value) ? null : value);
  const estimates = stems.map(({ panel, series, point }) => ({
    role: "estimate",
    panel,
    series,
    category: categories.getLabel(point.row),
    x: replaceNaN(point.value),
    root: getStemOrigin(point),
    lower: replaceNaN(point.lower),
    upper: replaceNaN(point.upper),
    tip: formatTooltip(data, point),
  }));

  // Each measure has its own x scale. Invisible marks at the ends of its range give all its panels the same one.
  const stemsByMeasure = [...Map.groupBy(stems, ({ point }) => point.row.measure).values()];
  const listCoveredValues = (measureStems: typeof stems): number[] =>
    measureStems
      .flatMap(({ point }) => [point.value, point.lower, point.upper, getStemOrigin(point)])
      .filter(Number.isFinite);
  const rangeEnds = stemsByMeasure.flatMap((measureStems) => {
    const coveredValues = listCoveredValues(measureStems);
    const panels = [...new Set(measureStems.map(({ panel }) => panel))];
    return panels.flatMap((panel) => [min(coveredValues), max(coveredValues)].map((x) => ({ role: "end", panel, x })));
  });
  const freeX = stemsByMeasure.length > 1 && !figure.x_limits;
  const request = {
    field: "x",
    title: getMeasureTitle(data),
    values: listCoveredValues(stems),
    limits: figure.x_limits,
  };
  const { encoding } = createLinearAxis(request);
  const x: PositionEncoding = freeX ? { ...encoding, scale: { zero: false, nice: false, padding: 12 } } : encoding;

  const { fill, stroke } = createSeriesEncodings(styles);
  const clip = !!figure.x_limits;
  const createParenthesisLayer = (field: string, text: string): Chart["layers"][number] => ({
    ...filterByRole("estimate"),
    mark: { type: "text", text, fontSize: 1.2 * getFontSize(figure), clip },
    encoding: { x: { ...x, field }, ...categories.encoding },
  });
  const note = describeStatistic(stems.map(({ point }) => point));
  const options = createChartOptions(
    data,
    `${note}. Parentheses mark 95% Monte Carlo confidence intervals.`,
    panelLabels,
  );
  const panelsPerMeasure = panelLabels.length / stemsByMeasure.length;
  const defaultSize = {
    width: panelLabels.length > 1 ? 190 : 320,
    height: Math.ceil(1.9 * getFontSize(figure) * categories.slotCount),
    columns:
      Number.isInteger(panelsPerMeasure) && panelsPerMeasure <= MAX_COLUMNS && stemsByMeasure.length > 1
        ? panelsPerMeasure
        : undefined,
  };
  return createChart(
    { ...options, ...categories.legendOptions, defaultSize, freeX },
    [...estimates, ...rangeEnds],
    [
      { ...filterByRole("end"), mark: { type: "rule", opacity: 0 }, encoding: { x } },
      {
        ...filterByRole("estimate"),
        mark: { type: "rule", color: "#555", clip },
        encoding: { x: { ...x, field: "root" } },
      },
      {
        ...filterByRole("estimate"),
        mark: { type: "rule", color: "#555", clip },
        encoding: { x, x2: { field: "root" }, ...categories.encoding },
      },
      createParenthesisLayer("lower", "("),
      createParenthesisLayer("upper", ")"),
      {
        ...filterByRole("estimate"),
        mark: { type: "circle", opacity: 1, size: 28, clip },
        encoding: { x, ...categories.encoding, fill, stroke },
      },
    ],
  );
}

export const createLollipopFigures: FigureKind = defineMeasurePlot({
  createLayout: (figure, rows, columns) => createCategoryLayout(figure, rows, columns, figure.y),
  createChart: createLollipopChart,
});
