import { once, range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { ReplicationTable } from "../model/replication-table.js";
import { expectClose } from "../testing/close.js";
import { evaluateEstimator, evaluateProbe, evaluateTable } from "../testing/evaluation.js";
import { listUnlistedOutputs } from "./estimators/outputs.js";
import { createEvaluationContext, evaluateMetric } from "./evaluate.js";
import { listFailures, listWarnings } from "./failures.js";
import { isIncomplete, summariseMetric } from "./summary.js";

const FAILS = Number.NaN;

test("a row has the moments, quantiles and counts of its values", async () => {
  const { summary } = await evaluateTable({ a: [...range(21).map((j) => (20 - j) ** 2), FAILS] });
  const sd = Math.sqrt((722_666 - 2870 ** 2 / 21) / 20);
  expectClose(summary[0], { mean: 2870 / 21, sd, mcse: sd / Math.sqrt(21), statistic: "mean" });
  expectClose(summary[0], { q05: 1, q25: 25, median: 100, q75: 225, q95: 361, median_lower: 25, median_upper: 225 });
  expect(summary[0]).toMatchObject({
    used: 21,
    failed: 1,
    missing: 0,
    completeness: "complete",
    note: "",
    chosen: "",
    at_edge: false,
  });
});

const evaluateFailingStudy = once(() =>
  evaluateProbe(() => FAILS, {
    measures: ["score", "failure_rate"],
    derived: { twice: "2 * score" },
    allow_failures: 0.9,
  }),
);

test("every row of a cell that stopped early is marked as stopped", async () => {
  const stopped = { missing: 10, completeness: "stopped", note: "stopped early: the first 20 replications all failed" };
  expect((await evaluateFailingStudy()).summary).toMatchObject([
    { ...stopped, failed: 20, q05: Number.NaN },
    { ...stopped, mean: 1, used: 20 },
    stopped,
  ]);
});

test("a study whose cell stopped early is a complete, failed run", async () => {
  const { complete, ok } = await evaluateFailingStudy();
  expect(complete).toBe(true);
  expect(ok).toBe(false);
});

test("a row with no computed replication is incomplete", async () => {
  const { study } = await evaluateFailingStudy();
  for (const row of study.metrics) {
    const line = summariseMetric(row, createEvaluationContext(study, new ReplicationTable(study)));
    expect(line).toMatchObject({ used: 0, missing: 30, completeness: "incomplete", note: "incomplete" });
    expect(isIncomplete(line)).toBe(true);
  }
});

test("the mean of a heavy-tailed measure has no confidence interval", async () => {
  const [heavy] = (await evaluateTable({ a: range(9) }, {}, {}, { heavyTailed: () => true })).summary;
  expect(heavy).toMatchObject({
    statistic: "median",
    mean_lower: Number.NaN,
    note: expect.stringMatching(/^heavy-tailed/),
  });
});

test("the sign of a row's mean selects its measure's warning", async () => {
  const { summary } = await evaluateTable(
    { a: [0, 2], b: [0, 0], c: [-1, 0] },
    {},
    {},
    { warning: "some", warningAtZero: "none" },
  );
  expect(summary.map(({ note }) => note)).toEqual(["some", "none", ""]);
});

test("values are inferred to be a proportion only if their distinct values are 0 and 1", async () => {
  const table = { both: [0, 1, FAILS], zeros: [0, 0, 0], ones: [1, 1, 1], more: [0, 1, 0.5] };
  const { summary } = await evaluateTable(table);
  expectClose(
    summary.slice(0, 3).map((row) => row.mean_upper),
    [Math.sqrt(0.975), Number.NaN, Number.NaN],
  );
  expect(summary[3].mean_upper).toBeGreaterThan(1);
});

test("a declared proportion has a binomial interval even if all its values are 0", async () => {
  const declared = await evaluateTable({ zeros: [0, 0, 0] }, {}, {}, { proportion: true });
  expectClose(declared.summary[0].mean_upper, 1 - Math.cbrt(0.025));
});

test("complete cases exclude the union of the methods' failed replications", async () => {
  const { summary } = await evaluateTable(
    { a: [FAILS, 2, 3, FAILS, 5, 6], b: [10, FAILS, 30, FAILS, 50, 70] },
    { successes: "common" },
  );
  const counts = { used: 3, failed: 3, missing: 0, note: "1 of the failures are other methods'" };
  expectClose(summary, [
    { mean: 14 / 3, ...counts },
    { mean: 50, ...counts },
  ]);
});

describe("complete cases", () => {
  async function summariseBesideOtherMethod(replications, getOtherValue) {
    const { summary } = await evaluateProbe(({ mode, j }) => (mode === "other" ? getOtherValue(j) : j), {
      successes: "common",
      methods: [{ method: "probe" }, { method: "probe", mode: "other", replications }],
    });
    return summary[0];
  }

  test("ignore a method beyond its replication count", async () => {
    const row = await summariseBesideOtherMethod(3, (j) => (j === 3 ? FAILS : 0));
    expect(row).toMatchObject({ used: 29, failed: 1, missing: 0 });
  });

  test("count the replications after a method's early stop as failures", async () => {
    expect(await summariseBesideOtherMethod(25, () => FAILS)).toMatchObject({ used: 5, failed: 25, mean: 28 });
  });
});

describe("the lists of failures and warnings", () => {
  const evaluateUnstableStudy = once(() =>
    evaluateProbe(({ j, warn }) => {
      if (j % 10 === 2) warn("slow");
      if (j % 7 === 0) throw new Error(j % 2 ? "odd" : "even");
      return j;
    }),
  );

  test("group failures by cause", async () => {
    expect(listFailures((await evaluateUnstableStudy()).context)).toMatchObject([
      { cause: "odd", replications: [7, 21] },
      { cause: "even", replications: [14, 28] },
    ]);
  });

  test("apply a replication filter to failures", async () => {
    const { context } = await evaluateUnstableStudy();
    expect(listFailures(context, (j) => j > 21)).toMatchObject([{ cause: "even", replications: [28] }]);
  });

  test("group warnings by cause", async () => {
    const { context } = await evaluateUnstableStudy();
    expect(listWarnings(context)).toMatchObject([{ cause: "slow", replications: [2, 12, 22] }]);
  });

  describe.each([
    ["failure", listFailures, 7],
    ["warning", listWarnings, 2],
  ])("give a replay command for a %s", (_name, listLines, firstReplication) => {
    test("with its first replication", async () => {
      const { study, context } = await evaluateUnstableStudy();
      expect(listLines(context)[0].replay("a.yaml")).toBe(
        `plim replay a.yaml --cell ${study.metrics[0].subject.cell.id} --replication ${firstReplication}`,
      );
    });

    test("with an overridden seed", async () => {
      const { study, results, context } = await evaluateUnstableStudy();
      const [line] = listLines(createEvaluationContext({ ...study, input: { seed: 4 } }, results));
      expect(line.replay("a.yaml")).toBe(`${listLines(context)[0].replay("a.yaml")} --seed=4`);
    });
  });
});

test("the outputs that no row lists are kept under their own estimand", async () => {
  const { context } = await evaluateEstimator(
    ({ j }) => ({ steps: j, "a.se": 2 * j, "a.estimate": 3 * j, "b.estimate": 4 * j }),
    { replications: 2, truth: { a: 0, b: 0 }, measures: ["bias", "estimate"] },
  );
  const outputs = listUnlistedOutputs(context);
  expect(outputs.map(({ columns, measure, values }) => [columns.estimand, measure, ...values])).toEqual([
    ["a", "se", 2, 4],
    ["a", "steps", 1, 2],
    ["b", "steps", 1, 2],
  ]);
});

test("a method that is not an estimator has no unlisted outputs", async () => {
  const plain = await evaluateProbe(() => 1);
  expect(listUnlistedOutputs(plain.context)).toEqual([]);
});

test("a rate can be evaluated on a subset of the replications", async () => {
  const measures = ["score", "failure_rate"];
  const { study, context } = await evaluateTable({ a: [FAILS, 1, 1, FAILS] }, { measures });
  expect([...evaluateMetric(study.metrics[1], context, { filter: (j) => j <= 2 }).values]).toEqual([
    1,
    0,
    Number.NaN,
    Number.NaN,
  ]);
});

test("a failure rate has no note if the early stop is at the last replication", async () => {
  const { summary } = await evaluateProbe(() => FAILS, { measures: ["score", "failure_rate"], replications: 20 });
  expect(summary[1].note).toBe("");
});
