import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createFigures } from "./figures/registry.js";
import { type FigureFormat, writeFigure } from "./figures/write-figure.js";
import { type PageContent, renderPage } from "./html/page.js";
import type { ReportInput } from "./input.js";
import { createFileNamer } from "./labels.js";
import { formatNumberMacros } from "./latex/number-macros.js";
import { formatLatexTable } from "./latex/table.js";
import { warnOfUnsupportedCharacters } from "./latex/text.js";
import { formatMarkdownTable } from "./tables/markdown.js";
import { createTables } from "./tables/tables.js";

/** Times differ between equal runs, so figures against time have their own subdirectory. */
const TIMED_FIGURE_DIRECTORY = "timings";

export interface ReportOutput {
  directory: string;
  formats: readonly FigureFormat[];
  warn(message: string): void;
}

async function writeFigures(
  input: ReportInput,
  { directory, formats, warn }: ReportOutput,
): Promise<PageContent["figures"]> {
  const figures = [];
  const [createName, createTimedName] = [createFileNamer(), createFileNamer()];
  for (const figure of createFigures(input, warn)) {
    const name = (figure.isTimed ? createTimedName : createName)(figure.name);
    const figureDirectory = join(directory, figure.isTimed ? TIMED_FIGURE_DIRECTORY : "figures");
    figures.push({ ...figure, name, ...(await writeFigure(figureDirectory, name, figure.chart, formats, warn)) });
  }
  // The files of a figure that was split share one LabelOverrides.
  for (const [overrides, [{ name }]] of Map.groupBy(figures, ({ chart }) => chart.options.overrides))
    for (const label of overrides.listUnusedKeys())
      warn(`labels: the key "${label}" matches nothing in the figure ${name}`);
  return figures.filter(({ isTimed }) => !isTimed);
}

function writeTables(input: ReportInput, { directory, warn }: ReportOutput): PageContent["tables"] {
  const createName = createFileNamer();
  mkdirSync(join(directory, "tables"), { recursive: true });
  return createTables(input, warn).map((table) => {
    const [name, latex] = [createName(table.name), formatLatexTable(table)];
    writeFileSync(join(directory, "tables", `${name}.tex`), latex);
    writeFileSync(join(directory, "tables", `${name}.md`), formatMarkdownTable(table));
    warnOfUnsupportedCharacters(`tables/${name}.tex`, latex, warn);
    for (const label of table.overrides.listUnusedKeys())
      warn(`labels: the key "${label}" matches nothing in the table ${name}`);
    return { ...table, name, latex };
  });
}

/** Writes the figures, the tables, numbers.tex and report.html. */
export async function writeReport(input: ReportInput, output: ReportOutput): Promise<void> {
  const figures = await writeFigures(input, output);
  const tables = writeTables(input, output);
  if (input.numbers)
    writeFileSync(join(output.directory, "numbers.tex"), formatNumberMacros(input.numbers, output.warn));
  writeFileSync(join(output.directory, "report.html"), renderPage({ ...input, figures, tables }));
}
