import { describe, expect, test } from "vitest";
import { runPowerReport } from "../../testing/report-output.js";
import { lazy } from "../../util/memo.js";

/** Returns the header and the body of a Markdown table, as rows of cells. */
function parseTable({ files }, name) {
  const lines = files[`tables/${name}.md`].replaceAll("\\", "").split("\n");
  const [header, ...body] = lines
    .filter((line) => /^\| (?!:?--)/.test(line))
    .map((line) => line.slice(2, -2).split(" | "));
  return { header, body };
}

describe("a table of two measures, with slopes", () => {
  const labels = { error: "Risk", s: { text: "Smoothness", tex: "$\\mathcal{S}$" } };
  const table = {
    name: "t",
    measure: ["error", "hit"],
    where: { tag: "a" },
    slopes: { against: "n^2" },
    digits: 3,
    labels,
  };
  const getOutput = lazy(() =>
    runPowerReport({ tables: [table], params: { s: [0.25, 0.5] } }, { rate: "s", tag: ["a", "b"] }),
  );

  test("has a column for the param instead of the setting that follows it", async () => {
    const { header } = parseTable(await getOutput(), "t");
    expect(header).toEqual(["measure", "Smoothness", "n = 100", "n = 200", "n = 400", "slope"]);
  });

  test("groups its rows by measure", async () => {
    const { body } = parseTable(await getOutput(), "t");
    expect(body.map((cells) => cells.slice(0, 2).join())).toEqual(["Risk,0.25", "Risk,0.5", "hit,0.25", "hit,0.5"]);
  });

  test("has the slope against the requested axis", async () => {
    expect(parseTable(await getOutput(), "t").body[1][5]).toMatch(/^-0\.250/);
  });

  test("has a proportion with its standard error, to the requested digits", async () => {
    const output = await getOutput();
    const { mean } = output.findRow({ measure: "hit" });
    const standardError = Math.sqrt((mean * (1 - mean)) / 8);
    expect(parseTable(output, "t").body[2][2]).toBe(`${mean.toFixed(3)} (${standardError.toFixed(3)})`);
  });

  test("names the setting of where in its caption", async () => {
    expect((await getOutput()).files["tables/t.md"]).toContain("tag = a.");
  });

  test("uses a label's tex form in LaTeX", async () => {
    expect((await getOutput()).files["tables/t.tex"]).toContain("$\\mathcal{S}$");
  });
});

test("a table has the median in a heavy-tailed row and the mean in the others", async () => {
  const output = await runPowerReport({ tables: [{ measure: "mixed", digits: 6 }] }, { heavy: [false, true] });
  const [lightRow, heavyRow] = parseTable(output, "mixed").body;
  expect(lightRow[1]).toContain(`${output.findRow({ heavy: false }).mean.toFixed(6)} (`);
  expect(heavyRow[1]).toContain(`median ${output.findRow({ heavy: true }).median.toFixed(6)} [`);
});

describe("a table of two rows and three wide columns", () => {
  const getLatex = lazy(async () => {
    const output = await runPowerReport({ tables: [{ measure: "mixed", digits: 4 }] }, { heavy: [false, true] });
    return { latex: output.files["tables/mixed.tex"], body: parseTable(output, "mixed").body };
  });

  test("is one tabular", async () => {
    expect((await getLatex()).latex.match(/\\begin\{tabular\}/g)).toHaveLength(1);
  });

  test("keeps every number, in order", async () => {
    const { latex, body } = await getLatex();
    const listNumbers = (text) => text.match(/\d\.\d{4}/g);
    expect(listNumbers(latex)).toEqual(listNumbers(body.join()));
  });
});

test("a setting that only one method has is a heading under columns: method", async () => {
  const methods = [
    { method: "power", rate: [0.5, 2], measures: ["error"] },
    { method: "nested-tree", k: 2, measures: ["leaves"] },
  ];
  const output = await runPowerReport({
    methods,
    figures: [],
    tables: [{ name: "t", measure: ["error", "leaves"], columns: "method" }],
  });
  expect(parseTable(output, "t").header).toEqual([
    "measure",
    "n",
    "power, rate = 0.5",
    "power, rate = 2",
    "nested-tree, default",
  ]);
});
