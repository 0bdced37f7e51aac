import { once } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { stream, Variates } from "../../numerics/random.js";
import { listSummaryWarnings } from "../../report/notes.js";
import { evaluateSpec } from "../../testing/evaluation.js";
import { planSpec } from "../../testing/planning.js";
import { CRITICAL_Z, expectMean, expectNear, summarizeValues } from "../../testing/statistics.js";
import { createSyntheticContext } from "../../testing/synthetic.js";
import { summariseMetric } from "../summary.js";

const createTreeSpec = (spec, method) => ({
  replications: 12,
  n: [300, 3000],
  data: { model: "regression", h: "sin(2*pi*x)" },
  methods: [{ method: "nested-tree", k: 10, measures: ["lr_error", "l1_error"], ...method }],
  ...spec,
});

describe("derived measures", () => {
  test("are formulas in each replication's measures and settings", async () => {
    const derived = { ratio: "lr_error^(1/r) / l1_error * k / n", loss: "log(ratio)" };
    const { values, analysis, ok } = await evaluateSpec(
      createTreeSpec({ derived, replications: 5 }, { k: "n^0.4", r: [1, 2] }),
    );
    expect(ok).toBe(true);
    const getValue = (name, r) => values(name, { n: 3000, r })[4];
    expectNear(getValue("ratio", 2), (Math.sqrt(getValue("lr_error", 2)) / getValue("l1_error")) * 3000 ** -0.6, 1e-14);
    expectNear(getValue("loss", 2), Math.log(getValue("ratio", 2)), 1e-14);
    const getSlopeDetail = (name) => analysis.find(({ measure }) => measure === name).detail;
    expect(getSlopeDetail("ratio")).toMatch(/^log mean/);
    expect(getSlopeDetail("loss")).toMatch(/^mean/);
  });

  test("fail where the formula gives no number", async () => {
    const { failures, ok } = await evaluateSpec(createTreeSpec({ n: 300, derived: { broken: "log(0 * l1_error)" } }));
    expect(ok).toBe(false);
    expect(failures[0]).toMatchObject({ cause: "the formula of broken gives -Infinity", replications: { length: 12 } });
  });

  test("with bounds, get an interval although no replication differs", async () => {
    const { summary } = await evaluateSpec(
      createTreeSpec({ n: 300, derived: { huge: { formula: "l1_error > 9", bounds: [0, 1] } } }),
    );
    expectNear(summary.at(-1).mean_upper, 1 - 0.025 ** (1 / 12), 1e-9);
  });
});

describe("best", () => {
  describe("over a tree's k", () => {
    const grid = [2, 8, 30, 100];
    const evaluateTunedTree = once(async () => {
      const claims = [{ says: "Falls", measure: "lr_error", where: { k: "best" }, slope: { below: 0 } }];
      const spec = createTreeSpec(
        { claims, derived: { twice: "2 * lr_error" } },
        { k: grid, best: { over: "k", by: "lr_error" } },
      );
      const { row, verdicts, values } = await evaluateSpec(spec);
      const getValues = (measure, k) => values(measure, { n: 3000, k });
      const chooseCandidate = (includesIndex) => {
        const errors = grid.map(
          (k) => summarizeValues(getValues("lr_error", k).filter((_, i) => includesIndex(i))).mean,
        );
        return grid[errors.indexOf(Math.min(...errors))];
      };
      return { row, verdicts, getValues, chooseCandidate };
    });

    test.each(["lr_error", "l1_error", "twice"])(
      "measures %s of each fold at the other fold's choice",
      async (measure) => {
        const { getValues, chooseCandidate } = await evaluateTunedTree();
        const choices = [0, 1].map((fold) => chooseCandidate((i) => i % 2 !== fold));
        const expected = getValues(measure, 2).map((_, j) => getValues(measure, choices[j % 2])[j]);
        expect(getValues(measure, "best")).toEqual(expected);
      },
    );

    test("reports the choice of all the replications", async () => {
      const { row, chooseCandidate } = await evaluateTunedTree();
      const chosen = String(chooseCandidate(() => true));
      expect(row("lr_error", { n: 3000, k: "best" })).toMatchObject({ chosen, at_edge: false });
    });

    test("can be the subject of a claim", async () => {
      expect((await evaluateTunedTree()).verdicts).toContain("claim held");
    });
  });

  test("says when the choice is at the edge of the grid", async () => {
    const { summary, study } = await evaluateSpec(
      createTreeSpec({ n: 3000 }, { k: ["n^0.1", "n^0.2"], best: { over: "k", by: "l1_error" } }),
    );
    expect(summary.at(-1)).toMatchObject({ k: "best", chosen: "n^0.2", at_edge: true });
    const rows = study.metrics.map((row, i) => ({ ...row, ...row.info, cell: row.subject.cell, summary: summary[i] }));
    expect(listSummaryWarnings(study, rows).join()).toContain("at the edge of its grid");
  });

  describe("among equal candidates", () => {
    /** Returns 2000 independent summary lines for a grid of 2 candidates, and for one of 8. */
    const simulateGrids = once(async () => {
      const { normal } = new Variates(stream("equals"));
      const samples = [];
      for (const k of [
        [1, 2],
        [1, 2, 3, 4, 5, 6, 7, 8],
      ]) {
        const study = await planSpec(
          createTreeSpec(
            { n: 100, replications: 40 },
            { k, measures: "l1_error", best: { over: "k", by: "l1_error" } },
          ),
        );
        const lines = Array.from({ length: 2000 }, () =>
          summariseMetric(study.metrics.at(-1), createSyntheticContext(study, normal)),
        );
        samples.push({ means: lines.map(({ mean }) => mean), standardErrors: lines.map(({ mcse }) => mcse) });
      }
      return samples;
    });

    test("has no selection bias", async () => {
      for (const { means } of await simulateGrids()) expectMean(means, 0);
    });

    test("underestimates its standard error by at most a sixth", async () => {
      for (const { means, standardErrors } of await simulateGrids()) {
        const ratio = summarizeValues(standardErrors).mean / summarizeValues(means).sd;
        expect(ratio).toBeGreaterThan(5 / 6 - CRITICAL_Z / Math.sqrt(4000));
      }
    });
  });
});

test.each([
  [{ derived: { gap: "l1_eror" } }, {}, 'unknown name "l1_eror". Did you mean "l1_error"'],
  [{ derived: { l1_error: "2 * lr_error" } }, {}, "already has a measure named l1_error"],
  [{ derived: { size: "2 * n" } }, {}, "reads no measure"],
  [{ derived: { odd: "l1_error * noise" } }, {}, "no cell has l1_error and a numeric noise"],
  [{}, { best: { over: "k", by: "l1_error" } }, "k must be swept"],
  [{}, { k: [3, 9], best: { over: "n", by: "l1_error" } }, '"n" is not a setting of this method'],
  [{}, { k: [3, 9], best: { over: "k", by: "leaves" } }, 'does not measure "leaves"'],
])("%o %o is refused", async (spec, method, message) => {
  await expect(planSpec(createTreeSpec(spec, method))).rejects.toThrow(message);
});
