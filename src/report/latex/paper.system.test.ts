import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createPowerLawStudy, POWER_LAW_PLUGIN } from "../../testing/power-law-study.js";
import { createSandbox, ROOT } from "../../testing/sandbox.js";
import { SPECIAL_CHARACTER_STUDY } from "../../testing/special-characters.js";

/** Compiles paper.tex, asserts that nothing overflows, and returns the text of the PDF. */
function compilePaper(sandbox) {
  const { status, stdout } = sandbox.exec("pdflatex", ["-halt-on-error", "paper.tex"]);
  expect(status, stdout).toBe(0);
  expect(stdout.match(/Overfull.*|Missing character.*|Float too large.*/g)).toBe(null);
  return sandbox.exec("pdftotext", ["-layout", "paper.pdf", "-"]).stdout;
}

function compileArticle(sandbox, options, preamble, inputs) {
  const body = inputs.map((file) => `\\input{results/study/${file}}\\par`).join("\n");
  sandbox.write(
    "paper.tex",
    `\\documentclass[${options}]{article}\\usepackage{booktabs,graphicx}${preamble}\\begin{document}\n${body}\\end{document}`,
  );
  return compilePaper(sandbox);
}

const listLatexFiles = (sandbox, directory) =>
  sandbox
    .list(`results/study/${directory}`)
    .filter((file) => file.endsWith(".tex"))
    .map((file) => `${directory}/${file}`);

test("the example paper compiles from generated files alone, with no overfull box", async () => {
  const sandbox = createSandbox();
  cpSync(join(ROOT, "experiments/paper"), sandbox.dir, {
    recursive: true,
    filter: (path) => !path.endsWith("results"),
  });
  expect((await sandbox.runCliOrThrow("run", ".", "--format", "tex,pdf")).stderr).not.toMatch(
    /WARN|labels:|the number|the figure/,
  );
  compilePaper(sandbox);
  const text = compilePaper(sandbox);
  expect(text).not.toContain("??");
  const largestRow = sandbox
    .readCsv("results/rates/summary.csv")
    .find((row) => row.measure === "l1_error" && row.s === 0.5 && row.n === 32000 && row.method === "nested-tree");
  expect(text).toContain(`(${largestRow.mcse.toPrecision(2)})`);
  for (const expected of ["Sample size", "Refitted", "Mean of 60 replications"]) expect(text).toContain(expected);
  expect(sandbox.exec("pdftotext", ["results/rates/figures/rate.pdf", "-"]).stdout).toContain("L¹ error");
});

test("labels with markup and mathematical symbols are typeset as written", async () => {
  const signs = { measure: "l1_error", name: "signs", title: "π ‖f₁‖² √n ≤ ∞, Erdős ĥ" };
  const figures = [...SPECIAL_CHARACTER_STUDY.figures.slice(4), signs].map((figure) => ({
    ...figure,
    page_width: "345pt",
    height: 60,
  }));
  const sandbox = createSandbox({ "study.yaml": { ...SPECIAL_CHARACTER_STUDY, figures } });
  expect((await sandbox.runCliOrThrow("run", "study.yaml", "--format", "tex")).stderr).not.toContain("cannot set");
  const text = compileArticle(sandbox, "10pt", "", [
    ...listLatexFiles(sandbox, "tables"),
    ...listLatexFiles(sandbox, "figures"),
  ]);
  for (const expected of ["<script>alert(1)</script>", "=1+1", "50%", "π", "∞"]) expect(text).toContain(expected);
});

const WIDE_METHOD = {
  rate: [0.5, 2, 4],
  tag: ["a", "b".repeat(90), "some rather long words for a label"],
  heavy: [false, true],
};

function createWideSandbox(keys) {
  const study = createPowerLawStudy({ n: [10, 100, 1000, 3000, 1e4, 3e4], figures: [], ...keys }, WIDE_METHOD);
  return createSandbox({ "study.yaml": study, "power.ts": POWER_LAW_PLUGIN });
}

test("default tables fit an article at every font size", async () => {
  const sandbox = createWideSandbox();
  await sandbox.runCliOrThrow("run", "study.yaml");
  for (const size of ["10pt", "11pt", "12pt"]) compileArticle(sandbox, size, "", listLatexFiles(sandbox, "tables"));
});

test("a table with page_width fits it without losing a cell", async () => {
  const tables = [
    { name: "a", measure: ["error", "hit"], where: { tag: "a" }, slopes: true, style: "compact" },
    { name: "b", measure: "mixed", columns: ["tag", "heavy"], font_size: 7 },
  ].map((table) => ({ ...table, page_width: "84mm" }));
  const sandbox = createWideSandbox({ tables });
  await sandbox.runCliOrThrow("run", "study.yaml");
  const text = compileArticle(sandbox, "12pt", "\\textwidth=84mm", listLatexFiles(sandbox, "tables"));
  const cells = sandbox.read("results/study/tables/a.md").match(/\d\.\d+\(\d+\)/g);
  expect(cells.length).toBeGreaterThan(30);
  for (const cell of cells) expect(text).toContain(cell);
});
