import { describe, expect, test } from "vitest";
import { evaluateStudy } from "../metrics/evaluate-study.js";
import { ReplicationTable } from "../model/replication-table.js";
import { computeRounds, createProbeMethod, evaluateProbe, loadSpec } from "../testing/evaluation.js";
import { summarizeValues } from "../testing/statistics.js";
import { InputError } from "../util/errors.js";
import { createRunContext, getReplicationCounts } from "./stopping.js";

/** A uniform with mean 0 and the standard deviation in `mode`, or for `p0.1` an event of probability 0.1. */
const drawScore = ({ mode, u }) =>
  mode.startsWith("p") ? +(u < Number(mode.slice(1))) : Number(mode) * Math.sqrt(12) * (u - 0.5);
const PRECISION_RULE = { least: 20, most: 3000, until: { score: 0.05 } };

test("each cell stops when its MCSE reaches the target", async () => {
  const { summary, computed } = await evaluateProbe(
    drawScore,
    { replications: PRECISION_RULE },
    { mode: ["0.1", "1", "2"] },
  );
  const [lowVarianceRow, ...otherRows] = summary;
  expect(lowVarianceRow.used).toBeLessThan(50);
  for (const { mode, used, mcse } of otherRows) {
    expect(mcse).toBeLessThanOrEqual(0.05);
    expect(used).toBeLessThanOrEqual(1.5 * (mode / 0.05) ** 2);
  }
  expect(computed).toBe(summary.reduce((total, { used }) => total + used, 0));
});

test("a cell that reaches `most` before the target is complete, with a note", async () => {
  const { summary, computed } = await evaluateProbe(drawScore, { replications: PRECISION_RULE }, { mode: ["9", "p0"] });
  const note = "reached the most replications, 3000, before it was precise";
  expect(summary).toMatchObject(new Array(2).fill({ used: 3000, note, completeness: "complete" }));
  expect(computed).toBe(6000);
});

test("each stopping group stops when its claims are decided", async () => {
  const claims = [
    { says: "below", measure: "score", where: { mode: ["0.1", "2"] }, value: { below: 0.4 } },
    { says: "alike", measure: "score", contrast: { of: { mode: "2" }, minus: { mode: "1.9" }, below: 1 } },
  ];
  const { summary, analysis: lines } = await evaluateProbe(
    drawScore,
    { replications: { most: 5000, until: "decided" }, claims },
    { mode: ["0.1", "2", "1.9", "7"] },
  );
  const [lowVarianceCount, highVarianceCount, pairedCount, unclaimedCount] = summary.map(({ used }) => used);
  expect(lowVarianceCount).toBe(20);
  expect(unclaimedCount).toBe(20);
  expect(pairedCount).toBe(highVarianceCount);
  expect(highVarianceCount).toBeGreaterThan(100);
  expect(highVarianceCount).toBeLessThan(5000);
  expect(lines.filter(({ kind }) => kind === "claim").map(({ verdict }) => verdict)).toEqual(["held", "held"]);
  expect(lines.find(({ kind }) => kind === "contrast").confidence).toBeCloseTo(1 - 0.01 / 18, 12);
});

test("skewed values continue to the first checkpoint after 300, however small their MCSE", async () => {
  const { summary } = await evaluateProbe(({ u }) => -Math.log(u), {
    replications: { most: 2000, until: { score: 1 } },
  });
  expect(summary[0].used).toBeGreaterThanOrEqual(300);
  expect(summary[0].used).toBeLessThan(1.2 * 300);
});

test("symmetric values that are precise stop at `least`", async () => {
  const { summary } = await evaluateProbe(({ j }) => Math.sin(j), {
    replications: { most: 2000, until: { score: 1 } },
  });
  expect(summary[0].used).toBe(20);
});

test("a cell that always fails stops before `most`", async () => {
  const throwError = () => {
    throw new Error("no");
  };
  const { ok, summary } = await evaluateProbe(throwError, { replications: PRECISION_RULE });
  expect(ok).toBe(false);
  expect(summary).toMatchObject([{ used: 0, failed: 20 }]);
});

describe("an invalid stopping rule is rejected", () => {
  const contrasts = [{ measure: "score", of: { mode: "1" }, minus: { mode: "2" } }];
  const methods = [
    { method: "probe", mode: "1" },
    { method: "probe", mode: "2", replications: 30 },
  ];
  test.each([
    [{ replications: { ...PRECISION_RULE, until: { scor: 1 } } }, 'Did you mean "score"'],
    [{ replications: { ...PRECISION_RULE, until: "decided" } }, "nothing to decide"],
    [{ replications: { ...PRECISION_RULE, until: "decide" } }, 'Did you mean "decided"'],
    [{ replications: { ...PRECISION_RULE, most: 10 } }, "least (20) must not be above most (10)"],
    [{ replications: PRECISION_RULE, methods, contrasts }, "need the same replications: mode = 1; mode = 2"],
  ])("with the message of case %#", async (extra, message) => {
    const error = await evaluateProbe(drawScore, extra).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  });
});

test("a cell stops at the first checkpoint at which every row with a target meets it", async () => {
  const value = ({ j }) => Math.sin(j);
  const replications = { least: 10, most: 100, until: { score: 0.5, twice: 0.3 } };
  const { summary } = await evaluateProbe(value, {
    replications,
    derived: { twice: "2 * score", other: "99 * score" },
  });
  const computeMcse = (count) => summarizeValues(Array.from({ length: count }, (_, i) => 2 * Math.sin(i + 1))).se;
  const expected = [10, 12, 14, 16, 19, 22, 26, 31].find((count) => computeMcse(count) <= 0.3);
  expect(summary).toMatchObject(new Array(3).fill({ used: expected, note: "" }));
});

test.each([
  ["is precise only at `most`", ({ j }) => j % 2, { score: 0.15 }, ""],
  [
    "has its spread in one replication",
    ({ j }) => (j === 1 ? 1.5 : 1 + j / 1e6),
    { score: 1 },
    ", before it was precise",
  ],
  ["is precise but skewed", ({ j }) => 1 + (j % 7) ** 3 / 1000, { score: 1 }, ""],
  ["leaves a claim undecided", ({ j }) => (-1) ** j, "decided", ", before its claims were decided"],
])("a cell that %s continues to `most`", async (_, value, until, noteSuffix) => {
  const claims = [9, 0].map((below) => ({ says: `Below ${below}`, measure: "score", value: { below } }));
  const { summary } = await evaluateProbe(value, { replications: { least: 10, most: 14, until }, claims });
  expect(summary).toMatchObject([{ used: 14 }]);
  expect(summary[0].note.split("; ")[0]).toBe(`reached the most replications, 14${noteSuffix}`);
});

test("a cell that always fails delays neither its claim nor the cell that it is compared with", async () => {
  const value = ({ mode, j }) => (mode === "a" ? Number.NaN : j % 2);
  const claims = [{ says: "It", measure: "score", contrast: { of: { mode: "a" }, minus: { mode: "b" }, below: 0 } }];
  for (const [until, used] of [
    ["decided", 20],
    [{ score: 0.1 }, 28],
  ]) {
    const { summary } = await evaluateProbe(
      value,
      { replications: { least: 20, most: 200, until }, claims },
      { mode: ["a", "b"] },
    );
    expect(summary.map((row) => row.used)).toEqual([0, used]);
  }
});

test.each([
  [
    2,
    [
      ["a 0.2", "b 0.2"],
      ["a 0.8", "b 0.8"],
    ],
  ],
  [3, [["a 0.2", "b 0.8"], ["b 0.2"], ["a 0.8"]]],
  [5, [["a 0.2"], ["b 0.2"], ["a 0.8"], ["b 0.8"], []]],
])(
  "%d shards each complete whole stopping groups, and divide the fixed cells' replications",
  async (count, expected) => {
    const spec = {
      replications: { least: 20, most: 200, until: { score: 0.1 } },
      n: 1,
      data: { model: "binary", f0: [0.2, 0.8] },
      methods: [
        { method: "probe", mode: ["a", "b"] },
        { method: "probe", mode: "fixed", replications: 30 },
      ],
    };
    for (const [i, stoppingGroups] of expected.entries()) {
      const study = await loadSpec(spec, { method: createProbeMethod(({ j }) => j % 2) });
      const table = new ReplicationTable(study);
      const computed = await computeRounds(study, table, { index: i + 1, count });
      const finished = evaluateStudy(createRunContext(study, table)).summary.filter(({ used }) => used === 28);
      expect(finished.map(({ columns }) => `${columns.mode} ${columns.f0}`)).toEqual(stoppingGroups);
      expect(computed).toBe(28 * stoppingGroups.length + 60 / count);
    }
  },
);

test("a cell that always fails stops at the same checkpoint when its replications are already stored", async () => {
  const { study, results } = await evaluateProbe(() => Number.NaN, { replications: { ...PRECISION_RULE, least: 10 } });
  const { id } = study.metrics[0].subject.cell;
  expect(getReplicationCounts(study, results).get(id).count).toBe(22);
  // A copy of the plan has no cached counts, so its rule starts again from the first checkpoint.
  expect(getReplicationCounts({ ...study }, results).get(id).count).toBe(22);
});

test("a checkpoint is not evaluated while any measure has a missing replication", async () => {
  const methods = [{ method: "rate-function", alpha: 1 }];
  const study = await loadSpec({
    replications: { least: 3, most: 9, until: { psi: 1e-9 } },
    n: 1,
    data: { model: "binary", f0: 0.5 },
    methods,
  });
  const results = new ReplicationTable(study);
  const [
    {
      codeHash: code,
      cells: [{ id, series }],
    },
  ] = study.groups;
  const addAndGetCount = (seriesIndex, replications) => {
    const values = Float64Array.from(replications);
    results.add({ code, series: [series[seriesIndex].id], replications, values, failures: [], pictures: [] });
    return getReplicationCounts(study, results).get(id).count;
  };
  expect(addAndGetCount(0, [1, 2, 3])).toBe(3);
  expect(addAndGetCount(1, [2, 3])).toBe(3);
  expect(addAndGetCount(1, [1])).toBe(4);
});
