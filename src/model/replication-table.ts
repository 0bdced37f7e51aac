import { resolve } from "node:path";
import type { Layer } from "../methods/method.js";
import { ABSENT, UNSTABLE } from "../user-code/dependencies/dependency.js";
import { InputError } from "../util/errors.js";
import type { Cell, Group, Series } from "./cell.js";
import { TRUTH } from "./estimator.js";
import { type Batch, type Failure, getRevision, splitId } from "./task.js";
import { Timings } from "./timings.js";

/** A cell stops once this many replications, from the first, have all failed. */
export const EARLY_STOP = 20;

interface SeriesBuffer {
  cell: Cell;
  code: string;
  revision: number;
  /** NaN where a replication is missing or has failed. */
  values: Float64Array;
  /** Failures and warnings are keyed by replication. Most series have neither, so each map is created when it is needed. */
  failures?: Map<number, Failure>;
  warnings?: Map<number, string[]>;
  outputs: Map<string, Float64Array>;
}

/** The replications of a series or a metric. */
export interface Outcomes {
  /** Replication j is at j − 1. NaN where it is missing or has failed. */
  values: Float64Array;
  failures: [replication: number, Failure][];
  /** The cell stopped early, so the replications past `values` will not be run. */
  stopped: boolean;
}

type Replications = { cell: Cell; series: Series; replications: number };

const NO_FAILURES: ReadonlyMap<number, Failure> = new Map();

function sortByReplication<Note>(notes: Map<number, Note> | undefined, last: number): [number, Note][] {
  if (!notes) return [];
  return [...notes].filter(([j]) => j <= last).sort(([a], [b]) => a - b);
}

/** The values of a study's series, at eight bytes a value. Batches merge as a union, so none counts twice. */
export class ReplicationTable {
  readonly timings = new Timings();
  readonly fitPlots = new Map<string, Layer[]>();
  private readonly buffers = new Map<string, SeriesBuffer>();
  private readonly groupOfCell = new Map<string, Group>();
  private readonly versions = new Map<string, Set<string>>();
  /** By path from the spec. */
  private readonly files = new Map<string, string>();
  private readonly notedSetIds = new Set<string>();
  private readonly directory: string;
  private cache = new WeakMap<object, unknown>();

  constructor({ groups, input }: { groups: readonly Group[]; input: { directory: string } }) {
    this.directory = input.directory;
    for (const group of groups) {
      for (const cell of group.cells) {
        this.groupOfCell.set(cell.id, group);
        for (const { id, revision, replications } of cell.series) {
          const values = new Float64Array(cell.stopping?.most ?? replications).fill(Number.NaN);
          const notes = { failures: undefined, warnings: undefined, outputs: new Map() };
          this.buffers.set(id, { cell, code: group.codeHash, revision, values, ...notes });
        }
      }
    }
  }

  /** Whether the study would compute this series or fit plot with this code and revision. */
  private isCurrent(id: string, code: string, revision: number): boolean {
    const buffer = this.buffers.get(id);
    if (buffer) return buffer.code === code && buffer.revision === revision;
    const group = this.groupOfCell.get(id);
    return group?.codeHash === code && group.fitPlotRevision === revision;
  }

  /** A later batch wins, except that a timeout or a lack of memory never displaces a value. */
  add(batch: Batch): void {
    this.cache = new WeakMap();
    const { code, series, replications } = batch;
    const { length } = replications;
    const current = series.map((id, s) => {
      const [seriesId] = splitId(id);
      if (this.isCurrent(seriesId, code, getRevision(batch, s))) return this.buffers.get(seriesId);
      return undefined;
    });
    if (current.some(Boolean)) this.noteProvenance(batch);
    for (const [s, buffer] of current.entries()) {
      const values = batch.values.subarray(s * length, (s + 1) * length);
      if (buffer) this.addValues(buffer, splitId(series[s])[1], replications, values);
    }
    for (const [index, failure] of batch.failures) {
      const buffer = current[Math.floor(index / length)];
      if (buffer) this.addFailure(buffer, replications[index % length], failure);
    }
    for (const [index, causes] of batch.warnings ?? []) {
      const buffer = current[Math.floor(index / length)];
      if (!buffer) continue;
      buffer.warnings ??= new Map();
      buffer.warnings.set(replications[index % length], causes);
    }
    const inUse = new Set(current);
    for (const timing of batch.timings ?? []) {
      const buffer = this.buffers.get(timing[0]);
      if (buffer && inUse.has(buffer)) this.timings.add(buffer.cell, timing);
    }
    for (const [cell, layers, revision = 1] of batch.pictures)
      if (this.isCurrent(cell, code, revision)) this.fitPlots.set(cell, layers);
  }

  /** Caches a function of the table under `key`, until the table changes. */
  memoize<Value>(key: object, compute: () => Value): Value {
    return this.cache.getOrInsertComputed(key, compute) as Value;
  }

  /** A test of whether a series still needs replication j. */
  createMissingTest({ id, replications }: Series, count = replications): (j: number) => boolean {
    const buffer = this.buffers.get(id) as SeriesBuffer;
    return (j) => j <= count && Number.isNaN(buffer.values[j - 1]) && !buffer.failures?.has(j);
  }

  isStopped({ series }: Cell): boolean {
    return series.every(({ id, measure }) => {
      if (measure === TRUTH) return true;
      const { failures } = this.buffers.get(id) as SeriesBuffer;
      for (let j = 1; j <= EARLY_STOP; j++) if (!failures?.has(j)) return false;
      return true;
    });
  }

  /** The replications of a stopped cell after its stop are omitted, so that the output does not depend on timing. */
  getOutcomes(row: Replications): Outcomes {
    const { values, failures } = this.buffers.get(row.series.id) as SeriesBuffer;
    const isStopped = row.replications > EARLY_STOP && this.isStopped(row.cell);
    const count = isStopped ? EARLY_STOP : row.replications;
    return { values: values.subarray(0, count), failures: sortByReplication(failures, count), stopped: isStopped };
  }

  /** The named outputs that any replication of a fit gave, as they were returned: NaN also where one was left out. */
  getOutputs({ id }: Series): ReadonlyMap<string, Float64Array> {
    return (this.buffers.get(id) as SeriesBuffer).outputs;
  }

  /** All that the table has of a series. Replication j is at j − 1, and is NaN if it is missing or has failed. */
  getValues({ id }: Series): Float64Array {
    return (this.buffers.get(id) as SeriesBuffer).values;
  }

  getFailures({ id }: Series): ReadonlyMap<number, Failure> {
    return (this.buffers.get(id) as SeriesBuffer).failures ?? NO_FAILURES;
  }

  /** One replication of a series. Its value is NaN if it is missing or has failed. */
  getReplication({ id }: Series, j: number): { value: number; failure?: Failure; outputs: Map<string, number> } {
    const { values, failures, outputs } = this.buffers.get(id) as SeriesBuffer;
    const byName = new Map([...outputs].map(([name, given]) => [name, given[j - 1]]));
    return { value: values[j - 1] ?? Number.NaN, failure: failures?.get(j), outputs: byName };
  }

  getWarnings(row: Replications): [replication: number, causes: string[]][] {
    const { warnings } = this.buffers.get(row.series.id) as SeriesBuffer;
    return sortByReplication(
      warnings,
      this.isStopped(row.cell) ? Math.min(EARLY_STOP, row.replications) : row.replications,
    );
  }

  /** The interpreters and packages behind the values. One that was upgraded on the way has each of its versions. */
  getSoftwareVersions(): Record<string, string> {
    const names = [...this.versions.keys()].sort();
    return Object.fromEntries(names.map((name) => [name, [...(this.versions.get(name) ?? [])].sort().join(", ")]));
  }

  /** A hash of each file that users' code read for the values, by its path. */
  getFileHashes(): ReadonlyMap<string, string> {
    return new Map([...this.files].map(([name, hash]) => [resolve(this.directory, name), hash]));
  }

  private addValues(
    buffer: SeriesBuffer,
    output: string | undefined,
    replications: number[],
    values: Float64Array,
  ): void {
    const { length } = buffer.values;
    if (output !== undefined) {
      const target = buffer.outputs.getOrInsertComputed(output, () => new Float64Array(length).fill(Number.NaN));
      for (const [i, j] of replications.entries()) if (j <= length) target[j - 1] = values[i];
      return;
    }
    for (let i = 0; i < replications.length; i++) {
      if (replications[i] > length || Number.isNaN(values[i])) continue;
      buffer.values[replications[i] - 1] = values[i];
      buffer.failures?.delete(replications[i]);
    }
  }

  private addFailure(buffer: SeriesBuffer, j: number, failure: Failure): void {
    const { values } = buffer;
    if (j > values.length) return;
    if ((failure.kind === "timeout" || failure.kind === "memory") && !Number.isNaN(values[j - 1])) return;
    values[j - 1] = Number.NaN;
    buffer.failures ??= new Map();
    buffer.failures.set(j, failure);
  }

  private noteProvenance({ software = {}, dependencies }: Batch): void {
    for (const [name, version] of Object.entries(software))
      this.versions.getOrInsertComputed(name, () => new Set()).add(version);
    if (!dependencies || this.notedSetIds.has(dependencies.id)) return;
    this.notedSetIds.add(dependencies.id);
    for (const { kind, name, absolutePath = name, hash } of dependencies.items) {
      if (kind !== "file" || hash === ABSENT) continue;
      if (hash !== UNSTABLE && this.files.getOrInsertComputed(name, () => hash) === hash) continue;
      throw new InputError(
        `${absolutePath} changed while the study was reading it, so no results were written. If you edited it, run the study again. ` +
          "If your code writes it, give each call a file of its own, as with tempfile().",
      );
    }
  }
}
