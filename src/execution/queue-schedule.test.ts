import { describe, expect, test } from "vitest";
import { PLANNED_COUNTS } from "../model/replication-counts.js";
import { ReplicationTable } from "../model/replication-table.js";
import { planSpec } from "../testing/planning.js";
import { QueueSchedule } from "./queue-schedule.js";
import { createQueues } from "./task-queue.js";

/** A schedule with one queue of 100 replications for each of 10 data settings and each method. */
async function createSchedule(overrides: object = {}) {
  const study = await planSpec({
    replications: 100,
    n: 10,
    data: { model: "binary", f0: { from: 0.05, to: 0.5, points: 10 } },
    methods: [{ method: "nested-tree", measures: "l1_error" }],
    ...overrides,
  });
  const round = { shard: { index: 1, count: 1 }, counts: PLANNED_COUNTS, includes: () => true };
  const queues = createQueues(study, new ReplicationTable(study), round, false);
  const schedule = new QueueSchedule(queues);
  /** Takes up to `taskCount` tasks. A replication of the queue at `index` takes `getSeconds(index)`. */
  const runTasks = (taskCount: number, getSeconds: (index: number) => number) => {
    const tasks: { index: number; replications: number[] }[] = [];
    while (tasks.length < taskCount) {
      const next = schedule.takeTask(Infinity);
      if (!next) break;
      const [index, { replications }] = [queues.indexOf(next.queue), next.task];
      schedule.recordTime(next.queue, replications.length, replications.length * getSeconds(index));
      tasks.push({ index, replications });
    }
    return tasks;
  };
  return { schedule, runTasks };
}

describe("a schedule", () => {
  test("yields each replication of each queue once", async () => {
    const { runTasks } = await createSchedule();
    const keys = runTasks(Infinity, (index) => 1e-4 * 2 ** index).flatMap(({ index, replications }) =>
      replications.map((replication) => `${index} ${replication}`),
    );
    expect(keys).toHaveLength(1000);
    expect(new Set(keys).size).toBe(1000);
  });

  test("finishes the queues in decreasing order of their measured times", async () => {
    const { runTasks } = await createSchedule();
    const laterTasks = runTasks(Infinity, (index) => 1 + ((3 * index) % 10)).slice(10);
    expect([...new Set(laterTasks.map(({ index }) => index))]).toEqual([3, 6, 9, 2, 5, 8, 1, 4, 7, 0]);
  });

  test("gives the untimed queues the mean time of the others", async () => {
    const { schedule, runTasks } = await createSchedule();
    runTasks(2, (index) => [1, 3][index]);
    expect(schedule.estimateSecondsLeft(2)).toBeCloseTo((99 * 1 + 99 * 3 + 800 * 2) / 2, 9);
  });
});

describe("the first batch of a queue", () => {
  const METHODS = { methods: [{ method: ["nested-tree", "refit-tree"], measures: "l1_error" }] };

  test.for([
    ["20 replications if similar queues were fast", {}, 10, 1e-5, 20],
    ["1 replication if similar queues were slow", {}, 10, 0.1, 1],
    ["1 replication under a time limit", { time_limit: 100 }, 10, 1e-5, 1],
    ["1 replication if only another method was timed", METHODS, 11, 1e-5, 1],
  ] as const)("has %s", async ([, overrides, taskCount, seconds, expected]) => {
    const { runTasks } = await createSchedule(overrides);
    expect(runTasks(taskCount, () => seconds).at(-1)?.replications).toHaveLength(expected);
  });
});
