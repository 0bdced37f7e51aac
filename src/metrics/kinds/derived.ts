import { z } from "zod";
import { parseFormula } from "../../formula/formula.js";
import { compileFormula } from "../../formula/runtime.js";
import { type Estimator, OUTPUT_ROLES } from "../../model/estimator.js";
import type { Metric, MetricOutcomes, MetricValues } from "../../model/metric.js";
import type { Outcomes } from "../../model/replication-table.js";
import type { ParameterValues } from "../../model/settings.js";
import type { SpecDocument } from "../../spec/document.js";
import type { Interval } from "../../statistics/bounded.js";
import { applyDeltaMethod } from "../../statistics/delta-method.js";
import { type Estimate, estimateMean } from "../../statistics/estimate.js";
import { InputError } from "../../util/errors.js";
import { createMetric } from "../create.js";
import { groupEstimatorMetrics } from "../estimators/outputs.js";
import { createAggregateOutcomes, estimateStatistic, evaluateMetric, mergeFailures } from "../evaluate.js";
import { defineMetricKind } from "../kind.js";
import { catchInputError } from "../references.js";
import { getNumericSetting, haveCompatibleColumns } from "../settings.js";
import { applyTruthShifts, propagateTruthShifts } from "../truth-shifts.js";
import { restrictToCompleteCases } from "./complete-cases.js";
import { type FormulaSign, inferFormulaSign } from "./formula-sign.js";
import { createOutputMetric } from "./output.js";

// `derived`: measures that are formulas in other measures and in settings.

const derivedSchema = z.strictObject({
  formula: z.string(),
  label: z.string().optional().describe("the axis title in figures"),
  bounds: z
    .tuple([z.number(), z.number()])
    .refine(([minimum, maximum]) => minimum < maximum)
    .optional()
    .describe("the least and the greatest value that it can take"),
});
type DerivedSpec = z.output<typeof derivedSchema>;

/** The step of a numerical derivative, in standard errors. */
const DERIVATIVE_STEP = 1e-3;

/** Takes one value of each input. */
type InputFormula = (values: ArrayLike<number>) => number;

/** The value of a truth function, which a formula may combine with performance measures or with outputs. */
function isConstantTruth({ kind, measure, subject }: Metric): boolean {
  return kind === "output" && measure === "truth" && subject.estimator?.truthSource?.isPerReplication === false;
}

/** The replications of a constant add no error. */
function estimateConstant(input: MetricValues): Estimate {
  const { value, se, used, roundingError, getInfluence } = estimateMean(input.values);
  const getInterval = (): Interval => [value, value];
  const exact: Estimate = { value, se, used, roundingError, getInfluence, getInterval, distributionFree: false };
  return applyTruthShifts(exact, input, "mean");
}

/** Applies a formula to the estimates of performance measures, with the delta method's standard error. */
function applyToEstimates(formula: InputFormula, metrics: readonly Metric[], inputs: MetricValues[]): MetricOutcomes {
  const estimates = inputs.map((input, k) =>
    isConstantTruth(metrics[k]) ? estimateConstant(input) : estimateStatistic(input, "mean"),
  );
  const point = estimates.map(({ value }) => value);
  const gradient = estimates.map(({ value, se }, k) => {
    const step = DERIVATIVE_STEP * (se || 1);
    return (formula(point.with(k, value + step)) - formula(point.with(k, value - step))) / (2 * step);
  });
  const value = formula(point);
  return createAggregateOutcomes(
    applyDeltaMethod(Number.isFinite(value) ? value : Number.NaN, estimates, gradient),
    inputs,
  );
}

/** A replication fails if an input failed in it, or if the formula gives no number within `bounds`. */
function applyToReplications(
  formula: InputFormula,
  inputs: MetricValues[],
  name: string,
  bounds?: Interval,
): MetricOutcomes {
  const count = Math.min(...inputs.map((input) => input.values.length));
  const values = new Float64Array(count).fill(Number.NaN);
  const failures: Outcomes["failures"] = [];
  const [minimum, maximum] = bounds ?? [-Number.MAX_VALUE, Number.MAX_VALUE];
  const point = new Float64Array(inputs.length);
  for (let i = 0; i < count; i++) {
    for (let k = 0; k < point.length; k++) point[k] = inputs[k].values[i];
    if (point.includes(Number.NaN)) continue;
    const value = formula(point);
    if (minimum <= value && value <= maximum) values[i] = value;
    else {
      const result = Number.isFinite(value) ? "a value outside its bounds" : value;
      failures.push([i + 1, { kind: "not-finite", cause: `the formula of ${name} gives ${result}` }]);
    }
  }
  return {
    values,
    truthShifts: propagateTruthShifts(inputs, count, formula),
    failures: mergeFailures([...inputs, { failures }]),
    stopped: inputs.some(({ stopped }) => stopped),
  };
}

interface Combination {
  inputs: Metric[];
  columns: ParameterValues;
}

/** Each way to take one metric of each measure from a cell, such that they agree on the settings that they share. */
function listCombinations(cellMetrics: readonly Metric[], measures: readonly string[]): Combination[] {
  return measures.reduce<Combination[]>(
    (partial, measure) =>
      partial.flatMap(({ inputs, columns }) =>
        cellMetrics
          .filter((metric) => metric.measure === measure && haveCompatibleColumns(columns, metric.columns))
          .map((metric) => ({ inputs: [...inputs, metric], columns: { ...columns, ...metric.columns } })),
      ),
    [{ inputs: [], columns: {} }],
  );
}

/** A formula can read an estimator's standard outputs even if `measures` does not list them. */
function createUnlistedOutputs(metrics: readonly Metric[], derivedNames: readonly string[]): Metric[] {
  return groupEstimatorMetrics(metrics).flatMap((siblings) => {
    const template = siblings.find(({ kind }) => kind !== "rate") ?? siblings[0];
    const { schema } = template.subject.estimator as Estimator;
    // A setting named p or df keeps its name.
    const isTaken = (output: string): boolean =>
      output in template.columns ||
      (output === "truth" && (schema.hasTruthFormula || derivedNames.includes(output))) ||
      siblings.some(({ measure }) => measure === output);
    return OUTPUT_ROLES.filter((output) => !isTaken(output)).map((measure) =>
      restrictToCompleteCases(createOutputMetric({ ...template, measure }), template.completeCases),
    );
  });
}

function indexNames(names: readonly string[]): Record<string, number> {
  return Object.fromEntries(names.map((name, i) => [name, i]));
}

function getValueRange({ info: { signed, signUnknown, proportion, bounds } }: Metric): Interval {
  return bounds ?? [signed || signUnknown ? -Infinity : 0, proportion ? 1 : Infinity];
}

function isReadAsEstimate({ info }: Metric): boolean {
  return Boolean(info.aggregate || info.isPerformanceMeasure);
}

/** A setting's value in the first input that has it. */
function findConstant(inputs: readonly Metric[], name: string): number {
  const input = inputs.find(({ columns }) => name in columns);
  if (input) return getNumericSetting(input, name);
  return name === "truth" ? (inputs[0].subject.truth ?? Number.NaN) : Number.NaN;
}

/** The measures and the settings that a formula reads. */
function listVariables(
  document: SpecDocument,
  name: string,
  formula: string,
  metrics: readonly Metric[],
): { measures: string[]; settings: string[] } {
  const allMeasures = new Set(metrics.map(({ measure }) => measure));
  if (allMeasures.has(name)) throw new InputError(`the study already has a measure named ${name}`);
  const allSettings = new Set(metrics.flatMap(({ columns }) => Object.keys(columns)));
  if (metrics.some(({ subject }) => subject.truth !== undefined)) allSettings.add("truth");
  const { uses } = parseFormula(formula, indexNames([...allSettings, ...allMeasures]));
  document.markNamesUsed(uses);
  const measures = [...uses].filter((used) => allMeasures.has(used));
  if (measures.length === 0) throw new InputError(`${name} reads no measure`);
  return { measures, settings: [...uses].filter((used) => allSettings.has(used) && !allMeasures.has(used)) };
}

function createDerivedMetrics(
  document: SpecDocument,
  name: string,
  spec: DerivedSpec,
  metrics: readonly Metric[],
): Metric[] {
  const { measures, settings } = listVariables(document, name, spec.formula, metrics);
  const compiled = compileFormula(parseFormula(spec.formula, indexNames([...measures, ...settings])).code);

  const signs = new Map<string, FormulaSign>();
  const inferSign = (inputs: Metric[], constants: number[], formula: InputFormula): FormulaSign => {
    const ranges = inputs.map(getValueRange);
    const sign = signs.getOrInsertComputed(`${ranges} ${constants}`, () =>
      inferFormulaSign(
        spec.formula,
        new Map(measures.map((measure, i) => [measure, ranges[i]])),
        new Map(settings.map((setting, i) => [setting, constants[i]])),
        formula,
      ),
    );
    // A negative result may come from a value that an input of unknown sign never takes.
    const isUnknown = sign === "unknown" || (sign === "signed" && inputs.some(({ info }) => info.signUnknown));
    if (!isUnknown) return sign;
    return spec.bounds && spec.bounds[0] >= 0 ? "nonnegative" : "unknown";
  };

  const cells = [...Map.groupBy(metrics, ({ subject }) => subject.estimator ?? subject.cell).values()];
  const instances = cells
    .flatMap((cellMetrics) => listCombinations(cellMetrics, measures))
    .flatMap(({ inputs, columns }) => {
      const constants = settings.map((setting) => findConstant(inputs, setting));
      if (constants.some(Number.isNaN)) return [];
      const aggregate = inputs.some(isReadAsEstimate);
      if (aggregate && !inputs.every((input) => isReadAsEstimate(input) || isConstantTruth(input)))
        throw new InputError(`${name} cannot mix performance measures with the values of single replications`);
      const variables = Float64Array.from([...inputs.map(() => 0), ...constants]);
      const formula: InputFormula = (values) => {
        variables.set(values);
        return compiled(variables);
      };
      return { inputs, columns, aggregate, formula, sign: inferSign(inputs, constants, formula) };
    });
  if (instances.length === 0)
    throw new InputError(
      `no cell has ${[...measures, ...settings.map((setting) => `a numeric ${setting}`)].join(" and ")}`,
    );

  // A measure has one scale for all settings.
  const signed = instances.some(({ sign }) => sign === "signed");
  const signUnknown = !signed && instances.some(({ sign }) => sign === "unknown");
  const { label = name, formula: description, bounds } = spec;
  return instances.map(({ inputs, columns, aggregate, formula }) => {
    const heavyTailed = inputs.some(({ info }) => info.heavyTailed);
    return createMetric({
      kind: "derived",
      columns,
      measure: name,
      info: { label, description, aggregate, bounds, signed, signUnknown, heavyTailed },
      inputs,
      evaluate(context, selection) {
        const inputValues = inputs.map((input) => evaluateMetric(input, context, selection));
        return aggregate
          ? applyToEstimates(formula, inputs, inputValues)
          : applyToReplications(formula, inputValues, name, bounds);
      },
    });
  });
}

export const derivedKind = defineMetricKind({
  keys: {
    derived: z
      .record(z.string().regex(/^[A-Za-z]\w*$/), z.union([z.string(), derivedSchema]))
      .default({})
      .describe("measures that are formulas in a replication's measures and settings"),
  },
  /** Each formula may read the measures that precede it. */
  createMetrics({ derived }, { document, metrics }) {
    if (Object.keys(derived).length === 0) return [];
    const unlisted = createUnlistedOutputs(metrics, Object.keys(derived));
    let created: Metric[] = [];
    for (const [name, given] of Object.entries(derived)) {
      const spec = typeof given === "string" ? { formula: given } : given;
      const readable = metrics.concat(created, unlisted);
      created = created.concat(
        catchInputError(document, ["derived", name], () => createDerivedMetrics(document, name, spec, readable)) ?? [],
      );
    }
    return created;
  },
});
