import { mean, sum } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { createMeansStudy, FIGURE_FILES, LAMBDAS, MEAN_METHODS } from "../../../testing/figure-study.js";
import { runReport } from "../../../testing/report-output.js";
import { lazy } from "../../../util/memo.js";
import { extractTextLayer } from "../output/text-layer.js";

const runStudy = (keys, files = {}) => runReport(createMeansStudy(keys), { files: { ...FIGURE_FILES, ...files } });
const listTexts = ({ files }, name) => extractTextLayer(files[`figures/${name}.svg`]).textLines.map(({ text }) => text);
const joinTexts = (output, name) => listTexts(output, name).join(" ");
const listFigures = ({ files }) =>
  Object.keys(files)
    .flatMap((file) => /^figures\/(.*)\.svg$/.exec(file)?.[1] ?? [])
    .sort();
const listMarks = ({ getSpec }, name) => (getSpec(name).spec ?? getSpec(name)).layer.map(({ mark }) => mark.type);

describe("the default figures of a small study", () => {
  const getOutput = lazy(() => runStudy({ measures: ["bias", "precision_gain"], reference: "first" }));

  test("are a comparison, the estimates, and one figure for each measure", async () => {
    expect(listFigures(await getOutput())).toEqual(["bias", "estimate-histogram", "precision_gain", "rmse-comparison"]);
  });

  test("start the page with the comparison and the estimates", async () => {
    const names = (await getOutput()).files["report.html"].matchAll(/<figure[^>]* data-name="([^"]*)"/g);
    expect(Array.from(names, ([, name]) => name).slice(0, 2)).toEqual(["rmse-comparison", "estimate-histogram"]);
  });

  test("mark each condition's truth for each method", async () => {
    expect((await getOutput()).getValues("estimate-histogram", "level").map(({ x }) => x)).toEqual([1, 1, 1, 2, 2, 2]);
  });

  test("state each condition's truth in the comparison", async () => {
    expect(listTexts(await getOutput(), "rmse-comparison")).toContain("μ = 2; truth = 2");
  });

  test("name the reference of the gain in precision", async () => {
    expect(joinTexts(await getOutput(), "precision_gain")).toContain("Gain in precision over first (%)");
  });

  test.each(["line", "area"])("draw no %s between two values of a setting", async (mark) => {
    expect(listMarks(await getOutput(), "bias")).not.toContain(mark);
  });

  test("do not label the line of zero bias", async () => {
    expect(listTexts(await getOutput(), "bias")).not.toContain("none");
  });

  test("name each method without its fixed settings", async () => {
    const series = (await getOutput()).getValues("bias").map((datum) => datum.series);
    expect([...new Set(series)]).toEqual(["mean", "shifted", "first"]);
  });
});

describe("the default figures of a tuned method", () => {
  const tuned = { name: "shrink", estimate: "sim.ts#shrink", lambda: LAMBDAS, best: { over: "lambda", by: "rmse" } };
  const getOutput = lazy(() =>
    runStudy({
      n: [2, 10, 50],
      data: { generate: "sim.ts#generate", mu: 1 },
      methods: [MEAN_METHODS[0], { ...tuned, measures: ["rmse", "fdr"] }],
      measures: ["rmse"],
    }),
  );

  test("include the chosen value", async () => {
    expect(listFigures(await getOutput())).toContain("chosen-lambda");
  });

  test("compare only its best row with the other methods", async () => {
    expect((await getOutput()).getValues("rmse-comparison", "cell").filter(({ y }) => y === 0)).toHaveLength(2);
  });

  test("join the points along n", async () => {
    expect(listMarks(await getOutput(), "rmse")).toContain("line");
  });
});

describe("the default figures of a path beside a method without one", () => {
  const files = {
    "path.ts": `export const fitPath = ({ data: { y }, lambda }) => ({ estimate: lambda.map((value) => y[0] / (1 + value)) });`,
  };
  const index = { lambda: { from: 0.01, to: 1, points: 30, scale: "log" } };
  const path = { name: "path", estimate: "path.ts#fitPath", index, best: { over: "lambda", by: "mse" } };
  const getOutput = lazy(() =>
    runStudy({ n: [2, 10, 50], methods: [path, MEAN_METHODS[0]], measures: ["mse"] }, files),
  );

  test("draw the path along its index", async () => {
    expect(new Set((await getOutput()).getValues("mse-by-lambda").map(({ x }) => x)).size).toBe(30);
  });

  test("name the method of the path", async () => {
    expect(joinTexts(await getOutput(), "mse-by-lambda")).toMatch(/\bpath\b/);
  });

  test("compare the path's best row with the other method", async () => {
    expect((await getOutput()).getValues("mse-comparison", "cell")).toHaveLength(2 * 6);
  });

  test("say that the path has its best value in the comparison", async () => {
    expect(joinTexts(await getOutput(), "mse-comparison")).toContain("path has its best λ");
  });

  test("show the estimates of both methods", async () => {
    expect((await getOutput()).getValues("estimate-box", "box").map(({ category }) => category)).toContain("mean");
  });
});

test("a few scenarios that are not crossed have their labels on the x axis", async () => {
  const scenarios = [
    { id: "easy", mu: 1, n: 50 },
    { id: "small", mu: 2, n: 5 },
    { id: "null", mu: 0, n: 20 },
  ];
  const output = await runStudy({ n: undefined, scenarios, data: { generate: "sim.ts#generate" } });
  expect(
    output
      .getValues("bias")
      .slice(0, 3)
      .map(({ x }) => x),
  ).toEqual(["easy", "small", "null"]);
});

test("each confidence level has its own panel, with its nominal line", async () => {
  const output = await runStudy({ confidence: [0.8, 0.95] });
  expect(output.getValues("coverage", "reference")).toMatchObject([
    { panel: 0, y: 0.8 },
    { panel: 1, y: 0.95 },
  ]);
});

test("a proportion along an evenly spaced setting has linear axes", async () => {
  const lambda = Array.from({ length: 8 }, (_, i) => 0.02 + 0.1 * i);
  const output = await runStudy({ methods: [{ estimate: "sim.ts#shrink", lambda }], measures: ["fdr"] });
  expect(JSON.stringify(output.getSpec("fdr"))).not.toContain('"type":"log"');
});

test("a study with no n and no sweep has its methods on the x axis", async () => {
  const files = { "single.ts": "export const generate = ({ random }) => ({ y: [random.normal()] });" };
  const output = await runStudy({ n: undefined, data: { generate: "single.ts#generate" }, truth: 0 }, files);
  expect(output.getValues("bias").map(({ x }) => x)).toEqual(["mean", "shifted", "first"]);
});

describe("the overview of 286 conditions", () => {
  const SIZES = Array.from({ length: 11 }, (_, i) => i + 2);
  const getOutput = lazy(() =>
    runStudy({
      replications: 20,
      n: SIZES,
      data: { generate: "sim.ts#generate", mu: { from: 0, to: 5, points: 26 } },
      measures: ["bias", "rmse", "coverage"],
      averages: [{ measure: ["bias", "rmse", "coverage"], over: ["n", "mu"] }],
    }),
  );
  const findOverallAverage = ({ getValues }, measure, method) =>
    getValues(`${measure}-averages`, "average").find(({ panel, series }) => panel === 0 && series === method);
  const selectRows = ({ summary }, measure, method) =>
    summary.filter((row) => row.measure === measure && row.method === method && row.n !== "average");

  test("has the ranks, the estimates, and two figures for each measure", async () => {
    const measureFigures = ["bias", "coverage", "rmse"].flatMap((name) => [`${name}-averages`, `${name}-nested-loop`]);
    expect(listFigures(await getOutput())).toEqual([...measureFigures, "estimate-box", "ranks"].sort());
  });

  test("averages a method over all the conditions", async () => {
    const output = await getOutput();
    const expected = mean(selectRows(output, "bias", "shifted").map((row) => row.mean));
    expect(findOverallAverage(output, "bias", "shifted").y).toBeCloseTo(expected, 12);
  });

  test("averages a method over the conditions at each level", async () => {
    const output = await getOutput();
    const rows = selectRows(output, "rmse", "mean").filter(({ n }) => n === 7);
    const { y } = output
      .getValues("rmse-averages", "average")
      .find(({ panel, x, series }) => panel === 1 && x === "7" && series === "mean");
    expect(y).toBeCloseTo(mean(rows.map((row) => row.mean)), 12);
  });

  test.each(["bias", "rmse", "coverage"])(
    "gives the average %s the confidence interval of the key averages",
    async (measure) => {
      const output = await getOutput();
      const row = output.findRow({ measure, method: "mean", n: "average" });
      const expected = { lower: expect.closeTo(row.mean_lower, 9), upper: expect.closeTo(row.mean_upper, 9) };
      expect(findOverallAverage(output, measure, "mean")).toMatchObject(expected);
    },
  );

  test("has each method's mean rank", async () => {
    const output = await getOutput();
    const columns = MEAN_METHODS.map(({ name }) => selectRows(output, "rmse", name).map((row) => row.mean));
    const expected = mean(columns[1].map((value, i) => 1 + columns.filter((other) => other[i] < value).length));
    const ranks = output.getValues("ranks", "mean rank");
    expect(ranks.find(({ panel, category }) => panel === 1 && category === "shifted").meanRank).toBeCloseTo(
      expected,
      12,
    );
  });

  test("has a step for each condition in the nested-loop plot", async () => {
    const [{ tip }] = (await getOutput()).getValues("bias-nested-loop", "steps");
    expect(tip.filter(Boolean)).toHaveLength(286);
  });

  test("says how many conditions the estimates are shown for", async () => {
    expect(joinTexts(await getOutput(), "estimate-box")).toContain("12 of the 286 conditions");
  });

  test("takes under 5 MB with its page", async () => {
    const reportFiles = Object.entries((await getOutput()).files).filter(([file]) =>
      /^(figures\/|report\.html)/.test(file),
    );
    expect(sum(reportFiles.map(([, content]) => Buffer.byteLength(content)))).toBeLessThan(5e6);
  });
});

describe("the overview of 500 scenarios that one method lacks in part", () => {
  const scenarios = Array.from({ length: 500 }, (_, i) => ({ id: `s${i}`, mu: i / 100, n: 2 + (i % 3) }));
  const partial = `export function partial({ data: { y } }) {
    if (y.length === 2) throw new Error("no fit");
    return { estimate: y[0] };
  }`;
  const getOutput = lazy(() =>
    runStudy(
      {
        replications: 5,
        n: undefined,
        scenarios,
        data: { generate: "sim.ts#generate" },
        methods: [MEAN_METHODS[0], { name: "partial", estimate: "partial.ts#partial" }],
        measures: ["mse"],
        allow_failures: 1,
      },
      { "partial.ts": partial },
    ),
  );

  test("averages every method over the same conditions", async () => {
    const output = await getOutput();
    const rows = output.summary.filter(({ method, n }) => method === "mean" && n > 2);
    expect(output.getValues("mse-averages", "average")[0].y).toBeCloseTo(mean(rows.map((row) => row.mean)), 12);
  });

  test("says how many conditions are averaged", async () => {
    expect(joinTexts(await getOutput(), "mse-averages")).toContain("333 of 500 conditions");
  });

  test("groups a setting with many values into bins in the nested-loop plot", async () => {
    const [{ tip }] = (await getOutput()).getValues("mse-nested-loop", "steps");
    expect(tip.filter(Boolean)).toHaveLength(6 * 2);
  });
});
