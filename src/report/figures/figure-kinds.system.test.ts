import { execSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { ALL_KINDS, createAllKindsStudy, createMeansStudy, runFigureStudy } from "../../testing/figure-study.js";

const LARGE_STUDY = createMeansStudy({
  replications: 10,
  n: [2, 3, 4, 5],
  data: { generate: "sim.ts#generate", mu: { from: 0, to: 5, points: 26 } },
});

test.each([
  { name: "every kind of figure", study: createAllKindsStudy(ALL_KINDS), width: 1280 },
  { name: "every kind of figure", study: createAllKindsStudy(ALL_KINDS), width: 390 },
  { name: "the overview of a large design", study: LARGE_STUDY, width: 1280 },
  { name: "the overview of a large design", study: LARGE_STUDY, width: 390 },
])("the page's script draws $name at $width px, with no error or warning", async ({ study, width }) => {
  const sandbox = await runFigureStudy(study);
  const executablePath = execSync("command -v chromium", { encoding: "utf8" }).trim();
  await using browser = await chromium.launch({
    executablePath,
    args: ["--disable-quic", "--disable-background-networking"],
  });
  const page = await browser.newPage({ offline: true, viewport: { width, height: 800 } });
  const messages = [];
  page.on("pageerror", (error) => messages.push(String(error)));
  page.on("console", (message) => messages.push(message.text()));
  await page.goto(pathToFileURL(sandbox.getPath("results/study/report.html")).href);
  const figures = await page.locator("figure").all();
  expect(figures).toHaveLength(sandbox.list("results/study/figures").length / 2);
  for (const figure of figures) {
    await figure.scrollIntoViewIfNeeded();
    await figure.locator(".live svg").waitFor();
  }
  expect(messages).toEqual([]);
});

test("every kind of figure fits its page_width in LaTeX, and has the same text as PDF", async () => {
  const figures = ALL_KINDS.map((figure) => ({ ...figure, page_width: "120mm" }));
  const sandbox = await runFigureStudy(createAllKindsStudy(figures), "--format", "tex,pdf");
  const body = figures.map(({ name }) => `\\noindent\\input{results/study/figures/${name}.tex}\\par`).join("\n");
  sandbox.write("paper.tex", `\\documentclass{article}\\usepackage{graphicx}\\begin{document}\n${body}\\end{document}`);
  const { status, stdout } = sandbox.exec("pdflatex", ["-halt-on-error", "paper.tex"]);
  expect(status, stdout).toBe(0);
  expect(stdout.match(/Overfull.*|Missing character.*/g)).toBe(null);
  for (const file of ["paper.pdf", "results/study/figures/histogram.pdf"])
    expect(sandbox.exec("pdftotext", [file, "-"]).stdout, file).toContain("The solid line is the mean");
});
