import { randomUUID } from "node:crypto";
import type { Cache } from "../cache/cache.js";
import { describeInvalidation } from "../cache/invalidations.js";
import { type LoadedCache, type LoadOptions, loadCache } from "../cache/load-cache.js";
import type { TombstoneTarget } from "../cache/tombstone.js";
import type { Cell } from "../model/cell.js";
import { ReplicationTable } from "../model/replication-table.js";
import type { Round } from "../model/round.js";
import { ALL_REPLICATIONS, isInShard, type Shard } from "../model/shard.js";
import { pruneSharedDirectory } from "../user-code/stages/shared-store.js";
import { InputError } from "../util/errors.js";
import {
  type Consequence,
  findConsequence,
  isTransientError,
  listConfirmedCells,
} from "./verification/consequences.js";
import { describeDifference } from "./verification/differences.js";
import { runSpotCheck, type SampleVerdict } from "./verification/spot-check.js";

// Decides which stored values a study may reuse: those that it would compute again.

export interface ReuseOptions {
  workers: number;
  /** A shard's part of the study, outside which it checks and invalidates nothing. By default, all of it. */
  scope?: Round[];
  /** If true, the store is left as it is. */
  readOnly?: boolean;
  signal?: AbortSignal;
  onMessage?(message: string): void;
}

/** Every replication of these cells in the shard, up to the most that the study may ask for. */
export function targetCells(
  cells: readonly Cell[],
  shard: Shard = ALL_REPLICATIONS,
): TombstoneTarget & { kind: "series" } {
  const series = cells.flatMap((cell) => cell.series);
  const counts = [
    ...series.map(({ replications }) => replications),
    ...cells.map(({ stopping }) => stopping?.most ?? 0),
  ];
  const last = counts.reduce((max, count) => Math.max(max, count), 0);
  return { kind: "series", ids: [...cells, ...series].map(({ id }) => id), shard, last };
}

/** For `--fresh`: invalidates what the run is about to compute, so that none of it returns if the run is interrupted. */
export function invalidateRounds({ study, store }: Cache, rounds: Round[]): void {
  pruneSharedDirectory(store.sharedDirectory, new Set());
  const sizes = store.measureSizes();
  if (Object.keys(sizes).length === 0) return;
  const cells = study.groups.flatMap((group) => group.cells);
  for (const { shard, includes } of rounds)
    store.addRecord("tombstones", { ...targetCells(cells.filter(includes), shard), sizes });
}

/** The tombstones for consequences of one extent. */
function createTargets({ study }: Cache, consequences: Consequence[], scope?: Round[]): TombstoneTarget[] {
  const [{ extent }] = consequences;
  const codes = [...new Set(consequences.flatMap(({ verdict: { group } }) => [group.codeHash, group.legacyCodeHash]))];
  if (!scope && extent !== "cell") return [{ kind: extent === "code" ? "values" : "failures", codes }];
  const cells =
    extent === "cell"
      ? [...new Set(consequences.map(({ verdict }) => verdict.cell))]
      : study.groups.filter(({ codeHash }) => codes.includes(codeHash)).flatMap((group) => group.cells);
  if (!scope) return [{ ...targetCells(cells), last: Number.MAX_SAFE_INTEGER }];
  return scope.map(({ shard, includes }) => {
    const target = targetCells(cells.filter(includes), shard);
    return extent === "failures" ? { kind: "failures", codes, scope: { ids: target.ids, shard } } : target;
  });
}

/** Writes what the verdicts call for, and adds the tombstones to `loadOptions`. Returns true if there are any. */
function applyVerdicts(
  cache: Cache,
  verdicts: SampleVerdict[],
  { sizes, records }: Pick<LoadOptions, "records"> & { sizes: Record<string, number> },
  { scope, readOnly, onMessage }: ReuseOptions,
): boolean {
  const { study, store } = cache;
  const transient = verdicts.find(isTransientError);
  if (transient?.kind === "changed")
    onMessage?.(
      `the stored values of ${transient.group.method} are kept, although ${describeDifference(transient.difference)}. --fresh computes them again`,
    );
  const consequences = verdicts.flatMap((verdict) => findConsequence(verdict) ?? []);
  for (const matchingConsequences of Map.groupBy(
    consequences,
    ({ cause, extent }) => `${cause.rule} ${extent}`,
  ).values()) {
    const tombstones = createTargets(cache, matchingConsequences, scope).map((target) => ({ ...target, sizes }));
    records.tombstones.push(...tombstones);
    const note = readOnly
      ? ""
      : ` (${tombstones.map((one) => store.addRecord("tombstones", one)).join(", ")} records this)`;
    const [{ cause, extent }] = matchingConsequences;
    const methods = [...new Set(matchingConsequences.map(({ verdict }) => verdict.group.method))].join(", ");
    const what = {
      cell: `${new Set(matchingConsequences.map(({ verdict }) => verdict.cell)).size} cell(s)`,
      code: "the values",
      failures: "the failures",
    }[extent];
    onMessage?.(`recomputing ${what} of ${methods}: ${cause.detail} [${cause.rule}]${note}`);
  }
  const entries = listConfirmedCells(study, verdicts);
  if (entries.length > 0 && !readOnly) store.addRecord("confirmations", { id: randomUUID(), entries, sizes });
  return consequences.length > 0;
}

async function verify(
  cache: Cache,
  loaded: LoadedCache,
  loadOptions: LoadOptions & { sizes: Record<string, number> },
  options: ReuseOptions & { includesOptional: boolean },
): Promise<ReplicationTable> {
  const { isInScope = () => true } = loadOptions;
  try {
    const sharedDirectories = { [options.readOnly ? "readOnly" : "writable"]: cache.store.sharedDirectory };
    const verdicts = await runSpotCheck(cache.study, loaded, { ...options, isInScope, sharedDirectories });
    return applyVerdicts(cache, verdicts, loadOptions, options)
      ? (await loadCache(cache, loadOptions)).table
      : loaded.table;
  } catch (error) {
    // An interrupted check has confirmed nothing.
    if (options.signal?.aborted) return new ReplicationTable(cache.study);
    throw error;
  }
}

function reportCorruptRecords({ store }: Cache, { onMessage }: ReuseOptions): void {
  if (store.corruptRecordCount > 0)
    onMessage?.(`${store.corruptRecordCount} record(s) in the store were cut short or damaged, and are skipped`);
}

/** The stored values that pass every invalidation rule and the spot check. */
export async function reuseStoredValues(cache: Cache, options: ReuseOptions): Promise<ReplicationTable> {
  const { study, store } = cache;
  const { scope, onMessage } = options;
  // The sizes come first, so that what another process adds meanwhile is never invalidated or confirmed unseen.
  const loadOptions = {
    sizes: store.measureSizes(),
    records: store.readRecords(),
    isInScope: (cell: Cell, replication: number) =>
      !scope || scope.some(({ shard, includes }) => includes(cell) && isInShard(shard, replication)),
  };
  const loaded = await loadCache(cache, loadOptions);
  reportCorruptRecords(cache, options);
  for (const invalidation of loaded.invalidations)
    onMessage?.(`recomputing ${describeInvalidation(study, invalidation)}`);
  return verify(cache, loaded, loadOptions, { ...options, includesOptional: true });
}

/**
 * The stored values of all the shards. They must have been computed with the study's code and files. Their packages and
 * environment may differ from this machine's, if they agree with each other. Throws an InputError otherwise.
 */
export async function mergeStoredValues(cache: Cache, options: ReuseOptions): Promise<ReplicationTable> {
  const { study, store } = cache;
  const loadOptions = { sizes: store.measureSizes(), records: store.readRecords(), keepsMemoryFailures: true };
  const loaded = await loadCache(cache, loadOptions);
  reportCorruptRecords(cache, options);
  const invalidations = loaded.invalidations.filter(({ rule }) => rule !== "time-limit-raised");
  if (invalidations.length === 0) return verify(cache, loaded, loadOptions, { ...options, includesOptional: false });
  let differences = invalidations.map((invalidation) => describeInvalidation(study, invalidation));
  if (invalidations.every(({ isLocal }) => isLocal)) {
    const { table, conflicts, samples } = await loadCache(cache, { ...loadOptions, ignoresLocalChanges: true });
    if (conflicts.length === 0 && !samples.some(({ needsVerification }) => needsVerification)) return table;
    differences = [...differences, ...conflicts.map((conflict) => `the shards differ in ${conflict}`)];
  }
  throw new InputError(
    `${study.input.file}: some shards were computed under other code, files or packages, so nothing was merged. Run them again.\n  ${differences.join("\n  ")}`,
  );
}
