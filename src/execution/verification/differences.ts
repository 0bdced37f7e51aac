import { interquartileRange, standardDeviation } from "simple-statistics";
import { isRepeatableFailure } from "../../cache/invalidation-rules.js";
import { listReadOutputs } from "../../metrics/estimators/read-outputs.js";
import type { Cell, Series } from "../../model/cell.js";
import type { ReplicationTable } from "../../model/replication-table.js";
import { type Batch, type Failure, getOutputId } from "../../model/task.js";
import type { Study } from "../../plan/study.js";

// Optimisers and linear algebra libraries differ in their last digits between processors. So a difference counts only
// if it is large enough to matter beside the spread of the replications.

const SPREAD_TOLERANCE = 1e-3;
const ROUNDING_TOLERANCE = 1e-9;
/** Relative to the value, where the replications have no spread. */
const CONSTANT_TOLERANCE = 1e-6;
const MAX_SPREAD_SAMPLE = 1000;

/** One replication of one series: its value and its outputs by name, or its failure. */
export type Observation = { numbers: Map<string, number> } | { failure: Failure };

export interface Difference {
  series: Series;
  replication: number;
  /** The measure or output that differs. Absent if one side failed. */
  name?: string;
  before: Observation;
  after: Observation;
}

/** Gives one side of a comparison. Undefined where it has no result. */
export type Observer = (series: Series, replication: number) => Observation | undefined;

/** The name of a series' own value among an observation's numbers. */
const VALUE = "";

export function observeTable(table: ReplicationTable): Observer {
  return (series, replication) => {
    const { value, failure, outputs } = table.getReplication(series, replication);
    if (failure) return { failure };
    return Number.isNaN(value) ? undefined : { numbers: new Map([[VALUE, value], ...outputs]) };
  };
}

export function observeBatches(batches: Batch[]): Observer {
  const batchesBySeries = new Map(batches.flatMap((batch) => batch.series.map((id) => [id, batch])));
  return ({ id }, replication) => {
    const batch = batchesBySeries.get(id);
    const position = batch?.replications.indexOf(replication) ?? -1;
    if (!batch || position < 0) return undefined;
    const getIndex = (row: number): number => row * batch.replications.length + position;
    const valueIndex = getIndex(batch.series.indexOf(id));
    const failure = batch.failures.find(([index]) => index === valueIndex)?.[1];
    if (failure) return { failure };
    const prefix = getOutputId(id, "");
    const numbers = new Map([[VALUE, batch.values[valueIndex]]]);
    for (const [row, name] of batch.series.entries())
      if (name.startsWith(prefix)) numbers.set(name.slice(prefix.length), batch.values[getIndex(row)]);
    return { numbers };
  };
}

/** The standard deviation, or the interquartile range if heavy tails make that the smaller. */
function measureSpread(values: Float64Array = new Float64Array(0)): number {
  const finite = values.values().filter(Number.isFinite).take(MAX_SPREAD_SAMPLE).toArray();
  if (finite.length < 2) return 0;
  return Math.min(standardDeviation(finite), interquartileRange(finite) || Infinity);
}

/** Compares results in the outputs that the study's measures read. */
export class Comparator {
  constructor(
    private readonly study: Study,
    private readonly table: ReplicationTable,
  ) {}

  /** The first difference in a cell, preferring one in a number to one in a failure. */
  findDifference(
    cell: Cell,
    replications: number[],
    observeBefore: Observer,
    observeAfter: Observer,
  ): Difference | undefined {
    let inFailure: Difference | undefined;
    for (const series of cell.series) {
      for (const replication of replications) {
        const [before, after] = [observeBefore(series, replication), observeAfter(series, replication)];
        if (!before || !after) continue;
        if ("numbers" in before && "numbers" in after) {
          const name = this.findDifferentName(series, before.numbers, after.numbers);
          if (name !== undefined) return { series, replication, name, before, after };
        } else if (this.differsInFailure(before, after)) inFailure ??= { series, replication, before, after };
      }
    }
    return inFailure;
  }

  /** True if every number that is read is an integer. One such value often matches by chance. */
  hasOnlyIntegers(cell: Cell, replication: number): boolean {
    return cell.series.every((series) => {
      const { value, outputs } = this.table.getReplication(series, replication);
      const read = listReadOutputs(this.study, series, outputs.keys());
      return [value, ...read.values().map((name) => outputs.get(name) as number)].every((one) => !(one % 1));
    });
  }

  /** A message may name a temporary file or an address, so two failures count as the same. */
  private differsInFailure(before: Observation, after: Observation): boolean {
    const failures = [before, after].flatMap((side) => ("failure" in side ? side.failure : []));
    return failures.length === 1 && isRepeatableFailure(failures[0]);
  }

  private findDifferentName(
    series: Series,
    before: Map<string, number>,
    after: Map<string, number>,
  ): string | undefined {
    const outputNames = new Set([...before.keys(), ...after.keys()]).difference(new Set([VALUE]));
    const isDeclaredVariable = this.study.config.outputs[series.measure]?.reproducible === false;
    const names = [...(isDeclaredVariable ? [] : [VALUE]), ...listReadOutputs(this.study, series, outputNames)];
    return names.find((name) => {
      const [first = Number.NaN, second = Number.NaN] = [before.get(name), after.get(name)];
      if (Object.is(first, second)) return false;
      const spread = measureSpread(
        name === VALUE ? this.table.getValues(series) : this.table.getOutputs(series).get(name),
      );
      const size = Math.min(Math.abs(first), Math.abs(second));
      const tolerance =
        spread > 0 ? Math.max(SPREAD_TOLERANCE * spread, ROUNDING_TOLERANCE * size) : CONSTANT_TOLERANCE * size;
      return !(Math.abs(first - second) <= tolerance);
    });
  }
}

/** Such as "estimate in replication 7 was 0.31, and is now 0.52". */
export function describeDifference({ series, replication, name, before, after }: Difference): string {
  const format = (side: Observation): string => {
    if ("failure" in side) return `a failure (${side.failure.cause})`;
    return name === undefined ? "a success" : String(Number((side.numbers.get(name) ?? Number.NaN).toPrecision(6)));
  };
  const subject = name === undefined ? "" : `${name || series.measure} in `;
  return `${subject}replication ${replication} was ${format(before)}, and then ${format(after)}`;
}
