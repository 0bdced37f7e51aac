import { existsSync } from "node:fs";
import { join } from "node:path";
import { createEvaluationContext } from "../metrics/evaluate.js";
import type { Plan, PlanContext } from "../model/plan.js";
import { readSummary } from "../output/files.js";
import type { Study } from "../plan/study.js";
import type { Baseline } from "./baseline.js";
import { type Comparison, compareValues, isPassing } from "./compare.js";
import { type ActualEntry, describeEntry, identifyMetric } from "./entry.js";
import { createReproducibilityTest } from "./irreproducible.js";
import { restoreAnalysisRevision1 } from "./migrations/analysis-1.js";
import { omitRepeatedDescriptions } from "./migrations/baseline-2.js";
import { listChangedFunctions } from "./migrations/code-hashes.js";
import { observeSlice, observeStudy, observeSummaryLine } from "./observe.js";
import { type Cause, createProvenance, listCauses } from "./provenance.js";

export interface VerifyOptions {
  /** True if the context is that of the baseline's slice. */
  quick: boolean;
  statistical: boolean;
  /** The study's output directory, whose summary.csv must also agree with the baseline. */
  directory: string;
}

export interface Verification {
  comparisons: Comparison[];
  /** The comparisons that fail the check. */
  failing: Comparison[];
  /** Other reasons why the check fails. */
  problems: string[];
  /** The differences between the baseline's provenance and this run's. */
  causes: Cause[];
}

function comparePart(baseline: Baseline, part: "values" | "quick", actual: ActualEntry[], kind?: string): Comparison[] {
  const comparable = baseline.hasIds ? actual : omitRepeatedDescriptions(actual);
  const entries = baseline.getEntries(
    part,
    comparable.map(({ recorded }) => recorded),
  );
  return compareValues(kind ? entries.filter((entry) => entry.kind === kind) : entries, comparable);
}

/** Returns a function that gives a row's two requested replication counts, if they differ. Under a stopping rule the count is a result. */
function createCountComparer({
  metrics,
}: Plan): (comparison: Comparison) => [before: number, after: number] | undefined {
  const idsWithRule = new Set(metrics.filter(({ subject }) => subject.cell.stopping).map(({ id }) => id));
  return ({ of, before, after }) => {
    if (of.kind !== "value" || !before || !after || idsWithRule.has(after.id)) return undefined;
    const [oldCount, newCount] = [before, after].map(({ replications, used }) => replications ?? used);
    return oldCount === newCount ? undefined : [oldCount, newCount];
  };
}

/** Nothing outside the slice is computed, but the spec and the baseline must still have the same rows. */
function listUnmatchedRows(baseline: Baseline, plan: Plan, statistical: boolean): Comparison[] {
  const compareCounts = createCountComparer(plan);
  const planned = plan.metrics.map((metric) => ({
    recorded: { ...identifyMetric(metric), value: Number.NaN, se: Number.NaN, used: metric.replications },
  }));
  return comparePart(baseline, "values", planned, "value").filter((comparison) => {
    const { before, after, change } = comparison;
    return !before || !after || change === "with other settings" || (!statistical && compareCounts(comparison));
  });
}

/** Returns a problem if the published summary.csv disagrees with the baseline. */
async function verifySummary(
  baseline: Baseline,
  plan: Plan,
  directory: string,
  isFailure: (comparison: Comparison) => boolean,
): Promise<string[]> {
  const file = join(directory, "summary.csv");
  if (!existsSync(file)) return [];
  const metricsById = new Map(plan.metrics.map((metric) => [metric.id, metric]));
  const entries = (await readSummary(directory)).map((line) => {
    const metric = metricsById.get(line.row_id);
    return observeSummaryLine({ ...line, columns: metric?.columns ?? line.columns }, metric);
  });
  const stale = comparePart(baseline, "values", entries, "value").filter(isFailure);
  if (stale.length === 0) return [];
  return [`${file} disagrees with the baseline in ${stale.length} row(s), such as ${describeEntry(stale[0].of)}`];
}

/** Compares the run in `context` with the baseline of `study`. */
export async function verifyBaseline(
  baseline: Baseline,
  study: Study,
  context: PlanContext,
  { quick, statistical, directory }: VerifyOptions,
): Promise<Verification> {
  const isRevision1 = baseline.provenance.analysisRevision === 1;
  const allComparisons = quick
    ? [...listUnmatchedRows(baseline, study, statistical), ...comparePart(baseline, "quick", observeSlice(context))]
    : comparePart(
        baseline,
        "values",
        observeStudy(isRevision1 ? restoreAnalysisRevision1(study, context, baseline) : context),
      );
  // The rows outside the slice are tested too, since summary.csv has them.
  const isReproducible = createReproducibilityTest(quick ? createEvaluationContext(study, context.table) : context);
  const isFailure = (comparison: Comparison): boolean =>
    isReproducible(comparison.of) && !isPassing(comparison, statistical);
  const comparisons = allComparisons.filter(({ of }) => isReproducible(of));
  return {
    comparisons,
    failing: comparisons.filter(isFailure),
    problems: await verifySummary(baseline, study, directory, isFailure),
    causes: listCauses(
      baseline.provenance,
      createProvenance(study, context.table),
      comparisons.map(createCountComparer(study)).find(Boolean),
      listChangedFunctions(baseline.provenance, study),
    ),
  };
}
