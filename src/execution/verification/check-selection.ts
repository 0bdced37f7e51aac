import { sum } from "simple-statistics";
import { isRepeatableFailure } from "../../cache/invalidation-rules.js";
import { MAX_SAMPLE_SIZE, type StoredSample } from "../../cache/load-cache.js";
import type { Cell } from "../../model/cell.js";
import type { ReplicationTable } from "../../model/replication-table.js";
import type { Check, Recomputer } from "./recompute.js";

// Chooses the stored values that are computed again before a run reuses them.

/** Optional checks take at most this fraction of the time that the stored values took, and there is always one. */
const BUDGET_FRACTION = 0.03;
const MIN_BUDGET_SECONDS = 0.05;
/** A cell that must be verified gets as many replications as fit in this time, and at least one. */
const VERIFICATION_SECONDS = 0.01;
const MAX_VERIFIED_REPLICATIONS = 4;
/** For each method. */
const MAX_FAILURE_CAUSES = 3;
/** A failure is always tried again if a fit takes no longer than this, and otherwise within the budget. */
const MAX_RETRY_SECONDS = 0.25;
/** This many methods are always checked, on the same condition. */
const MIN_LEADING_CHECKS = 4;

export interface PlannedCheck extends Check {
  targets: StoredSample[];
  estimatedSeconds: number;
}

export interface CheckPlan {
  /** Of values that no record vouches for, and of cells that the run will extend. */
  required: PlannedCheck[];
  /** Of stored failures and of the first methods, if they are quick. A busy machine must not crowd them out of the budget. */
  unbudgeted: PlannedCheck[];
  /** The most informative first. */
  optional: PlannedCheck[];
  budgetSeconds: number;
  /** True if no other check is of a stored value, so that the first optional one is made whatever it costs. */
  needsOptional: boolean;
}

interface Selection {
  sample: StoredSample;
  replications: number[];
}

export class CheckSelector {
  constructor(
    private readonly table: ReplicationTable,
    private readonly recomputer: Recomputer,
    private readonly isInScope: (cell: Cell, replication: number) => boolean,
  ) {}

  /** Without `includesOptional`, only the values that no record vouches for are checked. */
  createPlan(samples: StoredSample[], includesOptional: boolean): CheckPlan {
    const byCost = samples.toSorted((a, b) => this.getSeconds(a) - this.getSeconds(b) || a.cell.n - b.cell.n);
    const isRequired = (sample: StoredSample): boolean =>
      sample.needsVerification || (includesOptional && this.willBeExtended(sample.cell));
    const { required = [], optional = [] } = Object.groupBy(byCost, (sample) =>
      isRequired(sample) ? "required" : "optional",
    );
    const cheapestOfGroups = new Set(this.selectFirstBy(required, ({ group }) => group));
    const { retries = [], costlyRetries = [] } = Object.groupBy(
      includesOptional ? this.listFailureChecks(byCost) : [],
      (check) => (check.estimatedSeconds <= MAX_RETRY_SECONDS ? "retries" : "costlyRetries"),
    );
    const { leading, others } = this.listOptionalChecks(includesOptional ? optional : []);
    const quickChecks = leading
      .filter(({ estimatedSeconds }) => estimatedSeconds <= MAX_RETRY_SECONDS)
      .slice(0, MIN_LEADING_CHECKS);
    const cells = new Set(samples.map(({ cell }) => cell));
    const storedSeconds = sum([...cells].map((cell) => this.table.timings.getCellTime(cell).seconds || 0));
    return {
      required: this.combine(required.map((sample) => this.selectReplications(sample, cheapestOfGroups.has(sample)))),
      unbudgeted: [...retries, ...quickChecks],
      optional: [...costlyRetries, ...leading.filter((check) => !quickChecks.includes(check)), ...others],
      needsOptional: required.length + quickChecks.length === 0,
      budgetSeconds: Math.max(MIN_BUDGET_SECONDS, BUDGET_FRACTION * storedSeconds * this.getScopeFraction(samples)),
    };
  }

  /** The leading checks are of each method in each run that stored it. The others are of every other cell. */
  private listOptionalChecks(optional: StoredSample[]): Record<"leading" | "others", PlannedCheck[]> {
    const leading = new Set(this.selectFirstBy(optional, ({ group, epoch }) => `${group.codeHash} ${epoch}`));
    const toChecks = (samples: StoredSample[]): PlannedCheck[] =>
      samples.flatMap((sample) => this.combine([this.selectReplications(sample, false)]));
    return { leading: toChecks([...leading]), others: toChecks(optional.filter((sample) => !leading.has(sample))) };
  }

  private listFailureChecks(samples: StoredSample[]): PlannedCheck[] {
    const byCode = [...Map.groupBy(samples, ({ group }) => group.codeHash).values()];
    return byCode
      .flatMap((matchingSamples) => this.selectFailures(matchingSamples))
      .flatMap((selection) => this.combine([selection]));
  }

  /** It takes two replications to see that a generator reseeds, which no earlier version checked. */
  private selectReplications(sample: StoredSample, isCheapestOfGroup: boolean): Selection {
    const { cell, replications, needsVerification, legacySoftware } = sample;
    const storedCount = this.table.timings.getCellTime(cell).replications || replications.length;
    const affordable = Math.floor(VERIFICATION_SECONDS / this.getSeconds(sample));
    const count = Math.max(
      legacySoftware && isCheapestOfGroup ? 2 : 1,
      needsVerification ? Math.min(affordable, MAX_VERIFIED_REPLICATIONS) : 1,
      this.recomputer.comparator.hasOnlyIntegers(cell, replications[replications.length - 1])
        ? Math.min(MAX_SAMPLE_SIZE, Math.ceil(storedCount / 4), 10 * affordable)
        : 1,
    );
    return { sample, replications: replications.slice(-count) };
  }

  private selectFailures(samples: StoredSample[]): Selection[] {
    const byCause = new Map<string, Selection>();
    for (const sample of samples) {
      for (const series of sample.cell.series) {
        for (const [replication, failure] of this.table.getFailures(series)) {
          if (byCause.size === MAX_FAILURE_CAUSES) return [...byCause.values()];
          if (isRepeatableFailure(failure) && this.isInScope(sample.cell, replication))
            byCause.getOrInsert(failure.cause, {
              sample: { ...sample, needsVerification: false },
              replications: [replication],
            });
        }
      }
    }
    return [...byCause.values()];
  }

  /** Cells with the same data and the same replications share a task, unless that would leave workers idle. */
  private combine(selections: Selection[]): PlannedCheck[] {
    const getKey = ({ sample, replications }: Selection): unknown =>
      this.getSeconds(sample) > VERIFICATION_SECONDS
        ? sample
        : `${sample.group.dataKey} ${sample.epoch} ${replications}`;
    return [...Map.groupBy(selections, getKey).values()].map((matchingSamples) => {
      const [targets, { replications }] = [matchingSamples.map(({ sample }) => sample), matchingSamples[0]];
      return {
        targets,
        replications,
        estimatedSeconds: replications.length * sum(targets.map((one) => this.getSeconds(one))),
      };
    });
  }

  /** Under a stopping rule that is not known in advance, so such a cell's check is optional. */
  private willBeExtended(cell: Cell): boolean {
    if (cell.stopping || this.table.isStopped(cell)) return false;
    return cell.series.some((series) => {
      const isMissing = this.table.createMissingTest(series);
      let [hasStored, hasMissing] = [false, false];
      for (let replication = 1; replication <= series.replications && !(hasStored && hasMissing); replication++) {
        if (!isMissing(replication)) hasStored = true;
        else hasMissing ||= this.isInScope(cell, replication);
      }
      return hasStored && hasMissing;
    });
  }

  /** About the fraction of the stored values that belong to this shard. */
  private getScopeFraction([sample]: StoredSample[]): number {
    const count = Math.min(1000, sample?.cell.series[0].replications ?? 1);
    return (
      Array.from({ length: count }, (_, index) => index + 1).filter(
        (one) => !sample || this.isInScope(sample.cell, one),
      ).length / count
    );
  }

  private selectFirstBy(samples: StoredSample[], getKey: (sample: StoredSample) => unknown): StoredSample[] {
    return [...Map.groupBy(samples, getKey).values()].map(([first]) => first);
  }

  private getSeconds({ cell }: StoredSample): number {
    return this.recomputer.estimateSeconds(cell);
  }
}
