import { describe, expect, test } from "vitest";
import { runPowerReport } from "../../testing/report-output.js";
import { lazy } from "../../util/memo.js";
import { measureText } from "./common/font.js";
import { extractTextLayer } from "./output/text-layer.js";

/** The method's `rate` follows the param s. */
const PARAMS = { s: [0.25, 0.5] };
const TIED_SETTINGS = { rate: "s", tag: ["a", "b"] };

const getTextLayer = ({ files }, name) => extractTextLayer(files[`figures/${name}.svg`]);
const listTexts = (output, name) => getTextLayer(output, name).textLines.map(({ text }) => text);
const joinTexts = (output, name) => listTexts(output, name).join(" ");

describe("a figure with the author's keys", () => {
  const figure = {
    measure: "error",
    page_width: "84mm",
    x_title: "Sample size",
    y_title: { text: "L¹ radius", tex: "$\\mathcal{L}$ radius" },
    labels: { a: "Coram–Lalley", "s = 0.25": "Rough", misspelt: "x" },
    lines: [{ label: "minimax", formula: "3*n^(-s)" }],
    y_limits: [0.01, 10],
    note: false,
    vega: { config: { view: { stroke: "#123456" } } },
  };
  const legends = ["right", "inside", "none"];
  const figures = [figure, ...legends.map((legend) => ({ ...figure, name: legend, legend, font_size: 9 }))];
  const names = ["error", ...legends];
  const getOutput = lazy(() => runPowerReport({ figures, params: PARAMS }, TIED_SETTINGS, ["--format", "tex,pdf"]));

  test("shows the titles and labels", async () => {
    const expected = ["Sample size", "L¹ radius", "Coram–Lalley", "tag = b", "Rough", "minimax"];
    expect(listTexts(await getOutput(), "error")).toEqual(expect.arrayContaining(expected));
  });

  test("has ticks at y_limits", async () => {
    expect(listTexts(await getOutput(), "error")).toEqual(expect.arrayContaining(["0.01", "10"]));
  });

  test("has no caption with note: false", async () => {
    expect(joinTexts(await getOutput(), "error")).not.toContain("replications");
  });

  test("has no legend with legend: none", async () => {
    expect(listTexts(await getOutput(), "none")).not.toContain("minimax");
  });

  test("has its legend in the first panel with legend: inside", async () => {
    const { textLines } = getTextLayer(await getOutput(), "inside");
    const legendEntry = textLines.find(({ text }) => text === "minimax");
    const lowestTick = textLines.find(({ text }) => text === "0.01");
    expect(legendEntry.x).toBeGreaterThan(lowestTick.x + 30);
    expect(legendEntry.y).toBeLessThan(lowestTick.y);
  });

  test("merges the vega key into the spec", async () => {
    expect((await getOutput()).files["figures/error.svg"]).toContain("#123456");
  });

  test("reports a key of labels that matches nothing", async () => {
    expect((await getOutput()).stderr).toContain('the key "misspelt" matches nothing in the figure error');
  });

  test("evaluates a theoretical line with each panel's params", async () => {
    const points = (await getOutput()).getValues("error", "theory");
    expect(points.length).toBeGreaterThan(0);
    for (const { panel, x, y } of points) expect(y).toBeCloseTo(3 * x ** -PARAMS.s[panel], 12);
  });

  test.each(names)("is exactly page_width wide (%s)", async (name) => {
    const output = await getOutput();
    expect(output.files[`figures/${name}.svg`]).toMatch(/^<svg[^>]* width="84mm"/);
    expect(getTextLayer(output, name).width).toBeCloseTo((84 / 25.4) * 96, 2);
  });

  test.each(names)("keeps its text within its width (%s)", async (name) => {
    const { width, textLines } = getTextLayer(await getOutput(), name);
    for (const { text, x, size, anchor } of textLines.filter(({ angle }) => angle === 0)) {
      const textWidth = measureText(text, size);
      const left = x - { start: 0, middle: 0.5, end: 1 }[anchor] * textWidth;
      expect(left, text).toBeGreaterThanOrEqual(0);
      expect(left + textWidth, text).toBeLessThanOrEqual(width);
    }
  });

  test.each(names)("has no text below 7 pt (%s)", async (name) => {
    const { textLines } = getTextLayer(await getOutput(), name);
    for (const { text, size } of textLines) expect(size * 0.75, text).toBeGreaterThanOrEqual(7);
  });

  test("is page_width wide as PDF", async () => {
    expect((await getOutput()).files["figures/error.pdf"]).toMatch(/MediaBox \[0 0 238\.11/);
  });

  test("uses a label's tex form in LaTeX", async () => {
    expect((await getOutput()).files["figures/error.tex"]).toContain("$\\mathcal{L}$ radius");
  });

  test("has no font in the graphics for LaTeX", async () => {
    expect((await getOutput()).files["figures/error.art.pdf"]).not.toContain("DejaVu");
  });

  test.each([
    [{ lines: [{ label: "a", formula: "n^-t" }] }, 'unknown name "t"'],
    [{ page_width: "84 furlongs" }, "a length from 40mm"],
    [{ y_limits: [0, 1], y_scale: "log" }, "must be above 0"],
    [{ vega: { layer: 3 } }, "cannot be drawn with its vega key"],
  ])("is rejected for %j", async (keys, message) => {
    const run = runPowerReport({ figures: [{ measure: "error", ...keys }] });
    await expect(run).rejects.toThrow(new RegExp(`exited with 2[^]*${message}`));
  });
});

describe("a figure with the default keys", () => {
  const figures = [{ measure: "error" }, { name: "tied", measure: "error", x: "rate", where: { n: 100 }, join: true }];
  const getOutput = lazy(() => runPowerReport({ figures, params: PARAMS }, TIED_SETTINGS));

  test("has a log axis for a power law", async () => {
    expect((await getOutput()).getSpec("error").spec.layer[0].encoding.y.scale.type).toBe("log");
  });

  test("shows the slope of a power law", async () => {
    expect(listTexts(await getOutput(), "error")).toEqual(expect.arrayContaining(["−0.25", "−0.50"]));
  });

  test("labels its axes and panels", async () => {
    expect(listTexts(await getOutput(), "error")).toEqual(expect.arrayContaining(["s = 0.25", "Error", "n"]));
  });

  test("has no panels for a param that the x axis determines", async () => {
    expect((await getOutput()).getSpec("tied").facet).toBeUndefined();
  });

  test("names a fixed n in its caption", async () => {
    expect(joinTexts(await getOutput(), "tied")).toContain("n = 100.");
  });

  test("widens the lower of two coinciding curves", async () => {
    const points = (await getOutput()).getValues("tied");
    expect(points[0].weight).toBeGreaterThan(points.at(-1).weight);
  });

  test("shows dash patterns in the legend", async () => {
    const { files } = await getOutput();
    expect(files["figures/error.svg"]).toMatch(/role-legend-symbol[^>]*><path[^>]*stroke-dasharray="6,2.5"/);
  });
});

describe("a figure with a light-tailed and a heavy-tailed curve", () => {
  const figures = [
    { measure: "mixed", y_scale: "linear" },
    { name: "panels", measure: "mixed", panels: "heavy" },
    { name: "along", measure: "mixed", x: "heavy", colour: "n" },
  ];
  const getOutput = lazy(() => runPowerReport({ figures }, { heavy: [false, true] }));

  test("draws the mean of the first and the median of the second", async () => {
    const { getValues, findRow } = await getOutput();
    const valueBySeries = Object.fromEntries(getValues("mixed").map(({ series, y }) => [series, y]));
    expect(valueBySeries).toEqual({
      "heavy = false": findRow({ measure: "mixed", heavy: false }).mean,
      "heavy = true (median)": findRow({ measure: "mixed", heavy: true }).median,
    });
  });

  test("extends its y axis to the ends of the confidence intervals", async () => {
    const { getSpec, getValues } = await getOutput();
    const [low, high] = getSpec("mixed").layer[0].encoding.y.scale.domain;
    const { lower, upper, y } = getValues("mixed")[0];
    expect(upper).toBeGreaterThan(y);
    expect(high).toBeGreaterThanOrEqual(upper);
    expect(low).toBeLessThanOrEqual(lower);
  });

  test.each([
    ["caption", "mixed", "median where marked"],
    ["panel title", "panels", "heavy = true (median)"],
    ["legend", "along", "(median: heavy = true)"],
  ])("marks the medians in the %s", async (_, name, expected) => {
    expect(joinTexts(await getOutput(), name)).toContain(expected);
  });
});

test("the axis of a measure with bounds [0, 1] has no tick outside them", async () => {
  const figures = [{ measure: "mass", y_scale: "linear" }, { measure: "empty" }];
  const output = await runPowerReport({ figures, n: [2, 3] });
  for (const name of ["mass", "empty"]) {
    const ticks = listTexts(output, name)
      .filter((text) => /^−?\d\.\d+$/.test(text))
      .map((text) => Number(text.replace("−", "-")));
    expect(ticks.filter((tick) => tick <= 1).length).toBeGreaterThan(2);
    // Ticks from 2 on belong to the x axis.
    expect(ticks.filter((tick) => tick < 0 || (tick > 1 && tick < 2))).toEqual([]);
  }
});

describe("a title with unusual characters", () => {
  const figures = [{ measure: "error", title: "a\u001b[0m π ‖x‖₁ √2 中" }];
  const getOutput = lazy(() => runPowerReport({ figures }, {}, ["--format", "png,tex"]));

  test("leaves no control character in the SVG", async () => {
    expect((await getOutput()).files["figures/error.svg"]).not.toContain("\u001b");
  });

  test("warns of a character that the font lacks", async () => {
    expect((await getOutput()).stderr).toMatch(/empty box for [^\n]*中 \(U\+4E2D\), which/);
  });

  test("warns of a character that pdfLaTeX cannot typeset", async () => {
    expect((await getOutput()).stderr).toMatch(/pdfLaTeX cannot set [^\n]*中 \(U\+4E2D\) in figures\/error.tex/);
  });

  test("does not warn of mathematical symbols", async () => {
    expect((await getOutput()).stderr).not.toMatch(/[π‖₁√]/);
  });
});

test.each([
  { rate: [0.25, 1, 0.5], expected: [0.25, 0.5, 1] },
  { rate: [1, 0.5, 0.25], expected: [1, 0.5, 0.25] },
])("a legend lists the values $rate as $expected", async ({ rate, expected }) => {
  const output = await runPowerReport({ figures: [{ measure: "error", x: "n", colour: "rate" }] }, { rate });
  const legendValues = listTexts(output, "error").flatMap((text) => /^rate = ([\d.]+)/.exec(text)?.[1] ?? []);
  expect(legendValues.map(Number)).toEqual(expected);
});
