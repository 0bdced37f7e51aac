import type { Task } from "../model/task.js";
import { findFirstInteger } from "../numerics/search.js";
import type { TaskQueue } from "./task-queue.js";

/** A queue's first batch is sized by the mean time of the queues with its `workloadKey`, once this many have been timed. */
const MIN_SIMILAR_QUEUE_COUNT = 8;

/** Sums over some queues. */
interface Totals {
  timedCount: number;
  /** The time of one replication of each timed queue, and of all their remaining replications. */
  secondsEach: number;
  timedSeconds: number;
  untimedReplications: number;
}

function createTotals(): Totals {
  return { timedCount: 0, secondsEach: 0, timedSeconds: 0, untimedReplications: 0 };
}

/** Orders the tasks of one round. No operation visits every queue, since a study may have thousands. */
export class QueueSchedule {
  private startedCount = 0;
  /** The started queues that may have work, in increasing order of their time. Those that have none yet are last. */
  private readonly sortedQueues: TaskQueue[] = [];
  private readonly totals = createTotals();
  private readonly totalsByWorkload = new Map<string, Totals>();

  constructor(private readonly queues: readonly TaskQueue[]) {
    for (const queue of queues) this.addToTotals(queue, 1);
  }

  /** Every queue is timed once. Then the slowest go first, so that the round ends on small tasks and no worker idles. */
  takeTask(maxSeconds: number, previous?: TaskQueue): { queue: TaskQueue; task: Task } | undefined {
    for (let queue = this.chooseQueue(previous); queue; queue = this.chooseQueue()) {
      this.addToTotals(queue, -1);
      const task = queue.takeTask(maxSeconds, this.predictSeconds(queue));
      this.addToTotals(queue, 1);
      if (task) return { queue, task };
    }
    return undefined;
  }

  recordTime(queue: TaskQueue, replicationCount: number, seconds: number): void {
    this.addToTotals(queue, -1);
    queue.recordTime(replicationCount, seconds);
    this.addToTotals(queue, 1);
    // A queue is chosen from the end, and has seldom moved far since.
    const index = this.sortedQueues.lastIndexOf(queue);
    if (index < 0) return;
    this.sortedQueues.splice(index, 1);
    if (queue.remainingCount > 0) this.insertQueue(queue);
  }

  /** The time that the remaining replications will take. A queue that has not been timed gets the others' mean. */
  estimateSecondsLeft(workerCount: number): number | undefined {
    const { timedCount, secondsEach, timedSeconds, untimedReplications } = this.totals;
    if (timedCount === 0) return undefined;
    // The running sums have rounding errors.
    return Math.max(0, timedSeconds + (untimedReplications * secondsEach) / timedCount) / workerCount;
  }

  /** `previous` is the worker's last queue. It holds that queue's `setup`, and loading another may take longer than a task. */
  private chooseQueue(previous?: TaskQueue): TaskQueue | undefined {
    if (previous?.hasSetup && previous.remainingCount > 0) return previous;
    if (this.startedCount < this.queues.length) {
      const queue = this.queues[this.startedCount++];
      this.insertQueue(queue);
      return queue;
    }
    return this.sortedQueues.findLast(({ remainingCount }) => remainingCount > 0);
  }

  private insertQueue(queue: TaskQueue): void {
    const { sortedQueues } = this;
    const isSlower = (index: number): boolean =>
      index >= sortedQueues.length || (sortedQueues[index].seconds ?? Infinity) > (queue.seconds ?? Infinity);
    sortedQueues.splice(findFirstInteger(isSlower, -1), 0, queue);
  }

  private predictSeconds({ workloadKey }: TaskQueue): number | undefined {
    const { timedCount, secondsEach } = this.totalsByWorkload.get(workloadKey) as Totals;
    return timedCount >= MIN_SIMILAR_QUEUE_COUNT ? secondsEach / timedCount : undefined;
  }

  /** With `sign` −1, removes the queue's current terms. */
  private addToTotals({ seconds, remainingCount, workloadKey }: TaskQueue, sign: 1 | -1): void {
    for (const totals of [this.totals, this.totalsByWorkload.getOrInsertComputed(workloadKey, createTotals)]) {
      if (seconds === undefined) totals.untimedReplications += sign * remainingCount;
      else {
        totals.timedCount += sign;
        totals.secondsEach += sign * seconds;
        totals.timedSeconds += sign * seconds * remainingCount;
      }
    }
  }
}
