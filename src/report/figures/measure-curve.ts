import { getColumnValue, matchesWhere, selectRows } from "../../metrics/selection.js";
import { haveCompatibleColumns } from "../../metrics/settings.js";
import { getFigureMeasures, getXMeasure } from "../../spec/figure-options.js";
import type { FigureSpec } from "../../spec/schema/report-keys.js";
import { formatTooltipEstimate } from "../format.js";
import { getDefaultStatistic, type ReportInput, type ReportRow } from "../input.js";
import { getColumnHeading, getRowLabel, getValueLabel } from "../labels.js";
import { assignColumns, chooseMainColumn } from "../layout.js";
import { createReferenceAnnotation, findEmptiestCorner, getAxisFraction } from "./common/annotations.js";
import { type Axis, createFreeAxis, createNumericAxis } from "./common/axes.js";
import { type Chart, createChart, filterByRole, hasAxisLimits } from "./common/chart.js";
import {
  type Curve,
  createChartOptions,
  createCurveStyles,
  createCurves,
  createPoint,
  describeStatistic,
  type FigureData,
  getMeasureTitle,
  listShownColumns,
  listUnique,
  type Point,
} from "./common/figure-data.js";
import { defineMeasurePlot, type FigureKind, type FigureLayout } from "./common/figure-kind.js";
import { createLevelAnnotation } from "./common/samples.js";
import { createSeriesEncodings, LINE_WIDTH } from "./common/series-styles.js";
import type { ChartLayer } from "./common/vega-types.js";

// A `lines` figure of one measure against another. Each curve follows the column `along`, which FigureData holds as `x`.

/** A curve with more points has small markers and faint confidence intervals. */
const MAX_MARKED_POINTS = 15;
/** Positive values, not all in [0, 1], get a log axis if they span this ratio. */
const MIN_LOG_RATIO = 20;

/** A row of the measure on the y axis. */
interface PairedRow extends ReportRow {
  /** The row of the measure on the x axis. */
  partner: ReportRow;
}

interface PairedPoint {
  x: Point;
  y: Point;
}

/** Pairs the rows of the same fit. A setting that only the x measure has becomes a column of the pair. */
function pairMeasureRows(spec: FigureSpec, { rows }: ReportInput): PairedRow[] {
  const partnersByCell = Map.groupBy(selectRows(rows, getXMeasure(spec) as string), ({ cell }) => cell.id);
  return selectRows(rows, getFigureMeasures(spec) as string[]).flatMap((row) =>
    (partnersByCell.get(row.cell.id) ?? [])
      .filter(({ columns }) => haveCompatibleColumns(row.columns, columns))
      .map((partner) => ({ ...row, columns: { ...partner.columns, ...row.columns }, partner }))
      .filter((pair) => matchesWhere(pair, spec.where)),
  );
}

/** A row that lacks the column `along`, such as a method without tuning, is a single point. */
function createPairedLayout(figure: FigureSpec, rows: ReportRow[], columns: string[]): FigureLayout {
  const plainRows = rows.filter(({ isBest, isAverage }) => !isBest && !isAverage);
  const along = figure.along ?? chooseMainColumn(plainRows.length > 0 ? plainRows : rows, columns);
  const axes = along === "method" && !figure.along ? [] : [along];
  return { rows, x: axes[0] ?? "", loops: [], ...assignColumns(rows, columns, axes, figure) };
}

/** Returns the points of a curve in the order of `along`, with one statistic for each measure. */
function listPairedPoints({ figure, x: along }: FigureData, { points }: Curve): PairedPoint[] {
  const rows = points.map(({ row }) => row as PairedRow);
  const getPosition = (row: ReportRow): number => Number(getColumnValue(row, along));
  const numbered = rows.filter((row) => !Number.isNaN(getPosition(row)));
  const orderedRows = [
    ...numbered.sort((a, b) => getPosition(a) - getPosition(b)),
    ...rows.filter((row) => !numbered.includes(row)),
  ];
  const [xStatistic, yStatistic] = [rows.map(({ partner }) => partner), rows].map((measureRows) =>
    getDefaultStatistic(measureRows, figure.statistic),
  );
  return orderedRows
    .map((row) => ({ x: createPoint(row.partner, xStatistic), y: createPoint(row, yStatistic) }))
    .filter(({ x, y }) => !Number.isNaN(x.value + y.value));
}

/** Values in [0, 1] may be proportions, so by default they get a linear axis. */
function createMeasureAxis(data: FigureData, field: "x" | "y", rows: ReportRow[], points: Point[]): Axis {
  const { figure } = data;
  const levels = rows.flatMap(({ referenceLines }) => referenceLines.map(({ value }) => value));
  const values = [...points.map(({ value }) => value), ...levels];
  const request = {
    field,
    title: getMeasureTitle({ ...data, rows }),
    values,
    intervalEnds: points.flatMap(({ lower, upper }) => [lower, upper]),
    bounds: rows[0].proportion ? ([0, 1] as const) : rows[0].bounds,
    limits: figure[`${field}_limits`],
  };
  const prefersLog = (low: number, high: number): boolean =>
    high > 1 && high >= MIN_LOG_RATIO * low && !values.includes(0) && !rows.some(({ signed }) => signed);
  const axis = createNumericAxis(request, figure[`${field}_scale`], prefersLog);
  return field === "y" && figure.free_y && !figure.y_limits ? createFreeAxis(axis) : axis;
}

function formatPairTooltip(data: FigureData, pair: PairedPoint): string {
  const describePoint = ({ row, value, lower, upper }: Point): string =>
    `${getValueLabel(row, "measure", data.overrides)}: ${formatTooltipEstimate(value, lower, upper)}`;
  const settings = getRowLabel(pair.y.row, listShownColumns(data), data.overrides);
  return [settings, describePoint(pair.x), describePoint(pair.y)].filter(Boolean).join("\n");
}

/** True if `along` has the value "best" or "average" in the row, which is then not a point of the curve. */
function isOffCurve({ x: along }: FigureData, { isBest, isAverage, columns }: ReportRow): boolean {
  return (isBest && columns[along] === "best") || (isAverage && columns[along] === "average");
}

/** Describes the range of `along`, and the markers that the figure has. */
function describeCurves(data: FigureData, curves: PairedPoint[][]): string {
  const { x: along, overrides } = data;
  const joined = curves
    .map((pairs) => pairs.filter(({ y }) => !isOffCurve(data, y.row)))
    .filter(({ length }) => length > 1);
  const listEnds = (index: number): string[] =>
    listUnique(joined.map((pairs) => getValueLabel((pairs.at(index) as PairedPoint).y.row, along, overrides)));
  const [starts, ends] = [listEnds(0), listEnds(-1)];
  const name = getColumnHeading(along, overrides);
  const range = starts.length === 1 && ends.length === 1 ? `${starts[0]} to ${ends[0]}` : "its first value to its last";
  const offCurve = listUnique(curves.flat().flatMap(({ y }) => (isOffCurve(data, y.row) ? y.row.columns[along] : [])));
  const sentences = [
    joined.length > 0 && `Along a curve ${name} runs from ${range}, which has the filled marker.`,
    offCurve.length > 0 && `A large marker is the ${offCurve.join(" or the ")} ${name}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function createMeasureCurveChart(data: FigureData): Chart {
  const { figure } = data;
  const { curves, panelLabels } = createCurves(data);
  const pairedCurves = curves.map((curve) => listPairedPoints(data, curve));
  const pairs = pairedCurves.flat();
  const partners = data.rows.map((row) => (row as PairedRow).partner);
  const [xPoints, yPoints] = [pairs.map((pair) => pair.x), pairs.map((pair) => pair.y)];
  const x = createMeasureAxis(data, "x", partners, xPoints);
  const y = createMeasureAxis(data, "y", data.rows, yPoints);

  const isDense = pairedCurves.some(({ length }) => length > MAX_MARKED_POINTS);
  const getPosition = (axis: Axis, value: number): number | null =>
    Number.isNaN(value) ? null : axis.getPosition(value);
  const estimates = curves.flatMap(({ panel, series }, curve) => {
    const joinedPairs = pairedCurves[curve].filter((pair) => !isOffCurve(data, pair.y.row));
    return pairedCurves[curve].map((pair) => {
      const isJoined = joinedPairs.includes(pair);
      const isLast = joinedPairs.length > 1 && pair === joinedPairs.at(-1);
      const joinedSize = isDense && !isLast && joinedPairs.length > 1 ? 5 : 29;
      return {
        role: "estimate",
        panel,
        series,
        curve,
        isJoined,
        isLast,
        size: isJoined ? joinedSize : 110,
        x: x.getPosition(pair.x.value),
        y: y.getPosition(pair.y.value),
        left: getPosition(x, pair.x.lower),
        right: getPosition(x, pair.x.upper),
        lower: getPosition(y, pair.y.lower),
        upper: getPosition(y, pair.y.upper),
        tip: formatPairTooltip(data, pair),
      };
    });
  });

  const styles = createCurveStyles(curves);
  const { stroke, fill, shape, strokeDash } = createSeriesEncodings(styles);
  const clip = hasAxisLimits(figure);
  const position = { x: x.encoding, y: y.encoding, stroke };
  const intervalMark = { type: "rule", strokeWidth: 0.8, opacity: isDense ? 0.4 : 0.8, clip } as const;
  const markerMark = { type: "point", opacity: 1, strokeWidth: 1.1, size: { expr: "datum.size" }, clip } as const;
  const filterByFlag = (field: string): Pick<ChartLayer, "transform"> => ({
    transform: [{ filter: { field, equal: true } }],
  });
  const layers: (ChartLayer | false)[] = [
    // The legend takes its opacity from the first layer.
    { ...filterByRole("estimate"), mark: markerMark, encoding: { ...position, shape } },
    {
      ...filterByRole("estimate"),
      mark: intervalMark,
      encoding: { ...position, x: { ...x.encoding, field: "left" }, x2: { field: "right" } },
    },
    {
      ...filterByRole("estimate"),
      mark: intervalMark,
      encoding: { ...position, y: { ...y.encoding, field: "lower" }, y2: { field: "upper" } },
    },
    figure.join !== false && {
      ...filterByFlag("isJoined"),
      mark: { type: "line", strokeWidth: LINE_WIDTH, order: false, clip },
      encoding: { ...position, strokeDash, detail: { field: "curve" } },
    },
    { ...filterByFlag("isLast"), mark: markerMark, encoding: { ...position, shape, fill } },
  ];

  const xLevels = curves.flatMap(({ panel, points }) =>
    points.map(({ row }) => ({ panel, levels: (row as PairedRow).partner.referenceLines })),
  );
  const annotations = [
    createReferenceAnnotation(data, curves, y),
    createLevelAnnotation(data, xLevels, { field: "x", encoding: x.encoding, ranges: panelLabels.map(() => x.range) }),
  ];
  const statistics = listUnique(
    [xPoints, yPoints].map((points) => (points.length > 0 ? describeStatistic(points) : "No values")),
  );
  const statisticText = statistics.length > 1 ? `x: ${statistics[0]}; y: ${statistics[1]}` : statistics[0];
  const caption = `${statisticText}, with 95% Monte Carlo confidence intervals. ${describeCurves(data, pairedCurves)}`;
  const firstPanel = estimates.filter(({ panel }) => panel === 0);
  const options = {
    ...createChartOptions(data, caption.trim(), panelLabels),
    series: styles.map(({ label }) => label),
    corner: findEmptiestCorner(firstPanel.map((item) => [getAxisFraction(x, item.x), getAxisFraction(y, item.y)])),
  };
  return createChart(
    options,
    [...estimates, ...annotations.flatMap(({ values }) => values)],
    [...layers.filter((layer) => layer !== false), ...annotations.flatMap((item) => item.layers)],
  );
}

const createPairedFigures = defineMeasurePlot({
  createLayout: createPairedLayout,
  createChart: createMeasureCurveChart,
});

export const createMeasureCurveFigures: FigureKind = (request, input, warn) => {
  const { spec } = request;
  const name = spec.name ?? [...(getFigureMeasures(spec) as string[]), "against", getXMeasure(spec)].join("-");
  return createPairedFigures(
    { ...request, spec: { ...spec, name } },
    { ...input, rows: pairMeasureRows(spec, input) },
    warn,
  );
};
