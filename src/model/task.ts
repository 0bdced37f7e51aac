import type { Layer } from "../methods/method.js";
import type { DependencySet } from "../user-code/dependencies/dependency.js";
import type { Settings } from "./settings.js";

/** A cell's time over some replications, under the id of its first series in the job. */
export type Timing = [series: string, seconds: number, replications: number, isolated?: true];

export interface TaskCell {
  /** If true, the cell is fitted without sharing work with other cells, so that it can be timed. */
  isolated?: boolean;
  id: string;
  n: number;
  settings: Settings;
  series: { id: string; measure: string; settings: Settings; revision: number }[];
  /** If true, the `views` of the fit of replication 1 are stored. */
  hasFitPlot: boolean;
  views: readonly string[];
}

/** One method's part of a task, with its cells in order of n. */
export interface Job {
  method: string;
  code: string;
  fitPlotRevision: number;
  cells: TaskCell[];
}

/** One data setting, and a batch of replications with the series that they lack. */
export interface Task {
  seed: number;
  model: string;
  data: Settings;
  jobs: Job[];
  /** Numbered from 1. */
  replications: number[];
  /** If set, the plain functions first lose the state that calls have left, by a restart if that takes at most this long. */
  resetSeconds?: number;
}

export interface Failure {
  kind: "error" | "not-finite" | "timeout" | "crash" | "memory";
  cause: string;
  /** The time limit that a timeout passed. */
  limit?: number;
}

/** A job's results, as they are also stored. */
export interface Batch {
  code: string;
  /** The job's series, then the named outputs of those that have some. */
  series: string[];
  /** By series. All are 1 if this is left out. */
  revisions?: number[];
  replications: number[];
  /** By series, then by replication. NaN where it failed. */
  values: Float64Array;
  /** By index into `values`. */
  failures: [number, Failure][];
  warnings?: [index: number, causes: string[]][];
  /** The fit plots. The name is part of the store format. */
  pictures: [cell: string, layers: Layer[], revision?: number][];
  timings?: Timing[];
  /** What the user's code used to compute it. */
  dependencies?: DependencySet;
  /** The versions of the interpreters and packages that computed it. */
  software?: Record<string, string>;
}

export function createEmptyBatch({ code, cells }: Job, replications: number[]): Batch {
  const series = cells.flatMap((cell) => cell.series);
  const revisions = series.map(({ revision }) => revision);
  return {
    code,
    series: series.map(({ id }) => id),
    revisions: revisions.some((revision) => revision > 1) ? revisions : undefined,
    replications,
    values: new Float64Array(series.length * replications.length).fill(Number.NaN),
    failures: [],
    pictures: [],
  };
}

export function getRevision({ revisions }: Batch, seriesIndex: number): number {
  return revisions?.[seriesIndex] ?? 1;
}

export function getOutputId(series: string, name: string): string {
  return `${series}/${name}`;
}

/** The series that an id in a batch belongs to, and the output's name if it is one. */
export function splitId(id: string): [series: string, output?: string] {
  const slash = id.indexOf("/");
  return slash < 0 ? [id] : [id.slice(0, slash), id.slice(slash + 1)];
}

/** The values in a batch, where all the outputs of one fit count as one. */
export function countValues({ series, replications }: Batch, excludedIds?: ReadonlySet<string>): number {
  return series.filter((id) => splitId(id)[1] === undefined && !excludedIds?.has(id)).length * replications.length;
}

/** The part of a batch with some of its series and fit plots, and some of its replications. */
export function selectBatchPart(
  batch: Batch,
  keepsId: (id: string, revision: number) => boolean,
  keepsReplication: (j: number) => boolean = () => true,
): Batch {
  const { length } = batch.replications;
  const rows = [...batch.series.keys()].filter((s) => keepsId(splitId(batch.series[s])[0], getRevision(batch, s)));
  const columns = [...batch.replications.keys()].filter((i) => keepsReplication(batch.replications[i]));
  const origins = rows.flatMap((s) => columns.map((i) => s * length + i));
  const keptIds = new Set(rows.map((s) => batch.series[s]));
  const hasNotes = batch.failures.length > 0 || batch.warnings !== undefined;
  const newIndices = new Map(hasNotes ? origins.map((origin, newIndex) => [origin, newIndex]) : []);
  const reindex = <Note>(notes: [number, Note][]): [number, Note][] =>
    notes.filter(([index]) => newIndices.has(index)).map(([index, note]) => [newIndices.get(index) as number, note]);
  return {
    ...batch,
    series: rows.map((s) => batch.series[s]),
    revisions: batch.revisions && rows.map((s) => getRevision(batch, s)),
    replications: columns.map((i) => batch.replications[i]),
    values: Float64Array.from(origins, (origin) => batch.values[origin]),
    failures: reindex(batch.failures),
    timings: columns.length > 0 ? batch.timings?.filter(([id]) => keptIds.has(id)) : undefined,
    warnings: batch.warnings && reindex(batch.warnings),
    pictures: batch.pictures.filter(([cell, , revision = 1]) => keepsId(cell, revision) && keepsReplication(1)),
  };
}

export function isEmpty({ values, pictures }: Batch): boolean {
  return values.length + pictures.length === 0;
}
