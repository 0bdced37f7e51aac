import type { z } from "zod";
import type { Truth } from "../data/types.js";
import type { Method } from "../methods/method.js";
import type { Estimator } from "../model/estimator.js";
import type { AnalysisMetric, Metric, RowIdentity, Subject } from "../model/metric.js";
import type { Settings } from "../model/settings.js";
import type { Path, SpecDocument } from "../spec/document.js";
import type { Axes, Where } from "../spec/schema/selection-keys.js";
import type { SummaryArguments, SummaryReply } from "../user-code/summaries/protocol.js";
import type { UserFunction } from "../user-code/user-code.js";
import type { MetricSelector, ReferenceValidator } from "./references.js";

// The interface between the planner and the kinds of metric.

/** A function under `summaries`. */
export interface SummaryFunction {
  callee: UserFunction;
  /** Calls it once for each of `samples`, which lists 0-based rows of the arguments. */
  call(given: SummaryArguments, samples: readonly Int32Array[]): SummaryReply;
}

/** A name under `measures`, for one cell, estimand and choice of `successes`. */
export interface MeasureRequest extends RowIdentity {
  subject: Subject;
  replications: number;
  /** Set if the name is one of the method's own measures. */
  methodMeasure?: { definition: Method["measures"][string]; truth: Truth; getSettings(): Settings };
  /** Set if the name is one of the spec's `summaries`. */
  summary?: SummaryFunction;
  nullValue: number;
  /** The `nullValue` of the null condition, if the measure needs one. */
  referenceNullValue?: number;
  /** The fits of the reference method or of the null condition, if the measure needs them. */
  reference?: Estimator;
}

/** An entry under `methods`, with the metrics that it lists by name. */
export interface EntryMetrics {
  path: Path;
  metrics: readonly Metric[];
  /** The value of one of the entry's keys. Undefined if it is absent or invalid. */
  parseKey<Schema extends z.ZodType>(key: string, schema: Schema): z.output<Schema> | undefined;
}

export interface PlanningContext {
  /** Receives the errors. */
  document: SpecDocument;
  /** The metrics that have been created so far. */
  metrics: readonly Metric[];
  entries: readonly EntryMetrics[];
}

/** What figures, tables and numbers show beyond summary.csv. */
export interface Quotations {
  slopes: (MetricSelector & Axes)[];
  contrasts: (MetricSelector & { of: Where; minus: Where })[];
  quantiles: MetricSelector<string[]>[];
  importances: (MetricSelector<string[]> & { factors?: string[] })[];
}

/** The parsed values of a kind's keys. */
type KindConfig<Keys extends z.ZodRawShape> = Pick<
  z.output<z.ZodObject<Keys>>,
  keyof Keys & keyof z.output<z.ZodObject<Keys>>
>;

/** A kind implements only the steps that it needs. The planner runs each step for all kinds, in the registry's order. */
export interface MetricKind<Keys extends z.ZodRawShape = z.ZodRawShape> {
  /** The schemas of the kind's top-level keys in a spec. Each needs a default, or must be optional. */
  keys: Keys;
  /** Returns undefined if the requested name is not a measure of this kind. */
  createListedMetric?(request: MeasureRequest): Metric | undefined;
  /** Returns more rows of summary.csv, computed from the existing ones. */
  createMetrics?(config: KindConfig<Keys>, context: PlanningContext): Metric[];
  /** Adds an error for each reference in `config` to something that the study does not have. */
  validate?(config: KindConfig<Keys>, validator: ReferenceValidator): void;
  /** Returns lines of analysis.csv. It is called only if the spec has no errors. */
  createAnalyses?(config: KindConfig<Keys>, metrics: readonly Metric[], quoted: Quotations): AnalysisMetric[];
}

export function defineMetricKind<Keys extends z.ZodRawShape>(kind: MetricKind<Keys>): MetricKind<Keys> {
  return kind;
}
