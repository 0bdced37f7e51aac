import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createSandbox, TINY_SPEC } from "../testing/sandbox.js";
import { SPECIAL_CHARACTER_STUDY } from "../testing/special-characters.js";
import { lazy } from "../util/memo.js";
import { createFormatter } from "./format.js";

describe("a study whose labels resemble markup, formulas and paths", () => {
  const getOutput = lazy(async () => {
    const sandbox = createSandbox({ "study.yaml": SPECIAL_CHARACTER_STUDY });
    const { stderr } = await sandbox.runCliOrThrow("run", "study.yaml", "--format", "png,pdf");
    const files = sandbox.takeSnapshot("results/study");
    const betaSvg = sandbox.read("results/study/figures/beta.svg");
    for (const path of [".store", "study/figures", "study/tables", "study/report.html"])
      rmSync(sandbox.getPath(`results/${path}`), { recursive: true });
    await sandbox.runCliOrThrow("report", "study.yaml", "--format", "png,pdf");
    const svgNames = Object.keys(files).filter((file) => file.endsWith(".svg"));
    return { stderr, files, betaSvg, svgNames, filesAfterReport: sandbox.takeSnapshot("results/study") };
  });

  test("causes no warning from Vega-Lite", async () => {
    expect((await getOutput()).stderr).not.toContain("WARN");
  });

  test("has figure names that are distinct when case is ignored", async () => {
    const { svgNames } = await getOutput();
    expect(new Set(svgNames.map((file) => file.toLowerCase())).size).toBe(8);
  });

  test("has only portable file names", async () => {
    for (const file of Object.keys((await getOutput()).files))
      expect(file).toMatch(/^((figures|tables)\/)?[\w.-]{1,80}$/);
  });

  test("has no unescaped label in a figure or the page", async () => {
    const { files, svgNames } = await getOutput();
    for (const file of [...svgNames, "report.html"])
      expect(files[file].match(/<script>alert|<b>bold|<img src=x/), file).toBeNull();
  });

  test.each([
    ["figures/beta.svg", "&lt;script&gt;"],
    ["summary.csv", `"'=1+1"`],
    ["tables/l1_error.tex", "50\\%\\_a \\& \\{b\\}"],
    ["tables/l1_error.md", "\\<script\\>"],
  ])("has an escaped label in %s", async (file, expected) => {
    expect((await getOutput()).files[file]).toContain(expected);
  });

  test("writes a PNG for --format png", async () => {
    expect((await getOutput()).files["figures/beta.png"].slice(1, 4)).toBe("PNG");
  });

  test("writes a PDF without raster images for --format pdf", async () => {
    expect((await getOutput()).files["figures/beta.pdf"]).not.toContain("/Subtype /Image");
  });

  test("prints the setting epsilon as a Greek letter", async () => {
    expect((await getOutput()).betaSvg).toContain("ε = 0.9");
  });

  test("gets the same bytes from plim report, without the store", async () => {
    const { files, filesAfterReport } = await getOutput();
    expect(filesAfterReport).toEqual(files);
  });
});

describe("plim report with only summary.csv and analysis.csv", () => {
  const getOutput = lazy(async () => {
    const tables = [{ measure: "psi", rows: "n", columns: "alpha" }];
    const sandbox = createSandbox({ "study.yaml": { ...TINY_SPEC, tables } });
    await sandbox.runCliOrThrow("run", "study.yaml");
    for (const file of ["summary.csv", "analysis.csv"])
      sandbox.write(`copy/study/${file}`, sandbox.read(`results/study/${file}`));
    await sandbox.runCliOrThrow("report", "study.yaml", "--out", "copy");
    const readOutputs = (directory) => ({
      svg: sandbox.read(`${directory}/study/figures/psi.svg`),
      latex: sandbox.read(`${directory}/study/tables/psi.tex`),
      markdown: sandbox.read(`${directory}/study/tables/psi.md`),
    });
    const output = {
      original: readOutputs("results"),
      copy: readOutputs("copy"),
      summary: sandbox.readCsv("copy/study/summary.csv"),
    };
    sandbox.write("study.yaml", { ...TINY_SPEC, n: 70 });
    return { ...output, afterEditingN: await sandbox.runCli("report", "study.yaml") };
  });

  test("writes the same figure and table as the run", async () => {
    const { original, copy } = await getOutput();
    expect(copy).toEqual(original);
  });

  test("draws the measure's reference line", async () => {
    expect((await getOutput()).copy.svg).toContain("−log 2");
  });

  test("lays out the table by its rows and columns keys", async () => {
    const { copy, summary } = await getOutput();
    const { mean, mcse } = summary.find(({ measure }) => measure === "psi");
    const firstCell = `${createFormatter(mcse, mean)(mean)} (${mcse.toPrecision(2)})`;
    expect(copy.markdown).toContain(`| n | α = 0.5 | α = 2 |\n| :-- | --: | --: |\n| 50 | ${firstCell}`);
  });

  test("rejects a spec whose rows are not in the summary", async () => {
    const { afterEditingN } = await getOutput();
    expect(afterEditingN).toMatchObject({ status: 2, stderr: expect.stringContaining("Run the study again") });
  });
});
