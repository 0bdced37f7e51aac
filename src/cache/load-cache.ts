import type { Cell, Group } from "../model/cell.js";
import { ReplicationTable } from "../model/replication-table.js";
import { type Batch, getRevision } from "../model/task.js";
import type { Study } from "../plan/study.js";
import { getDependencyKey } from "../user-code/dependencies/dependency.js";
import { build } from "../util/build-info.js";
import type { Cache } from "./cache.js";
import { isUnrecorded } from "./confirmation.js";
import type { DependencyChecker } from "./dependency-checker.js";
import {
  checkCode,
  checkMemory,
  checkTimeLimit,
  type InvalidationCause,
  isRepeatableFailure,
} from "./invalidation-rules.js";
import { type Invalidation, InvalidationLog } from "./invalidations.js";
import type { PlanIndex } from "./plan-index.js";
import type { StoreRecords } from "./store.js";
import { getExpectedCode, type StoredBatch } from "./stored-batches.js";

/** The most replications of a sample that a check may compute again. */
export const MAX_SAMPLE_SIZE = 16;

/** Reused values of one cell and one epoch, which a check can compute again. */
export interface StoredSample {
  group: Group;
  cell: Cell;
  epoch: string;
  /** The latest that were stored, since state that leaks between replications shows last there. */
  replications: number[];
  /** True if no record vouches for them, so that they must be verified before they are used. */
  needsVerification: boolean;
  /** For values with no record of their dependencies: the versions of the interpreters and packages behind them. */
  legacySoftware?: Record<string, string>;
}

export interface LoadOptions {
  records: StoreRecords;
  /** Only these values are sampled. */
  isInScope?(cell: Cell, replication: number): boolean;
  /** If true, failures for lack of memory stand, as they do when shards are merged. */
  keepsMemoryFailures?: boolean;
  /** If true, the values need only agree with each other in what may differ between machines. */
  ignoresLocalChanges?: boolean;
}

export interface LoadedCache {
  table: ReplicationTable;
  invalidations: Invalidation[];
  samples: StoredSample[];
  /** The things in which the reused values differ from each other. Only under `ignoresLocalChanges`. */
  conflicts: string[];
}

class CacheLoader {
  private readonly table: ReplicationTable;
  private readonly log = new InvalidationLog();
  private readonly samples = new Map<string, StoredSample>();
  /** Each is an epoch and a script. A call may have kept a file's contents for later cells that never opened it. */
  private readonly changedScripts = new Set<string>();
  /** By dependency, the name and each hash that the reused values recorded. */
  private readonly recordedHashes = new Map<string, { name: string; hashes: Set<string> }>();

  constructor(
    private readonly study: Study,
    private readonly plan: PlanIndex,
    private readonly checker: DependencyChecker,
    private readonly options: LoadOptions,
  ) {
    this.table = new ReplicationTable(study);
  }

  add(stored: StoredBatch, group: Group): void {
    const { batch, epoch } = stored;
    const expectedCode = getExpectedCode(batch, group);
    const status =
      batch.code === expectedCode && batch.dependencies ? this.checker.check(group, batch.dependencies) : undefined;
    for (const script of status?.scriptsWithChangedFiles ?? []) this.changedScripts.add(`${epoch} ${script}`);
    const change = status?.causes.find(({ isLocal }) => !(isLocal && this.options.ignoresLocalChanges));
    const reusedCells = new Set<Cell>();
    for (const { cell, series, position } of this.plan.listSeries(batch)) {
      const version = { code: batch.code, revision: getRevision(batch, position) };
      const cause = checkCode(version, { code: expectedCode, revision: series.revision }) ?? change;
      if (cause) this.log.add(series, cause, batch.replications);
      else reusedCells.add(cell);
    }
    if (change || batch.code !== expectedCode) return;
    this.table.add({ ...batch, code: group.codeHash, failures: this.filterFailures(batch) });
    if (this.options.ignoresLocalChanges && reusedCells.size > 0) this.noteHashes(batch);
    for (const cell of reusedCells) this.addSample(stored, group, cell, status?.isSourceEdited ?? false);
  }

  finish(): LoadedCache {
    const samples = [...this.samples.values()];
    for (const sample of this.changedScripts.size > 0 ? samples : []) {
      const functions = this.study.catalog.listFunctions({ ...sample.group, cells: [sample.cell] });
      sample.needsVerification ||= functions.some(({ file }) => this.changedScripts.has(`${sample.epoch} ${file}`));
    }
    const conflicts = [...this.recordedHashes.values()].filter(({ hashes }) => hashes.size > 1);
    return {
      table: this.table,
      invalidations: this.log.list(this.table),
      samples,
      conflicts: [...new Set(conflicts.map(({ name, hashes }) => `${name} (${[...hashes].join(" and ")})`))],
    };
  }

  private filterFailures(batch: Batch): Batch["failures"] {
    const { length } = batch.replications;
    return batch.failures.filter(([index, failure]) => {
      const cause: InvalidationCause | undefined =
        checkTimeLimit(failure, this.study.config.time_limit) ??
        (this.options.keepsMemoryFailures ? undefined : checkMemory(failure));
      const series = cause && this.plan.find(batch.series[Math.floor(index / length)])?.series;
      if (cause && series) this.log.add(series, cause, [batch.replications[index % length]]);
      return !cause;
    });
  }

  private noteHashes({ dependencies, code }: Batch): void {
    for (const dependency of dependencies?.items ?? []) {
      if (!["package", "variable", "file"].includes(dependency.kind)) continue;
      const { name, hash } = dependency;
      const key = `${code} ${getDependencyKey(dependency)}`;
      this.recordedHashes.getOrInsertComputed(key, () => ({ name, hashes: new Set() })).hashes.add(hash);
    }
  }

  /** What this very build computed with no code of the user's needs no check. */
  private addSample({ batch, header, epoch }: StoredBatch, group: Group, cell: Cell, isSourceEdited: boolean): void {
    if (!cell.isReproducible || (group.origins.length === 0 && header.build === build.source)) return;
    const { isInScope = () => true } = this.options;
    const count = Math.max(...cell.series.map(({ replications }) => replications));
    // A fit that hung or crashed would do so again, and show nothing.
    const aborted = batch.failures.filter(([, failure]) => !isRepeatableFailure(failure));
    const abortedPositions = new Set(aborted.map(([index]) => index % batch.replications.length));
    const replications = batch.replications
      .filter((one, position) => one <= count && isInScope(cell, one) && !abortedPositions.has(position))
      .slice(-MAX_SAMPLE_SIZE);
    if (replications.length === 0) return;
    const sample = this.samples.getOrInsertComputed(`${epoch} ${cell.id}`, () => ({
      group,
      cell,
      epoch,
      replications: [],
      needsVerification: false,
    }));
    sample.replications = [...new Set([...sample.replications, ...replications])].slice(-MAX_SAMPLE_SIZE);
    sample.needsVerification ||= isSourceEdited || isUnrecorded(batch);
    if (isUnrecorded(batch)) sample.legacySoftware = { ...sample.legacySoftware, ...batch.software };
  }
}

/** Reads the stored values that no invalidation rule sets aside. It runs none of the user's code. */
export async function loadCache({ study, plan, reader, checker }: Cache, options: LoadOptions): Promise<LoadedCache> {
  const loader = new CacheLoader(study, plan, checker, options);
  for await (const stored of reader.read(options.records)) if (stored.group) loader.add(stored, stored.group);
  return loader.finish();
}
