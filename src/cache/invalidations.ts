import type { Series } from "../model/cell.js";
import type { Plan } from "../model/plan.js";
import type { ReplicationTable } from "../model/replication-table.js";
import type { InvalidationCause } from "./invalidation-rules.js";

/** Stored values that a rule has set aside, and that nothing else in the store replaces. */
export interface Invalidation extends InvalidationCause {
  seriesIds: Set<string>;
}

/** Collects the causes that apply to each series, as the store is read. */
export class InvalidationLog {
  /** In the order in which they were stored, each with some of the replications that it applies to. */
  private readonly bySeries = new Map<Series, { cause: InvalidationCause; replications: number[] }[]>();

  add(series: Series, cause: InvalidationCause, replications: readonly number[]): void {
    const entries = this.bySeries.getOrInsertComputed(series, () => []);
    if (entries.at(-1)?.cause.detail !== cause.detail) entries.push({ cause, replications: [] });
    entries.at(-1)?.replications.push(replications[0], replications[replications.length - 1]);
  }

  /** Each series that lacks values comes under the cause that set aside the latest of them. */
  list(table: ReplicationTable): Invalidation[] {
    const byDetail = new Map<string, Invalidation>();
    for (const [series, entries] of this.bySeries) {
      const isMissing = table.createMissingTest(series);
      const cause = entries.findLast(({ replications }) => replications.some(isMissing))?.cause;
      if (cause)
        byDetail.getOrInsertComputed(cause.detail, () => ({ ...cause, seriesIds: new Set() })).seriesIds.add(series.id);
    }
    return [...byDetail.values()];
  }
}

/** Such as "4 row(s) of lasso: weights.csv, which their code reads, has changed [file-changed]". */
export function describeInvalidation({ metrics }: Plan, { rule, detail, seriesIds }: Invalidation): string {
  const affected = metrics.filter(({ subject }) => seriesIds.has(subject.series.id));
  const methods = [...new Set(affected.map(({ columns }) => columns.method))].join(", ");
  return `${affected.length} row(s) of ${methods}: ${detail} [${rule}]`;
}
