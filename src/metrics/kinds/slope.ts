import { mean } from "simple-statistics";
import { z } from "zod";
import type { AnalysisEstimate, AnalysisMetric, EvaluationContext, Metric, Statistic } from "../../model/metric.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import { type Axes, axes, selectionKeys } from "../../spec/schema/selection-keys.js";
import { applyDeltaMethod, takeLogarithm } from "../../statistics/delta-method.js";
import { InputError } from "../../util/errors.js";
import { createAnalysisMetric } from "../create.js";
import { chooseStatistic } from "../evaluate.js";
import { defineMetricKind } from "../kind.js";
import { catchInputError } from "../references.js";
import { groupAlongColumn, selectRows } from "../selection.js";
import { evaluateInSettings, getNumericColumns, omitColumn } from "../settings.js";
import { estimateValue } from "./value.js";

// The least-squares slope of a curve: metrics that differ only in n.

function hasSampleSize({ averaging }: Metric): boolean {
  return !averaging?.columns.includes("n");
}

/** The curves among `metrics`, each in order of n. An average over n is part of none. */
export function listCurves(metrics: readonly Metric[]): Metric[][] {
  return groupAlongColumn(metrics.filter(hasSampleSize), "n").map((curve) =>
    curve.sort((a, b) => a.subject.cell.n - b.subject.cell.n),
  );
}

function computeAbscissa(
  { columns, subject }: Metric,
  { against, x_scale: scale }: Axes,
  document?: SpecDocument,
): number {
  const value =
    against === undefined ? subject.cell.n : evaluateInSettings(against, getNumericColumns(columns), document);
  return scale === "linear" ? value : Math.log(value);
}

function describeAbscissa({ against = "n", x_scale: scale }: Axes): string {
  if (scale === "linear") return against;
  return against === "n" ? "log n" : `log(${against})`;
}

function estimateSlope(
  curve: readonly Metric[],
  statistic: Statistic,
  axes: Axes,
  context: EvaluationContext,
): AnalysisEstimate {
  const isLogarithmic = axes.y_scale === "log";
  const points = curve.map((metric) => estimateValue(metric, statistic, context));
  const estimates = points.map(({ estimate }) => estimate);
  const isDefined = !isLogarithmic || estimates.every(({ value }) => value > 0);
  const ys = isLogarithmic ? estimates.map(takeLogarithm) : estimates;

  const xs = curve.map((metric) => computeAbscissa(metric, axes));
  const centre = mean(xs);
  const sumOfSquares = xs.reduce((total, x) => total + (x - centre) * (x - centre), 0);
  const weights = xs.map((x) => (x - centre) / sumOfSquares);
  const slope = ys.reduce((total, { value }, i) => total + weights[i] * value, 0);
  return {
    estimate: applyDeltaMethod(isDefined ? slope : Number.NaN, ys, weights),
    note:
      points.find(({ note }) => note)?.note ?? (isDefined ? undefined : `the ${statistic} is not positive at every n`),
  };
}

export function createSlope(curve: readonly Metric[], requested?: Statistic, axes: Axes = {}): AnalysisMetric {
  const statistic = chooseStatistic(curve, requested);
  const [first, last] = [curve[0], curve[curve.length - 1]];
  const { against = "n", x_scale = "log", y_scale = first.info.signed ? "linear" : "log" } = axes;
  const scales = `${y_scale === "log" ? "log " : ""}${statistic} against ${describeAbscissa(axes)}`;
  return createAnalysisMetric(
    { against, x_scale, y_scale },
    {
      kind: "slope",
      columns: omitColumn(first.columns, "n"),
      measure: first.measure,
      statistic,
      inputs: curve,
      labels: { detail: `${scales}, n = ${first.subject.cell.n} to ${last.subject.cell.n}`, against, scales },
      evaluate: (context) => [estimateSlope(curve, statistic, { ...axes, y_scale }, context)],
    },
  );
}

export function validateSlopes(document: SpecDocument, path: Path, selected: readonly Metric[], axes: Axes = {}): void {
  const curves = listCurves(selected);
  if (curves.length === 0 || curves.flat().length < selected.filter(hasSampleSize).length)
    document.addError(path, "a slope needs two or more values of n");
  catchInputError(document, [...path, "against"], () => {
    for (const curve of curves) {
      const xs = curve.map((metric) => computeAbscissa(metric, axes, document));
      const invalid = curve.find((_, i) => !Number.isFinite(xs[i]));
      const constraint = axes.x_scale === "linear" ? "finite" : "positive and finite";
      if (invalid) throw new InputError(`${axes.against} is not ${constraint} at n = ${invalid.subject.cell.n}`);
      if (new Set(xs).size < 2) throw new InputError(`${axes.against} does not change with n`);
    }
  });
}

export const slopeKind = defineMetricKind({
  keys: {
    slopes: z
      .array(z.strictObject({ ...selectionKeys, ...axes }))
      .default([])
      .describe("slopes to report, besides that of every curve against log n"),
  },
  validate({ slopes }, validator) {
    for (const [i, slope] of slopes.entries()) {
      const selected = validator.selectMetrics(["slopes", i], slope);
      if (selected) validateSlopes(validator.document, ["slopes", i], selected, slope);
    }
  },
  createAnalyses({ slopes }, metrics, quoted) {
    const requested = [...slopes, ...quoted.slopes].flatMap(({ measure, where, statistic, ...slopeAxes }) =>
      listCurves(selectRows(metrics, measure, where)).map((curve) => createSlope(curve, statistic, slopeAxes)),
    );
    const defaultCurves = listCurves(metrics.filter(({ info }) => !info.isRank));
    return [...requested, ...defaultCurves.map((curve) => ({ ...createSlope(curve), isDefault: true }))];
  },
});
