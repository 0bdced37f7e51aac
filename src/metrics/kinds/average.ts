import { z } from "zod";
import type { MeasureInfo, Metric } from "../../model/metric.js";
import type { ParameterValues } from "../../model/settings.js";
import { where } from "../../spec/schema/selection-keys.js";
import type { Interval } from "../../statistics/bounded.js";
import { computeFingerprint } from "../../util/canonical.js";
import { InputError } from "../../util/errors.js";
import { createComparisonMetric } from "../create.js";
import {
  collectColumns,
  getValuesKey,
  groupRows,
  isDetermined,
  listConditionColumns,
  listConfoundedColumns,
  listDependentSettings,
  listMethodColumns,
  listSharedIndexColumns,
  partitionRows,
  resolveColumns,
} from "../design.js";
import { createMetricGroup } from "../group-evaluation.js";
import { defineMetricKind } from "../kind.js";
import { createRowsOfEntries } from "../references.js";
import { mergeScorings } from "../scoring.js";
import { describeColumns, selectRows } from "../selection.js";
import { type AverageGroup, type AverageMember, evaluateAverage } from "./average-evaluation.js";
import { hasBestValue } from "./best.js";

// `averages`: the unweighted mean of a measure over conditions or indices. average-evaluation.ts evaluates it.

const averageSchema = z.strictObject({
  measure: z.array(z.string()).min(1),
  over: z.array(z.string()).min(1).optional().describe("the columns to average over; by default all the conditions"),
  by: z.array(z.string()).optional().describe("columns that keep their values, even if they follow from `over`"),
  where: where.optional(),
});
export type AverageSpec = z.output<typeof averageSchema>;

/** The value of a column that a row averages over. */
export const AVERAGE = "average";

/** The columns that `over` names, or by default those of the conditions that vary at fixed values of `fixed`. */
function listVariedColumns({ over }: AverageSpec, rows: readonly Metric[], fixed: readonly string[]): string[] {
  if (!over) {
    const partition = partitionRows(rows, fixed);
    return collectColumns(rows, listConditionColumns).filter((name) => !isDetermined(rows, name, partition));
  }
  const varied = resolveColumns(rows, "over", over);
  const repeated = varied.find((name) => fixed.includes(name));
  if (repeated) throw new InputError(`${repeated} is under both \`over\` and \`by\``);
  if (!varied.includes("method")) return varied;
  return [...new Set([...varied, ...collectColumns(rows, listMethodColumns)])].filter((name) => !fixed.includes(name));
}

/** The rows of one average, with the columns in which they may differ. */
interface RowSet {
  rows: Metric[];
  averagedColumns: string[];
}

/** A method's setting is averaged too if it is a formula in an averaged param. */
function splitIntoAverages(rows: readonly Metric[], varied: readonly string[], fixed: readonly string[]): RowSet[] {
  const listOthers = (names: string[]): string[] => names.filter((name) => !varied.includes(name));
  const conditionColumns = listOthers(collectColumns(rows, listConditionColumns));
  const confounded = listConfoundedColumns(rows, varied, fixed, conditionColumns);
  return groupRows(rows, listOthers(["method"])).flatMap((methodRows) => {
    const settings = listDependentSettings(methodRows, [...varied, ...confounded]);
    const averagedColumns = [...varied, ...confounded, ...listOthers(settings).filter((name) => !fixed.includes(name))];
    const otherColumns = collectColumns(methodRows).filter((name) => !averagedColumns.includes(name));
    return groupRows(methodRows, otherColumns).map((group) => ({ rows: group, averagedColumns }));
  });
}

function maskColumns({ rows, averagedColumns }: RowSet): ParameterValues {
  const names = new Set([...collectColumns(rows, listConditionColumns), ...collectColumns(rows)]);
  return Object.fromEntries(
    names.values().map((name) => [name, averagedColumns.includes(name) ? AVERAGE : rows[0].columns[name]]),
  );
}

/** The smallest interval that contains the known bounds of every row. */
function findCommonBounds(rows: readonly Metric[]): Interval | undefined {
  let [lowest, highest] = [Infinity, -Infinity];
  for (const { info } of rows) {
    const bounds = info.bounds ?? (info.proportion ? [0, 1] : undefined);
    if (!bounds) return undefined;
    [lowest, highest] = [Math.min(lowest, bounds[0]), Math.max(highest, bounds[1])];
  }
  return [lowest, highest];
}

/** Restricts the averages that are compared to the conditions that all of them have. */
function createGroup(sets: readonly RowSet[], comparedColumns: readonly string[]): AverageGroup {
  const pointColumns = comparedColumns.filter((name) => sets[0].averagedColumns.includes(name));
  const members = sets.map(
    (set): AverageMember => ({
      columns: maskColumns(set),
      bounds: findCommonBounds(set.rows),
      rowsByCondition: Map.groupBy(set.rows, (row) => getValuesKey(row, pointColumns)),
    }),
  );
  const allConditions = new Set(members.flatMap(({ rowsByCondition }) => [...rowsByCondition.keys()]));
  const conditions = [...allConditions].filter((key) =>
    members.every(({ rowsByCondition }) => rowsByCondition.has(key)),
  );
  if (conditions.length === 0)
    throw new InputError(
      `the methods have no value of ${pointColumns.join(" and ")} in common, so their averages could not be compared. ` +
        "Give each set of methods its own entry, with `where`.",
    );
  for (const { columns, rowsByCondition } of members)
    if (new Set(conditions.map((key) => rowsByCondition.get(key)?.length)).size > 1)
      throw new InputError(
        `the conditions would have unequal weights at ${describeColumns(columns)}, since the method's settings differ between them`,
      );
  const omittedCount = allConditions.size - conditions.length;
  return {
    ...createMetricGroup(
      averageKind,
      sets.flatMap(({ rows }) => rows),
    ),
    members,
    conditions,
    omittedCount,
  };
}

/** A theoretical reference line may depend on the averaged settings, so only the line of a common target is kept. */
function describeAverage(rows: readonly Metric[], bounds?: Interval): MeasureInfo {
  const { label, description, ideal, proportion, signed, signUnknown, isRank, getReferenceLines } = rows[0].info;
  const info = { label, description, aggregate: true, proportion, bounds, signed, signUnknown, isRank };
  if (rows.some((row) => row.info.ideal !== ideal)) return info;
  return { ...info, ideal, getReferenceLines: Number.isFinite(ideal) ? getReferenceLines : undefined };
}

function createGroupMetrics(sets: readonly RowSet[], comparedColumns: readonly string[]): Metric[] {
  const group = createGroup(sets, comparedColumns);
  const rowsByMember = group.members.map(({ rowsByCondition }) =>
    group.conditions.flatMap((key) => rowsByCondition.get(key) ?? []),
  );
  const inputs = rowsByMember.flat();
  const conditionsKey = computeFingerprint(group.conditions.toSorted());
  return group.members.map(({ columns, bounds, rowsByCondition }, memberIndex) => {
    const rows = rowsByMember[memberIndex];
    return createComparisonMetric(rows, {
      kind: "average",
      columns,
      measure: rows[0].measure,
      info: describeAverage(rows, bounds),
      inputs,
      isCrossFitted: rows.some(({ isCrossFitted }) => isCrossFitted),
      averaging: {
        columns: sets[memberIndex].averagedColumns.filter((name) => name in columns),
        conditionsKey,
        rowsByCondition: new Map(group.conditions.map((key) => [key, rowsByCondition.get(key) ?? []])),
      },
      evaluate: (context, { filter }) => evaluateAverage(group, memberIndex, context, filter),
      describeScoring: (context) => mergeScorings(rows, context),
    });
  });
}

function createMeasureAverages(spec: AverageSpec, selected: readonly Metric[]): Metric[] {
  const fixed = resolveColumns(selected, "by", spec.by ?? []);
  const varied = listVariedColumns(spec, selected, fixed);
  const rows = selected.filter(
    (row) => varied.some((name) => name in row.columns) && !varied.some((name) => hasBestValue(row, name)),
  );
  const sets = rows.length > 0 ? splitIntoAverages(rows, varied, fixed) : [];
  if (sets.every((set) => set.rows.length < 2))
    throw new InputError(
      `${spec.over?.join(" or ") ?? "a condition"} must vary among the rows of ${selected[0].measure}, so that there is something to average`,
    );
  const comparedColumns = [...collectColumns(rows, listConditionColumns), ...listSharedIndexColumns(rows)];
  const getComparisonKey = ({ rows: [first], averagedColumns }: RowSet): string =>
    getValuesKey(
      first,
      comparedColumns.filter((name) => !averagedColumns.includes(name)),
    );
  return [...Map.groupBy(sets, getComparisonKey).values()].flatMap((compared) =>
    createGroupMetrics(compared, comparedColumns),
  );
}

/** The rows that one entry of `averages` adds to `metrics`. Throws an InputError if the entry is invalid. */
export function createAverages(spec: AverageSpec, metrics: readonly Metric[]): Metric[] {
  return [...new Set(spec.measure)].flatMap((measure) => {
    const selected = selectRows(metrics, measure, spec.where).filter(({ averaging }) => !averaging);
    if (selected.length === 0) throw new InputError(`no row of ${measure} meets all of these conditions`);
    return createMeasureAverages(spec, selected);
  });
}

export const averageKind = defineMetricKind({
  keys: {
    averages: z.array(averageSchema).default([]).describe("averages of measures over conditions or indices"),
  },
  createMetrics: ({ averages }, context) => createRowsOfEntries("averages", averages, context, createAverages),
});
