import { describe, expect, test } from "vitest";
import { stream, Variates } from "../numerics/random.js";
import { evaluateProbe, evaluateSpec } from "../testing/evaluation.js";
import { createProbePlugin, createProbeSpec, createSandbox } from "../testing/sandbox.js";
import { CRITICAL_Z, expectNear, summarizeValues } from "../testing/statistics.js";
import { createSyntheticContext, planCurves } from "../testing/synthetic.js";
import { listAnalysisLines } from "./evaluate-study.js";
import { summariseMetric } from "./summary.js";

test.each([
  ["mean", "normal"],
  ["median", { family: "student-t", df: 1.5 }],
])(
  "over 500 repeats, every error of a %s agrees with the spread, although cells share their data",
  async (statistic, noise) => {
    const study = await planCurves(
      {
        contrasts: [{ measure: "l1_error", where: { n: 100 }, of: { q: 0.6 }, minus: { q: 0.7 } }],
        crossings: [{ measure: "l1_error", over: "q" }],
      },
      { noise },
    );
    const { normal } = new Variates(stream("repeats"));
    const repeats = Array.from({ length: 500 }, () => {
      const shared = Array.from({ length: 61 }, normal);
      const context = createSyntheticContext(
        study,
        ({ columns: { n, q } }, j) => (n / 100) ** (10 * (q - 0.62)) * Math.exp(0.5 * shared[j] + 0.2 * normal()),
      );
      const row = summariseMetric(study.metrics[0], context);
      expect(row.statistic).toBe(statistic);
      return [
        { estimate: row[statistic], lower: row[`${statistic}_lower`], upper: row[`${statistic}_upper`] },
        ...listAnalysisLines(context),
      ];
    });
    const truths = [statistic === "mean" ? Math.exp(0.145) : 1, -0.2, 0.8, 0, 0.62];
    for (const [i, truth] of truths.entries()) {
      const lines = repeats.map((repeat) => repeat[i]);
      const covered = lines.filter(({ lower, upper }) => lower < truth && truth < upper).length / 500;
      expect(covered, `line ${i}`).toBeGreaterThan(0.95 - CRITICAL_Z * Math.sqrt((0.95 * 0.05) / 500));
      // A spread from 500 repeats is itself uncertain by 1 / √1000; a median's error is good to a tenth at this size.
      const tolerance = CRITICAL_Z / Math.sqrt(1000) + (statistic === "median" ? 0.1 : 0);
      if (i > 0)
        expectNear(
          Math.sqrt(summarizeValues(lines.map(({ se }) => se * se)).mean) /
            summarizeValues(lines.map(({ estimate }) => estimate)).sd,
          1,
          tolerance,
          `line ${i}`,
        );
    }
  },
);

test("in a study, mcse agrees with the spread over 500 repeats", async () => {
  const { summary: rows, values } = await evaluateProbe(
    ({ random, mode }) => random(mode)() ** 2,
    { n: 1, replications: 10 },
    { mode: Array.from({ length: 500 }, (_, i) => `repeat ${i}`) },
  );
  expectNear(
    Math.sqrt(summarizeValues(rows.map(({ mcse }) => mcse * mcse)).mean) /
      summarizeValues(rows.map(({ mean }) => mean)).sd,
    1,
    CRITICAL_Z / Math.sqrt(1000),
  );
  const expectedSummary = summarizeValues(values("score"));
  for (const [column, value] of Object.entries({
    mean: expectedSummary.mean,
    mcse: expectedSummary.se,
    sd: expectedSummary.sd,
  }))
    expectNear(rows[0][column], value, 1e-15);
});

describe("claims", () => {
  const getVerdict = async (claim, value, noise) => {
    const study = await planCurves({ claims: [{ says: "it", measure: "l1_error", ...claim }] }, { noise });
    return listAnalysisLines(createSyntheticContext(study, value))[0].verdict;
  };
  /** Mean 1, with a standard error of 0.01. */
  const getSteadyValue = (_, j) => 1 + (j % 2 ? 1 : -1) * 0.01 * Math.sqrt(59);

  test("allow for how many rows they cover", async () => {
    const claim = { value: { below: 1.03 } };
    expect(await getVerdict({ ...claim, where: { n: 100, q: 0.6 } }, getSteadyValue)).toBe("held");
    expect(await getVerdict(claim, getSteadyValue)).toBe("undecided");
    expect(await getVerdict({ value: { above: 1.05 } }, getSteadyValue)).toBe("contradicted");
  });

  test("are undecided on incomplete rows", async () => {
    const getValue = (row, j) => (j > 50 ? Number.NaN : getSteadyValue(row, j));
    expect(await getVerdict({ value: { below: 2 } }, getValue)).toBe("undecided");
  });

  test("are undecided on a mean of infinite variance", async () => {
    const claim = { value: { below: 2 }, statistic: "mean" };
    expect(await getVerdict(claim, getSteadyValue, { family: "pareto", shape: 2 })).toBe("undecided");
  });

  test("are undecided on a slope through a mean of 0", async () => {
    expect(await getVerdict({ slope: { below: 0 } }, ({ columns }) => +(columns.n < 10_000))).toBe("undecided");
  });

  test("fail the run when contradicted, unless they are conjectures", async () => {
    const sandbox = createSandbox({ "probe.ts": createProbePlugin("return u;") });
    for (const conjecture of [false, true]) {
      sandbox.write(
        "study.yaml",
        createProbeSpec({ claims: [{ says: "Negative", measure: "score", value: { below: 0 }, conjecture }] }),
      );
      expect(await sandbox.runCli("run", "study.yaml", "--no-report")).toMatchObject({
        status: conjecture ? 0 : 1,
        stdout: expect.stringContaining("contradicted: Negative"),
      });
    }
  });
});

describe("in a study", () => {
  const createClaim = (statement) => ({ says: "It", measure: "score", ...statement });

  test("a mass that has been 0 so far is undecided, on an interval within [0, 1]", async () => {
    const { summary, analysis, verdicts } = await evaluateSpec({
      replications: 10,
      n: 400,
      data: { model: "binary", f0: "step" },
      methods: [{ method: "uniform-mixture", nu: { family: "geometric", mean: 5 }, epsilon: 0.15, draws: 50 }],
      claims: [{ below: 5e-5 }, { above: 5e-5 }].map((value) => createClaim({ measure: "l1_mass", value })),
    });
    expect(analysis.slice(0, 4).map(({ verdict }) => verdict)).toEqual(new Array(4).fill("undecided"));
    expect(verdicts).toMatch(/undecided: .* \[.*\]; the confidence interval contains the bound 0.00005/);
    for (const row of summary.filter(({ measure }) => measure.endsWith("_mass"))) {
      expect(row.mean_lower).toBeGreaterThanOrEqual(0);
      expect(row.mean_upper).toBeGreaterThan(0.3);
      expect(row.mean_upper).toBeLessThanOrEqual(1);
    }
  });

  test("rounding error does not decide a claim on a slope", async () => {
    const { analysis } = await evaluateSpec({
      replications: 30,
      data: { model: "binary", f0: 0.5 },
      n: [100, 300, 1000],
      methods: [
        { method: "uniform-mixture", nu: { family: "fixed", m: [3, 5, 7] }, draws: 5, measures: "jumps_median" },
      ],
      claims: [{ below: 0 }, { above: 0 }].map((slope) => createClaim({ measure: "jumps_median", slope })),
    });
    expect(new Set(analysis.slice(0, 8).map(({ verdict }) => verdict))).toEqual(new Set(["undecided"]));
  });

  test("an undecided claim names its groups, each with its reason", async () => {
    const { verdicts } = await evaluateProbe(
      ({ u, mode }) => ({ flat: 0, rare: 5 * (u < 0.04), near: 2 * u, far: u / 9 })[mode],
      { claims: [createClaim({ value: { below: 1 } })] },
      { mode: ["flat", "rare", "near", "far"] },
    );
    expect(verdicts).toContain("1 held, 3 undecided");
    expect(verdicts).toMatch(/at mode = flat: 0; no spread/);
    expect(verdicts).toMatch(/at mode = rare: .*; a few replications account for/);
    expect(verdicts).toMatch(/at mode = near: .*; the confidence interval contains the bound 1/);
  });

  test("standard errors are correct at any scale", async () => {
    const { summary, analysis } = await evaluateProbe(
      ({ mode, y, n, u }) => (Number(mode) * (1 + y[n - 1] + u)) / n,
      { n: [10, 20], contrasts: [{ measure: "score", of: { n: 10 }, minus: { n: 20 } }] },
      { mode: ["1", "1e-170", "1e200"] },
    );
    const contrasts = analysis.filter(({ kind }) => kind === "contrast");
    for (const [i, scale] of [1, 1e-170, 1e200].entries()) {
      for (const name of ["mcse", "sd", "mean_lower"])
        expectNear(summary[2 * i][name] / scale / summary[0][name], 1, 1e-12);
      for (const name of ["se", "upper"]) expectNear(contrasts[i][name] / scale / contrasts[0][name], 1, 1e-12);
      expectNear(analysis[i].se, analysis[0].se, 1e-12);
    }
  });

  test("a replication that fails on both sides of a contrast counts once", async () => {
    const { summary, analysis } = await evaluateProbe(
      ({ u, random, mode }) => {
        if (u < 0.3) throw new Error("no");
        return random(mode)();
      },
      { contrasts: [{ measure: "score", of: { mode: "a" }, minus: { mode: "b" } }] },
      { mode: ["a", "b"] },
    );
    expect(analysis[0].note).toBe(`${summary[0].failed} failed replication(s) left out`);
  });

  test("a warning cannot make a run incomplete", async () => {
    const source = createProbePlugin("return 1 + u;").replace("score: {", 'score: { warning: "incomplete pooling",');
    const sandbox = createSandbox({ "probe.ts": source, "study.yaml": createProbeSpec() });
    expect((await sandbox.runCliOrThrow("run", "study.yaml", "--no-report")).stdout).not.toContain(
      "have not been computed",
    );
    expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject([
      { note: "incomplete pooling", completeness: "complete" },
    ]);
  });
});
