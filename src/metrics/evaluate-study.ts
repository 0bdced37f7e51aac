import type { Layer } from "../methods/method.js";
import type { PlanContext } from "../model/plan.js";
import type { AnalysisRow, Evaluation, ReplicationColumn } from "../model/result.js";
import { createAnalysisLine, evaluateAnalysis } from "./analysis.js";
import { evaluateClaim, failsRun } from "./claims.js";
import { getFits, listUnlistedOutputs } from "./estimators/outputs.js";
import { evaluateMetric } from "./evaluate.js";
import { listFailures, listWarnings } from "./failures.js";
import { isIncomplete, summariseMetric } from "./summary.js";

function* listReplicationColumns(context: PlanContext): Generator<ReplicationColumn> {
  for (const metric of context.plan.metrics.filter(({ info }) => !info.aggregate)) {
    const { values, failures } = evaluateMetric(metric, context);
    const failed = new Set(failures.map(([replication]) => replication));
    yield { columns: metric.columns, measure: metric.measure, values, failed };
  }
  for (const output of listUnlistedOutputs(context)) yield { ...output, failed: new Set() };
}

/** The lines of analysis.csv: the claims with their parts, then the other analysis metrics. */
export function listAnalysisLines(context: PlanContext): AnalysisRow[] {
  const { claims, analyses } = context.plan;
  return [
    ...claims.flatMap((claim) => evaluateClaim(claim, context)),
    ...analyses.flatMap((metric) =>
      evaluateAnalysis(metric, context).map((result) => createAnalysisLine(result, context).line),
    ),
  ];
}

/** Computes everything that the result files, the report and the terminal show. */
export function evaluateStudy(context: PlanContext): Evaluation {
  const { plan, table } = context;
  const cells = plan.groups.flatMap((group) => group.cells);
  const summary = plan.metrics.map((metric) => summariseMetric(metric, context));
  const analysis = listAnalysisLines(context);
  const failures = listFailures(context);
  const complete = !summary.some(isIncomplete);
  const plottedIds = cells.map(({ id }) => id).filter((id) => plan.fitPlotViews.has(id) && table.fitPlots.has(id));
  return {
    summary,
    analysis,
    failures,
    warnings: listWarnings(context),
    times: cells.map((cell) => table.timings.getCellTime(cell)),
    complete,
    ok: complete && failures.every(({ allowed }) => allowed) && !analysis.some(failsRun),
    fitPlots: new Map(plottedIds.map((id) => [id, table.fitPlots.get(id) as Layer[]])),
    software: table.getSoftwareVersions(),
    replications: {
      getValues: (metric) => evaluateMetric(metric, context).values,
      getFits: (metric) => getFits(metric, context),
      listColumns: () => listReplicationColumns(context),
    },
  };
}
