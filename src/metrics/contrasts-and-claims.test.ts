import { once, range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { identifyMetric } from "../baseline/entry.js";
import { createAnalysisGraph } from "../plan/create-plan.js";
import { expectClose } from "../testing/close.js";
import { evaluateEstimator, evaluateProbe, evaluateTable } from "../testing/evaluation.js";
import { summarizeValues } from "../testing/statistics.js";
import { describeClaims } from "./claims.js";
import { createEvaluationContext } from "./evaluate.js";
import { listAnalysisLines } from "./evaluate-study.js";

const SIDES = { of: { mode: "a" }, minus: { mode: "b" } };
const a = range(10).map((j) => 3 + j + Math.sin(j));
const b = range(10).map((j) => j * 1.1);
const differences = a.map((value, j) => value - b[j]);

describe("a contrast", () => {
  const evaluateContrast = async (table, spec, info, keys) => {
    const { lines } = await evaluateTable(
      table,
      { contrasts: [{ measure: "score", ...SIDES, ...keys }], ...spec },
      {},
      info,
    );
    return lines("contrast").at(-1);
  };

  test("is the mean of the paired differences", async () => {
    const { mean, se } = summarizeValues(differences);
    expectClose(await evaluateContrast({ a, b }), { estimate: mean, se, used: 10, note: "" });
  });

  test("names its two sides", async () => {
    expect(await evaluateContrast({ a, b })).toMatchObject({ minuend: "mode = a", detail: "minus mode = b" });
  });

  test("of medians is the median of the differences, which rounding cannot decide", async () => {
    const sorted = differences.toSorted((x, y) => x - y);
    const expected = { estimate: (sorted[4] + sorted[5]) / 2, lower: sorted[1], upper: sorted[8] };
    expectClose(await evaluateContrast({ a, b }, {}, {}, { statistic: "median" }), expected);
    const rounded = { a: a.map((value) => 1e3 + value + 1e-12), b: a.map((value) => 1e3 + value) };
    expect((await evaluateContrast(rounded, {}, {}, { statistic: "median" })).lower).toBeLessThan(0);
  });

  test("of bounded values has the range of their difference", async () => {
    const table = { a: a.map(() => 5), b: b.map(() => 2) };
    const failing = { a: [...table.a, Number.NaN], b: [...table.b, 2] };
    for (const [values, spec] of [
      [table, {}],
      [table, { allow_failures: 0.1 }],
      [failing, { allow_failures: 0.1, successes: "common" }],
    ])
      expectClose(await evaluateContrast(values, spec, { bounds: [2, 5] }), {
        lower: -3 + 6 * 0.025 ** (1 / 10),
        upper: 3,
      });
  });

  test("of values bounded on one side has no interval while either side has no spread", async () => {
    const table = { a: a.map((_, j) => (j === 0 ? 0.1 : 0)), b };
    expectClose(await evaluateContrast(table, {}, { bounds: [0, Infinity] }), { lower: Number.NaN, upper: Number.NaN });
  });

  test("of a bounded mean and another takes the bounded side's margin", async () => {
    const { lines, row } = await evaluateTable(
      { a: a.map((_, j) => j % 2), b: b.map((value) => value / 1e9) },
      { contrasts: [{ measure: "score", ...SIDES }] },
    );
    expectClose(lines("contrast"), [{ lower: row("score").mean_lower, upper: row("score").mean_upper }], 7);
  });

  test("can be of two measures, one of which is an aggregate", async () => {
    const contrasts = [{ measure: "rmse", of: { measure: "rmse" }, minus: { measure: "bias" } }];
    const { lines } = await evaluateEstimator(({ j }) => ({ estimate: [1, 7][j - 1] }), {
      replications: 2,
      measures: ["rmse", "bias"],
      contrasts,
    });
    expectClose(lines("contrast"), [
      { estimate: 5 - 4, detail: "minus bias", minuend: "rmse", requested: true, conjecture: false },
    ]);
  });

  test("inherits a heavy tail or missing replications from either side", async () => {
    const contrasts = [undefined, "mean"].map((statistic) => ({ measure: "score", ...SIDES, statistic }));
    const { study, results } = await evaluateTable({ a, b }, { contrasts });
    const [first, second] = study.metrics;
    const metrics = [first, { ...second, info: { ...second.info, heavyTailed: true }, replications: 11 }];
    const plan = { ...study, metrics, ...createAnalysisGraph(study.config, metrics) };
    expect(listAnalysisLines(createEvaluationContext(plan, results))).toMatchObject([
      { statistic: "median", note: "incomplete" },
      { statistic: "mean", note: "incomplete; heavy-tailed: the error of a mean is meaningless" },
    ]);
    expect(metrics.map((metric) => identifyMetric(metric).statistic)).toEqual(["mean", "median"]);
  });

  test("with failures is of the pairs, unless they are allowed and each side keeps its own", async () => {
    const table = { a: a.with(0, Number.NaN), b };
    const { mean, se } = summarizeValues(differences.slice(1));
    const paired = { estimate: mean, se, used: 9 };
    expectClose(await evaluateContrast(table), paired);
    expectClose(await evaluateContrast(table, { allow_failures: 0.1, successes: "common" }), paired);
    const ownDifference = summarizeValues(a.slice(1)).mean - summarizeValues(b).mean;
    expectClose(await evaluateContrast(table, { allow_failures: 0.1 }), { estimate: ownDifference });
    const median = differences.slice(1).sort((x, y) => x - y)[4];
    expectClose(await evaluateContrast(table, { allow_failures: 0.1 }, {}, { statistic: "median" }), {
      estimate: median,
    });
  });
});

describe("a claim", () => {
  const evaluateClaim = (claim, table = { a }, spec = {}, info = {}) =>
    evaluateTable(table, { claims: [{ says: "It", measure: "score", ...claim }], ...spec }, {}, info);

  // The 99% interval for the median of 1 to 10 is their range.
  test.each([
    [{ above: 0.9 }, "held", ""],
    [{ below: 10.1 }, "held", ""],
    [{ above: 0.9, below: 10.1 }, "held", ""],
    [{ above: 1, below: 11 }, "undecided", "the confidence interval contains the bound 1"],
    [{ above: 0, below: 10 }, "undecided", "the confidence interval contains the bound 10"],
    [{ above: 10 }, "undecided", "the confidence interval contains the bound 10"],
    [{ below: 1 }, "undecided", "the confidence interval contains the bound 1"],
    [{ above: 10.1 }, "contradicted", ""],
    [{ below: 0.9 }, "contradicted", ""],
  ])("of %j on an interval from 1 to 10 is %s", async (value, verdict, note) => {
    const { analysis, ok } = await evaluateClaim({ value, statistic: "median" }, { a: range(1, 11) });
    expect(analysis).toMatchObject([
      { verdict, confidence: 0.99, requested: true },
      { verdict, note, lower: 1, upper: 10 },
    ]);
    expect(ok).toBe(verdict !== "contradicted");
  });

  test("with one bound holds although its interval has no other end", async () => {
    // The mean that is near 0 has a lower limit under 0, whose log is −∞.
    for (const [small, slope, end] of [
      [10, { below: 0 }, { lower: -Infinity }],
      [1, { above: 0 }, { upper: Infinity }],
    ]) {
      const claims = [{ says: "It", measure: "score", slope }];
      const { analysis } = await evaluateProbe(
        ({ n }) => (n === small ? 1e-3 : 1),
        { n: [1, 10], claims },
        {},
        { bounds: [-1, 1] },
      );
      expect(analysis[1]).toMatchObject({ verdict: "held", ...end });
    }
  });

  describe("that is a conjecture with one part of each verdict", () => {
    const table = { low: a.map((value) => value - 50), near: a, high: a.map((value) => value + 50) };
    const evaluateConjecture = once(() => evaluateClaim({ value: { below: 7 }, conjecture: true }, table));

    test("does not fail the run", async () => {
      expect((await evaluateConjecture()).ok).toBe(true);
    });

    test("applies the Bonferroni correction to its parts", async () => {
      const { analysis } = await evaluateConjecture();
      expectClose(
        analysis.map(({ confidence }) => confidence),
        [0.99, ...new Array(3).fill(1 - 0.01 / 3)],
      );
    });

    test("is reported as contradicted, with the parts that did not hold", async () => {
      const { analysis, verdicts } = await evaluateConjecture();
      const roundToThreeDigits = (value) => Number(value.toPrecision(3));
      const formatEstimate = ({ estimate, lower, upper }) =>
        `${roundToThreeDigits(estimate)} [${roundToThreeDigits(lower)}, ${roundToThreeDigits(upper)}]`;
      expect(verdicts.split("\n")).toEqual([
        "conjecture contradicted: It",
        "  value below 7: 1 held, 1 undecided, 1 contradicted",
        `  contradicted at mode = high: ${formatEstimate(analysis[3])}`,
        `  undecided at mode = near: ${formatEstimate(analysis[2])}; the confidence interval contains the bound 7`,
      ]);
    });
  });

  test("truncates its list of undecided parts after eight", async () => {
    const { study, analysis } = await evaluateClaim(
      { value: { below: "2/3" } },
      { ...range(11).map(() => b.map((value) => value - 4)) },
    );
    const lines = describeClaims(study, analysis);
    expect(lines[1]).toBe("  value below 0.666667: 11 undecided");
    expect(lines.slice(10)).toEqual(["  3 more are in analysis.csv"]);
    expect(study.claims[0].parts.map(({ metric }) => metric)).toMatchObject(new Array(11).fill({ kind: "value" }));
  });

  const createFailingValues = (count) => a.map((value, j) => (j < count ? Number.NaN : value));
  const LOOSE = { contrast: { ...SIDES, below: 999 } };
  test.each([
    [
      "failures up to the allowance",
      LOOSE,
      { a: createFailingValues(1), b },
      { allow_failures: 0.1 },
      "held",
      "1 failed replication(s) left out",
    ],
    [
      "failures past it on one side",
      LOOSE,
      { a: createFailingValues(2), b },
      { allow_failures: 0.1 },
      "undecided",
      "2 failed replication(s) left out",
    ],
    [
      "another method's failures",
      { where: { mode: "b" }, value: { below: 999 } },
      { a: createFailingValues(1), b },
      { successes: "common" },
      "undecided",
      "other methods' failed replications left out",
    ],
    [
      "those, where they are allowed",
      { where: { mode: "b" }, value: { below: 999 } },
      { a: createFailingValues(1), b },
      { successes: "common", allow_failures: 0.1 },
      "held",
      "",
    ],
    ["one replication", { value: { below: 999 } }, { a: [2] }, {}, "undecided", "too few replications for an interval"],
    [
      "nothing but failures",
      { value: { below: 999 } },
      { a: createFailingValues(10) },
      { allow_failures: 1 },
      "undecided",
      "10 failed replication(s) left out",
    ],
  ])("that depends on %s", async (_, claim, table, spec, verdict, note) => {
    expect((await evaluateClaim(claim, table, spec)).analysis[1]).toMatchObject({ verdict, note });
  });

  test("on a heavy tail is about the median, which needs no moments", async () => {
    const { analysis } = await evaluateClaim({ value: { below: 999 } }, { a }, {}, { heavyTailed: () => true });
    expect(analysis[1]).toMatchObject({ statistic: "median", verdict: "held", note: "" });
  });
});
