import { formatValue, getRowLabel } from "../labels.js";
import { type Chart, createChart, hasAxisLimits } from "./common/chart.js";
import {
  createChartOptions,
  createCurveStyles,
  createCurves,
  createXAxis,
  createYAxis,
  type FigureData,
  getXPosition,
  listUnique,
} from "./common/figure-data.js";
import { createCurveLayout, defineReplicationPlot, type FigureKind } from "./common/figure-kind.js";
import { createSeriesEncodings } from "./common/series-styles.js";

function createPathsChart(data: FigureData): Chart {
  const { figure } = data;
  const { curves, panelLabels } = createCurves(data);
  const steps = curves.flatMap(({ panel, series, points }, curve) =>
    points.flatMap(({ row }) =>
      Array.from(row.getReplications?.().values ?? [])
        .slice(0, figure.paths)
        .map((value, j) => ({ panel, series, curve, row, value, replication: j + 1 }))
        .filter(({ value }) => !Number.isNaN(value)),
    ),
  );
  const x = createXAxis(data);
  const y = createYAxis(
    data,
    steps.map(({ value }) => value),
    [],
  );
  const values = steps.map(({ row, value, ...step }) => ({
    ...step,
    x: getXPosition(data, row, x),
    y: y.getPosition(value),
    tip: `${getRowLabel(row, [...data.colour, data.x], data.overrides)}\n${formatValue(value)}\nreplication ${step.replication}`,
  }));
  const styles = createCurveStyles(curves).map((style) => ({ ...style, marker: undefined }));
  const { stroke, strokeDash } = createSeriesEncodings(styles);
  const pathCount = listUnique(steps.map(({ replication }) => replication)).length;
  const options = createChartOptions(data, `Each line is one of the first ${pathCount} replications.`, panelLabels);
  const detail = [{ field: "curve" }, { field: "replication" }];
  return createChart({ ...options, series: styles.map(({ label }) => label) }, values, [
    {
      mark: { type: "line", strokeWidth: 0.9, opacity: 0.75, clip: hasAxisLimits(figure) },
      encoding: { x: x.encoding, y: y.encoding, stroke, strokeDash, detail },
    },
  ]);
}

export const createPathsFigures: FigureKind = defineReplicationPlot({
  createLayout: (figure, rows, columns) => createCurveLayout({ ...figure, colour: figure.colour ?? [] }, rows, columns),
  createChart: createPathsChart,
});
