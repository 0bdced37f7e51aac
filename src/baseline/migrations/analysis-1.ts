import { createEvaluationContext } from "../../metrics/evaluate.js";
import { createSlope, listCurves } from "../../metrics/kinds/slope.js";
import type { Metric } from "../../model/metric.js";
import type { Plan, PlanContext } from "../../model/plan.js";
import type { ReplicationCounts, StoppingState } from "../../model/replication-counts.js";
import { createAnalysisGraph } from "../../plan/create-plan.js";
import type { Study } from "../../plan/study.js";
import { toCanonicalJson } from "../../util/canonical.js";
import { isRecord } from "../../util/is-record.js";
import type { Baseline } from "../baseline.js";
import { type EntryIdentity, getEntryKey, identifyMetric } from "../entry.js";

// Revision 1 of the analysis, in 0.1.0 and 0.2.0, could stop a cell earlier, and could give a derived measure's slopes
// another scale. Its baselines are compared at the replication counts and on the scales that they recorded.

/** Every value of a `replications` key in a spec. */
function listReplicationSettings(spec: unknown): unknown[] {
  if (Array.isArray(spec)) return spec.flatMap(listReplicationSettings);
  if (!isRecord(spec)) return [];
  return Object.entries(spec).flatMap(([key, value]) =>
    key === "replications" ? [value] : listReplicationSettings(value),
  );
}

function restoreStoppingCounts(study: Study, counts: ReplicationCounts, baseline: Baseline): ReplicationCounts {
  const [recordedRules, rules] = [baseline.provenance.spec, study.spec].map(listReplicationSettings);
  if (toCanonicalJson(recordedRules) !== toCanonicalJson(rules)) return counts;
  const recordedCounts = new Map(
    baseline.getEntries("values", []).map((entry) => [getEntryKey(entry), entry.replications ?? entry.used]),
  );
  return new Map(
    study.stoppingGroups.flatMap(({ cells, metrics }) => {
      const state = counts.get(cells[0].id) as StoppingState;
      const count = Math.min(state.count, recordedCounts.get(getEntryKey(identifyMetric(metrics[0]))) ?? Infinity);
      return cells.map(({ id }) => [id, { ...state, count }]);
    }),
  );
}

function invertSign(metric: Metric): Metric {
  return { ...metric, info: { ...metric.info, signed: !metric.info.signed } };
}

/** True if the baseline has the default slope of every curve of `metrics`. */
function hasDefaultSlopes(baseline: Baseline, metrics: readonly Metric[]): boolean {
  const slopes = listCurves(metrics).map((curve): EntryIdentity => {
    const { id, kind, statistic, measure, columns, labels } = createSlope(curve);
    return { id, kind, statistic, measure, columns, detail: labels.detail };
  });
  const keys = new Set(baseline.getEntries("values", slopes).map(getEntryKey));
  return slopes.every((slope) => keys.has(getEntryKey(slope)));
}

function restoreSlopeScales(study: Study, baseline: Baseline): Plan {
  const derivedMeasures = new Set(study.metrics.filter(({ kind }) => kind === "derived").map(({ measure }) => measure));
  const rescaled = [...derivedMeasures].filter((measure) => {
    const metrics = study.metrics.filter((metric) => metric.measure === measure);
    return !hasDefaultSlopes(baseline, metrics) && hasDefaultSlopes(baseline, metrics.map(invertSign));
  });
  if (rescaled.length === 0) return study;
  const metrics = study.metrics.map((metric) => (rescaled.includes(metric.measure) ? invertSign(metric) : metric));
  return { ...study, ...createAnalysisGraph(study.config, metrics) };
}

/** The context in which a run is compared with a baseline of analysis revision 1. */
export function restoreAnalysisRevision1(
  study: Study,
  { table, counts }: PlanContext,
  baseline: Baseline,
): PlanContext {
  return createEvaluationContext(
    restoreSlopeScales(study, baseline),
    table,
    restoreStoppingCounts(study, counts, baseline),
  );
}
