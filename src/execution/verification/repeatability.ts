import type { Cell, Group } from "../../model/cell.js";
import type { ReplicationTable } from "../../model/replication-table.js";
import type { Task } from "../../model/task.js";
import type { Study } from "../../plan/study.js";
import type { Pool, TaskResult } from "../pool.js";
import { type Check, Recomputer, type Target } from "./recompute.js";

// A value must be a function of its settings and its stream. So early in a run, each method of the user's is computed
// again: in isolation, from a fresh state, and in another order. A difference means hidden state or an unseeded generator.

/** A check takes as many cells and replications as fit in this time, and at least one. */
const CHECK_SECONDS = 0.05;
const MAX_REPLICATIONS = 8;
/** Beyond one check of each method, further data settings are checked within this fraction of the run's time. */
const EXTRA_CHECK_FRACTION = 0.005;
/** The fraction of the remaining time that restarting interpreters may take. Past it, scripts are only loaded again. */
const RESTART_FRACTION = 0.01;
/** A run in which no worker computes a second replication needs two more fits for a check. Each may take this long. */
const MAX_ADDED_FIT_SECONDS = 5;

export class RepeatabilityGuard {
  private readonly recomputer: Recomputer;
  private readonly targets = new Map<string, Target>();
  private readonly codeCount: number;
  private readonly checkedCodes = new Set<string>();
  private readonly checkedGroups = new Set<Group>();
  /** By code hash, for code that has run but not been checked. */
  private readonly uncheckedFits = new Map<string, { target: Target; replication: number }>();
  private computeSeconds = 0;
  private checkSeconds = 0;

  constructor(
    study: Study,
    private readonly table: ReplicationTable,
    signal: AbortSignal,
    private readonly onTainted: (cells: Cell[]) => void,
  ) {
    const groups = study.groups.filter(({ origins }) => origins.length > 0);
    for (const group of groups)
      for (const cell of group.cells) if (cell.isReproducible) this.targets.set(cell.id, { group, cell });
    this.codeCount = new Set(groups.map(({ codeHash }) => codeHash)).size;
    this.recomputer = new Recomputer(study, table, signal);
  }

  /** Call it once a task's results are in the table. Throws if they cannot be repeated. */
  async checkTask(pool: Pool, task: Task, result: TaskResult, secondsLeft: number): Promise<void> {
    this.computeSeconds += result.seconds;
    const replication = task.replications[task.replications.length - 1];
    for (const { code, cells } of task.jobs) {
      const isFirst = !this.checkedCodes.has(code);
      if (!isFirst && this.checkSeconds > EXTRA_CHECK_FRACTION * this.computeSeconds) continue;
      const targets = cells
        .flatMap(({ id }) => this.targets.get(id) ?? [])
        .filter(({ cell }) => this.hasSucceeded(cell, replication));
      if (targets.length === 0 || this.checkedGroups.has(targets[0].group)) continue;
      targets.sort((a, b) => this.recomputer.estimateSeconds(a.cell) - this.recomputer.estimateSeconds(b.cell));
      if (!result.hasEarlierCalls) {
        if (isFirst) this.uncheckedFits.set(code, { target: targets[0], replication });
        continue;
      }
      this.checkedCodes.add(code);
      this.checkedGroups.add(targets[0].group);
      this.uncheckedFits.delete(code);
      const count = Math.floor((CHECK_SECONDS * task.replications.length) / result.seconds);
      await this.runCheck(pool, {
        targets: count >= 1 ? targets : targets.slice(0, 1),
        replications: task.replications.toReversed().slice(0, Math.max(1, Math.min(count, MAX_REPLICATIONS))),
        resetSeconds: isFirst ? (RESTART_FRACTION * secondsLeft) / this.codeCount : 0,
      });
    }
  }

  /** At the end of a run: a value that was its worker's first is computed again after another. */
  async checkRemaining(pool: Pool, onMessage?: (message: string) => void): Promise<void> {
    for (const { target, replication } of this.uncheckedFits.values()) {
      if (this.recomputer.estimateSeconds(target.cell) <= MAX_ADDED_FIT_SECONDS)
        await this.runCheck(pool, { targets: [target], replications: [replication + 1, replication], resetSeconds: 0 });
      else
        onMessage?.(
          `${target.group.method} was not checked for repeatability, since that would have tripled this run's time`,
        );
    }
  }

  private hasSucceeded({ series }: Cell, replication: number): boolean {
    return series.some((one) => !Number.isNaN(this.table.getValues(one)[replication - 1]));
  }

  /** A failure that does not recur was a transient error, and says nothing about the values. */
  private async runCheck(pool: Pool, check: Check): Promise<void> {
    const startTime = performance.now();
    const { verdicts } = await this.recomputer.runCheck(pool, check);
    this.checkSeconds += (performance.now() - startTime) / 1000;
    for (const verdict of verdicts) {
      if (verdict.kind === "same" || "failure" in verdict.difference.before) continue;
      const sameCode = this.targets.values().filter(({ group }) => group.codeHash === verdict.group.codeHash);
      this.onTainted(sameCode.map(({ cell }) => cell).toArray());
      throw await this.recomputer.createError(pool, verdict);
    }
  }
}
