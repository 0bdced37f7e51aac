import { basename } from "node:path";
import type { Cell, Group } from "../../model/cell.js";
import type { ReplicationTable } from "../../model/replication-table.js";
import type { Batch, Task } from "../../model/task.js";
import type { Study } from "../../plan/study.js";
import { UserCodeError } from "../../user-code/errors.js";
import { listStageFunctions } from "../../user-code/stages/stage-call.js";
import { getFunctionLabel } from "../../user-code/user-code.js";
import type { Pool } from "../pool.js";
import { createJob, createTaskCell } from "../task-queue.js";
import { Comparator, type Difference, describeDifference, observeBatches, observeTable } from "./differences.js";

export interface Target {
  group: Group;
  cell: Cell;
}

/** Replications to compute again, of cells that share their data. */
export interface Check {
  targets: Target[];
  replications: number[];
  /** If set, the first computation too starts from a fresh state. See `Task.resetSeconds`. */
  resetSeconds?: number;
}

export type Verdict = Target &
  (
    | /** `batch` is the new computation of the cell. */
    { kind: "same"; batch: Batch }
    /** Two new computations agree with each other, and not with the table. */
    | { kind: "changed"; difference: Difference; batch: Batch }
    /** Two new computations differ from each other. */
    | { kind: "unrepeatable"; difference: Difference }
  );

/** Computes values of the table again, and compares. */
export class Recomputer {
  readonly comparator: Comparator;

  constructor(
    private readonly study: Study,
    private readonly table: ReplicationTable,
    private readonly signal?: AbortSignal,
  ) {
    this.comparator = new Comparator(study, table);
  }

  /** The mean time of one fit of a cell, or 0 if it has not been timed. */
  estimateSeconds(cell: Cell): number {
    const { seconds, replications } = this.table.timings.getCellTime(cell);
    return seconds / replications || 0;
  }

  /** A cell that times out or crashes gets no verdict. A difference is computed once more before it counts. */
  async runCheck(pool: Pool, check: Check): Promise<{ verdicts: Verdict[]; seconds: number }> {
    const { replications } = check;
    const observeStored = observeTable(this.table);
    const first = await pool.run(this.createTask(check), this.signal);
    if (!("batches" in first)) return { verdicts: [], seconds: this.study.config.time_limit ?? 0 };
    const observeFirst = observeBatches(first.batches);
    const findDifference = this.comparator.findDifference.bind(this.comparator);
    const differing = check.targets.filter(({ cell }) =>
      findDifference(cell, replications, observeStored, observeFirst),
    );
    const verdicts = check.targets
      .filter((target) => !differing.includes(target))
      .map((target): Verdict => ({ ...target, kind: "same", batch: findBatch(first.batches, target.cell) }));
    if (differing.length === 0) return { verdicts, seconds: first.seconds };

    const second = await pool.run(
      this.createTask({ targets: differing, replications, resetSeconds: check.resetSeconds ?? 0 }),
      this.signal,
    );
    if (!("batches" in second)) return { verdicts, seconds: first.seconds };
    const observeSecond = observeBatches(second.batches);
    for (const target of differing) {
      const batch = findBatch(second.batches, target.cell);
      const fromStored = findDifference(target.cell, replications, observeStored, observeSecond);
      const fromFirst = findDifference(target.cell, replications, observeFirst, observeSecond);
      const isTransient = findDifference(target.cell, replications, observeStored, observeFirst)?.name === undefined;
      if (fromFirst?.name !== undefined && (fromStored || !isTransient))
        verdicts.push({ ...target, kind: "unrepeatable", difference: fromFirst });
      else if (!fromStored) verdicts.push({ ...target, kind: "same", batch });
      else if (!fromFirst) verdicts.push({ ...target, kind: "changed", difference: fromStored, batch });
    }
    return { verdicts, seconds: first.seconds + second.seconds };
  }

  /** The error for values that depend on more than their settings and their stream. It names the function at fault. */
  async createError(pool: Pool, verdict: Verdict & { difference: Difference }): Promise<UserCodeError> {
    const { group, difference, kind } = verdict;
    const [dataStage] = listStageFunctions(this.study.input, [group.data]);
    // Without a generator, the only stage of the data is a `response` function.
    const { generator = dataStage, method } = this.study.catalog.getPlainFunctions(group);
    const task = this.createTask({ targets: [verdict], replications: [difference.replication] });
    const isDataRepeatable = await pool.isDataRepeatable(task, this.signal);
    const [generatorName, methodName] = [
      generator ? `${basename(generator.file)}#${generator.exported}` : group.model,
      method ? `${basename(method.file)}#${method.exported}` : group.method,
    ];
    const stages = listStageFunctions(this.study.input, [verdict.cell.settings]).map(getFunctionLabel);
    const fitName = [methodName, ...stages].join(" or ");
    const subject =
      isDataRepeatable === undefined
        ? `${fitName}, or its generator ${generatorName},`
        : isDataRepeatable
          ? fitName
          : generatorName;
    const entry = isDataRepeatable === false ? "under data" : "to its entry";
    const explanation =
      kind === "changed"
        ? `${subject} depends on earlier calls: ${describeDifference(difference)} when it ran first. ` +
          "It keeps state in a global variable, or draws from a generator that plim cannot seed. " +
          "Move one-time work, such as drawing a fixed design, to a `setup` function under data, and keep nothing random between calls"
        : `${subject} is not reproducible: ${describeDifference(difference)} with the same seed. ` +
          "Draw random numbers only from the generators that plim seeds, and keep none in a global variable. " +
          `If this output is a time, declare outputs: { ${difference.name || difference.series.measure}: { reproducible: false } }`;
    return new UserCodeError(`${explanation}. To accept values that vary, add reproducible: false ${entry}.`);
  }

  /** Only the series that have one of the replications are computed. */
  private createTask({ targets, replications, resetSeconds }: Check): Task {
    const observeStored = observeTable(this.table);
    const jobs = [...Map.groupBy(targets, ({ group }) => group)].map(([group, own]) => {
      const cells = own.map(({ cell }) => ({
        ...createTaskCell(cell),
        series: cell.series.filter((series) => replications.some((replication) => observeStored(series, replication))),
      }));
      return createJob(
        group,
        cells.toSorted((a, b) => a.n - b.n),
      );
    });
    const { model, data } = targets[0].group;
    return { seed: this.study.config.seed, model, data, jobs, replications, resetSeconds };
  }
}

function findBatch(batches: Batch[], { series }: Cell): Batch {
  return batches.find((batch) => series.some(({ id }) => batch.series.includes(id))) ?? batches[0];
}
