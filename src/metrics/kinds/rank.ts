import { z } from "zod";
import type { Metric } from "../../model/metric.js";
import { where } from "../../spec/schema/selection-keys.js";
import { InputError } from "../../util/errors.js";
import { createComparisonMetric } from "../create.js";
import {
  collectColumns,
  groupRows,
  listConditionColumns,
  listConfoundedColumns,
  listDependentSettings,
  listSharedIndexColumns,
  resolveColumns,
} from "../design.js";
import { createMetricGroup } from "../group-evaluation.js";
import { defineMetricKind } from "../kind.js";
import { createRowsOfEntries } from "../references.js";
import { describeScoring } from "../scoring.js";
import { selectRows } from "../selection.js";
import { getTarget, hasBestValue, listCandidates, seekSchema } from "./best.js";
import { evaluateRank } from "./rank-evaluation.js";

// `ranks`: the rank of each method within a condition. rank-evaluation.ts evaluates it.

const rankSchema = z.strictObject({
  measure: z.array(z.string()).min(1),
  among: z.array(z.string()).min(1).default(["method"]).describe("the columns in which the ranked rows differ"),
  seek: seekSchema,
  where: where.optional(),
});
export type RankSpec = z.output<typeof rankSchema>;

export function getRankMeasure(measure: string): string {
  return `${measure}_rank`;
}

/** A tuned method is represented by its `best` row, unless the values of its tuning setting are themselves ranked. */
function selectCompetitors(rows: readonly Metric[], among: readonly string[]): Metric[] {
  const eligible = rows.filter(
    (row) => among.some((name) => name in row.columns) && !among.some((name) => hasBestValue(row, name)),
  );
  const candidates = new Set(eligible.flatMap(listCandidates).map(({ metric }) => metric));
  return eligible.filter((row) => !candidates.has(row));
}

/** The sets of rows that are ranked against each other. A method's settings count as part of the method. */
function listRankedSets(rows: readonly Metric[], among: readonly string[]): Metric[][] {
  const conditionColumns = collectColumns(rows, listConditionColumns);
  const otherColumns = among.includes("method")
    ? listSharedIndexColumns(rows)
    : collectColumns(rows).filter((name) => !conditionColumns.includes(name));
  const listOthers = (names: string[]): string[] => names.filter((name) => !among.includes(name));
  const confounded = among.some((name) => conditionColumns.includes(name))
    ? listConfoundedColumns(rows, among, [], listOthers(conditionColumns))
    : [];
  const settings = groupRows(rows, ["method"]).flatMap((ofMethod) =>
    listDependentSettings(ofMethod, [...among, ...confounded]),
  );
  const dependent = new Set([...confounded, ...settings]);
  const fixedColumns = listOthers([...conditionColumns, ...otherColumns]).filter((name) => !dependent.has(name));
  return groupRows(rows, fixedColumns).filter((set) => set.length > 1);
}

function createSetMetrics(rows: readonly Metric[], { seek }: RankSpec): Metric[] {
  const set = { ...createMetricGroup(rankKind, rows), rows, target: getTarget(rows[0], seek) };
  return rows.map((row, index) =>
    createComparisonMetric([row], {
      kind: "rank",
      columns: row.columns,
      measure: getRankMeasure(row.measure),
      info: {
        label: `${row.info.label}: rank`,
        description: `the rank by ${row.measure}, where 1 is the best`,
        aggregate: true,
        bounds: [1, rows.length],
        isRank: true,
      },
      inputs: rows,
      evaluate: (context, { filter }) => evaluateRank(set, index, context, filter),
      describeScoring: (context) => describeScoring(row, context),
    }),
  );
}

/** The rows that one entry of `ranks` adds to `metrics`. Throws an InputError if the entry is invalid. */
export function createRanks(spec: RankSpec, metrics: readonly Metric[]): Metric[] {
  return [...new Set(spec.measure)].flatMap((measure) => {
    const selected = selectRows(metrics, measure, spec.where).filter(({ averaging }) => !averaging);
    if (selected.length === 0) throw new InputError(`no row of ${measure} meets all of these conditions`);
    const among = resolveColumns(selected, "among", spec.among);
    const competitors = selectCompetitors(selected, among);
    const sets = competitors.length > 0 ? listRankedSets(competitors, among) : [];
    if (sets.length === 0)
      throw new InputError(
        `no two rows of ${measure} differ only in ${spec.among.join(" and ")}, so there is nothing to rank`,
      );
    return sets.flatMap((rows) => createSetMetrics(rows, spec));
  });
}

export const rankKind = defineMetricKind({
  keys: {
    ranks: z.array(rankSchema).default([]).describe("adds the measure MEASURE_rank, where 1 is the best"),
  },
  createMetrics: ({ ranks }, context) => createRowsOfEntries("ranks", ranks, context, createRanks),
});
