import { once, range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { createEvaluationContext, getTally } from "../metrics/evaluate.js";
import { createCompleteCaseGroup, restrictToCompleteCases } from "../metrics/kinds/complete-cases.js";
import { createValue } from "../metrics/kinds/value.js";
import { getRowId } from "../metrics/selection.js";
import { expectClose } from "../testing/close.js";
import { createProbeMethod, evaluateEstimator, evaluateTable, loadSpec } from "../testing/evaluation.js";
import { formatBaseline, parseBaseline } from "./baseline.js";
import { describeEntry } from "./entry.js";
import { observeAnalysis, observeMetric, observeSummaryLine } from "./observe.js";
import { createStoreKeyLookup } from "./revision-guard.js";
import { SLICE, sliceStudy } from "./slice.js";

const provenance = { seed: 1, version: "1", commit: null, node: "20", platform: "any", revisions: {} };

const MEAN_ENTRY = { kind: "value", statistic: "mean", value: 4, se: Math.sqrt(7.5 / 9), used: 9 };

const recordEntries = once(async () => {
  const table = {
    a: [...range(9).reverse(), Number.NaN],
    tied: [...new Array(9).fill(1), 11],
    none: new Array(10).fill(Number.NaN),
  };
  const { study, context, summary } = await evaluateTable(table);
  const [mean, median, empty] = study.metrics.map(
    (row, i) => observeMetric(row, context, i === 1 ? "median" : undefined).recorded,
  );
  return { study, context, summary, mean, median, empty };
});

describe("a baseline entry", () => {
  test("of a mean has its estimate, counts and spread", async () => {
    expectClose((await recordEntries()).mean, { ...MEAN_ENTRY, replications: 10, spread: [0, 2, 6, 8] });
  });

  test("of a median with tied values has a positive standard error", async () => {
    expectClose((await recordEntries()).median, { statistic: "median", value: 1, se: 1 });
  });

  test("omits the replication count if every replication is used", async () => {
    expect((await recordEntries()).median.replications).toBeUndefined();
  });

  test("of a row with no values has no estimate", async () => {
    expect((await recordEntries()).empty).toMatchObject({ value: Number.NaN, spread: undefined });
  });

  test("of a mean can be read from its summary line", async () => {
    const { summary } = await recordEntries();
    expectClose(observeSummaryLine(summary[0]).recorded, MEAN_ENTRY);
  });

  test("of a median has no standard error if it is read from its summary line", async () => {
    const { summary } = await recordEntries();
    const { recorded } = observeSummaryLine({ ...summary[1], statistic: "median" });
    expect(recorded).toMatchObject({ value: 1, se: Number.NaN });
  });

  test("of a value analysis equals that of its row", async () => {
    const { study, context } = await recordEntries();
    expectClose(observeAnalysis(createValue(study.metrics[0]), context)[0].recorded, MEAN_ENTRY);
  });
});

describe("a baseline file", () => {
  async function formatFile() {
    const { mean, median, empty } = await recordEntries();
    return formatBaseline({ file: "a.yaml", provenance, slice: SLICE, values: [mean, median], quick: [empty] });
  }

  test("preserves its header", async () => {
    const baseline = parseBaseline("a.json", await formatFile());
    expect(baseline).toMatchObject({ file: "a.yaml", provenance, slice: { replications: 3, largestN: 4000 } });
  });

  test("preserves its entries", async () => {
    const { mean, median, empty } = await recordEntries();
    const baseline = parseBaseline("a.json", await formatFile());
    expect(baseline.getEntries("values", [])).toEqual([mean, median]);
    expect(baseline.getEntries("quick", [])).toEqual([empty]);
  });

  test("is rejected at the path of a field with the wrong type", async () => {
    const text = (await formatFile()).replace('"used":9', '"used":"9"');
    expect(() => parseBaseline("a.json", text)).toThrow("values.0.used");
  });

  test("is rejected if it is invalid JSON", async () => {
    const text = (await formatFile()).slice(9);
    expect(() => parseBaseline("a.json", text)).toThrow("a.json is not a baseline of format 1 to 3 (SyntaxError");
  });
});

const ROW = { id: "known", kind: "value", statistic: "mean", measure: "score", columns: { n: 10, k: 2 } };
const SLOPE = { ...ROW, id: "slope", kind: "slope", detail: "log", columns: { k: 2 } };

test.each([
  [ROW, "mean score: n = 10, k = 2"],
  [SLOPE, "slope of mean score (log): k = 2"],
])("describeEntry of the entry $id names its statistic and settings", (entry, expected) => {
  expect(describeEntry(entry)).toBe(expected);
});

describe("a baseline of format 1", () => {
  function readEntries(section, values, currentEntries = []) {
    const file = { format: 1, provenance, slice: SLICE, values: {}, quick: {}, [section]: values };
    return parseBaseline("a.json", JSON.stringify(file)).getEntries(section, currentEntries);
  }

  test("matches its entries to the current ones by name", () => {
    const values = { "mean score: k = 2, n = 10": [0, 2, 3], "slope of mean score (log): k = 2": [1e139, 2, 3] };
    expect(readEntries("values", values, [ROW, SLOPE])).toEqual([
      { ...ROW, value: 0, se: 2, used: 3 },
      { ...SLOPE, value: 1e139, se: 2, used: 3 },
    ]);
  });

  test("matches its quick slice to the current rows by name", () => {
    expect(readEntries("quick", { "slice of score: k = 2, n = 10": [4, null, 3] }, [ROW])).toEqual([
      { ...ROW, value: 4, se: Number.NaN, used: 3 },
    ]);
  });

  test("parses the name of a removed contrast", () => {
    expect(readEntries("values", { "contrast of median gone (minus a): k = max(1, 2), n = 5": [1, 2, 3] })).toEqual([
      {
        id: expect.any(String),
        kind: "contrast",
        statistic: "median",
        measure: "gone",
        detail: "minus a",
        columns: { k: "max(1, 2)", n: "5" },
        value: 1,
        se: 2,
        used: 3,
      },
    ]);
  });

  test("gives a removed row its row id", () => {
    const id = getRowId({ measure: "lost", columns: { n: 5 } });
    expect(readEntries("values", { "mean lost: n = 5": [1, 2, 3] })).toEqual([
      { ...ROW, id, measure: "lost", columns: { n: "5" }, value: 1, se: 2, used: 3 },
    ]);
  });

  test.each([-1e-141, 1e141])("drops the standard error of %d, whose square is out of range", (value) => {
    expect(readEntries("values", { "mean lost: n = 5": [value, 2, 3] })).toMatchObject([{ value, se: Number.NaN }]);
  });
});

const loadProbeStudy = (spec) =>
  loadSpec(
    { replications: 9, data: { model: "binary", f0: 0.5 }, derived: { twice: "2 * score" }, ...spec },
    { method: createProbeMethod(() => 1) },
  );

describe("the quick slice", () => {
  const sliceTunedStudy = once(async () => {
    const methods = [{ method: "probe", mode: [1, 2], n: [4000, 4001], best: { over: "mode", by: "score" } }];
    return sliceStudy(await loadProbeStudy({ methods }), SLICE);
  });

  test("excludes best rows", async () => {
    const { metrics } = await sliceTunedStudy();
    const names = metrics.map(({ measure, columns }) => `${measure} ${columns.mode}`);
    expect(names.sort()).toEqual(["score 1", "score 2", "twice 1", "twice 2"]);
  });

  test("excludes cells above its largest n", async () => {
    const { metrics } = await sliceTunedStudy();
    expect(new Set(metrics.map(({ columns }) => columns.n))).toEqual(new Set([4000]));
  });

  test("has only the first replications", async () => {
    const { replicationLimit, groups } = await sliceTunedStudy();
    expect(replicationLimit).toBe(3);
    expect(groups[0].cells).toMatchObject(new Array(2).fill({ series: [{ replications: 3 }] }));
  });

  test.each([
    [0.1, true],
    [0, false],
  ])("under allow_failures: %s, one failure in three is allowed: %s", async (fraction, isAllowed) => {
    const { study, results } = await evaluateTable({ a: [1, Number.NaN, 3, 4] }, { allow_failures: fraction });
    const slice = sliceStudy(study, SLICE);
    expect(getTally(slice.metrics[0], createEvaluationContext(slice, results)).allowed).toBe(isAllowed);
  });

  test("always includes a group's smallest n", async () => {
    const { metrics } = sliceStudy(await loadProbeStudy({ methods: [{ method: "probe" }], n: [5000, 6000] }), SLICE);
    expect(metrics.map(({ columns }) => columns.n)).toEqual([5000, 5000]);
  });
});

describe("the store key of a row", () => {
  const loadLookup = once(async () => {
    const plan = await loadProbeStudy({ n: [1, 2], methods: [{ method: "probe" }] });
    return { plan, row: plan.metrics[0], getStoreKey: createStoreKeyLookup(plan) };
  });

  test("is deterministic", async () => {
    const { plan, row, getStoreKey } = await loadLookup();
    expect(getStoreKey(row)).toBeDefined();
    expect(createStoreKeyLookup(plan)(row)).toBe(getStoreKey(row));
  });

  test("differs between cells", async () => {
    const { plan, row, getStoreKey } = await loadLookup();
    expect(getStoreKey(plan.metrics[1])).not.toBe(getStoreKey(row));
  });

  test("changes with the revision", async () => {
    const { row, getStoreKey } = await loadLookup();
    const revised = { ...row, subject: { ...row.subject, series: { ...row.subject.series, revision: 2 } } };
    expect(getStoreKey(revised)).not.toBe(getStoreKey(row));
  });

  test("is undefined for a derived measure", async () => {
    const { plan, getStoreKey } = await loadLookup();
    expect(getStoreKey(plan.metrics.at(-1))).toBeUndefined();
  });

  test("is undefined under complete cases", async () => {
    const { row, getStoreKey } = await loadLookup();
    expect(getStoreKey(restrictToCompleteCases(row, createCompleteCaseGroup([], [], false)))).toBeUndefined();
  });

  test("is undefined if the group runs user code", async () => {
    const { plan, row } = await loadLookup();
    expect(createStoreKeyLookup({ groups: [{ ...plan.groups[0], origins: [{}] }] })(row)).toBeUndefined();
  });
});

test("the quick slice leaves out a row that depends on a cell outside it", async () => {
  const methods = [
    { method: "probe", mode: "base", n: [1, 2] },
    { method: "probe", mode: "other", n: 2 },
  ];
  const listSlicedRows = async (spec) => {
    const { study } = await evaluateEstimator(({ j }) => ({ estimate: j }), { replications: 3, methods, ...spec });
    // The other method gets a group of its own, in which its n is the least.
    const groups = ["base", "other"].map((mode) => ({
      cells: study.groups[0].cells.filter(({ columns }) => columns.mode === mode),
    }));
    const { metrics } = sliceStudy({ ...study, groups }, { replications: 3, largestN: 1 });
    return metrics.filter(({ columns }) => columns.mode === "other").map(({ measure }) => measure);
  };
  const derived = { both: "rmse * precision_gain", own: "2 * rmse" };
  expect(await listSlicedRows({ measures: ["rmse", "precision_gain"], reference: { mode: "base" }, derived })).toEqual([
    "rmse",
    "own",
  ]);
  expect(await listSlicedRows({ measures: "rmse", successes: "common" })).toEqual([]);
});
