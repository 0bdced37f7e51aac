import { maxBy, sumBy } from "es-toolkit";
import { memoize } from "../../util/memo.js";
import { listHeadingSpans, type ReportTable } from "./tables.js";

// Fits a table to a width. Lengths are in ems of Computer Modern, which is as wide as the usual text fonts or wider.

const CHARACTER_EMS: [RegExp, number][] = [
  [/[il.,:;'![\]|]/, 0.28],
  [/[jf\- ]/, 0.34],
  [/[trsI()₀-₉⁰¹²³⁴-⁹]/, 0.4],
  [/[\dacegoz/]/, 0.5],
  [/[mw%]/, 0.84],
  [/[a-z_–]/, 0.56],
  [/[MW]|[^\0-\u2300]/, 1.03],
];
const OTHER_EMS = 0.8;
/** Allows for the wider glyphs of small font sizes, and for the spacing of math mode. */
const WIDTH_SAFETY_FACTOR = 1.05;
/**
 * The maximum fraction of the width for the stub (the setting columns), and the maximum width that a heading gives
 * its column.
 */
const MAX_STUB_FRACTION = 0.55;
const MAX_HEADING_EMS = 8;
/** The stub is never wrapped to less than this fraction of the width. */
const MIN_STUB_FRACTION = 0.25;

const measureCharacter = memoize(
  (character: string) => CHARACTER_EMS.find(([pattern]) => pattern.test(character))?.[1] ?? OTHER_EMS,
);

export function measureEms(text: string): number {
  const typesetText = text.replace(/(?<=[\d)])e[+-]\d+/g, "×10$&").replace(/-(?=[\d∞])/g, "−");
  let ems = 0;
  for (const character of typesetText) ems += measureCharacter(character);
  return WIDTH_SAFETY_FACTOR * ems;
}

/** A subset of a table's columns. Text that is wider than its column must be wrapped. */
export interface TablePart {
  table: ReportTable;
  stubWidths: number[];
  widths: number[];
  /** The total width, including the gaps. */
  width: number;
  /** True if each cell is set on the lines that `splitCell` gives. */
  isStacked?: boolean;
}

const measureWidest = (texts: string[]): number =>
  [...new Set(texts)].reduce((width, text) => Math.max(width, measureEms(text)), 0);
const sumWidths = (widths: number[], gap: number): number => widths.reduce((sum, width) => sum + width + gap, 0);

function measureStubColumns({ stubHeadings, lines }: ReportTable): number[] {
  return stubHeadings.map((heading, i) => measureWidest([heading, ...lines.map(({ stub }) => stub[i])]));
}

/** Each column is as wide as its widest cell, and as its headings up to `headingEms`. */
function measureColumns({ headings, lines }: ReportTable, headingEms: number): number[] {
  const contentWidths = headings.map(({ text }, i) =>
    Math.max(measureWidest(lines.map(({ cells }) => cells[i])), Math.min(headingEms, measureEms(text))),
  );
  const minWidths = listHeadingSpans(headings).flatMap(({ group, count }) =>
    new Array(count).fill(Math.min(headingEms, measureEms(group) / count)),
  );
  return contentWidths.map((width, i) => Math.max(width, minWidths[i]));
}

export function measureTable(table: ReportTable, gap: number, headingEms = Infinity): TablePart {
  const [stubWidths, widths] = [measureStubColumns(table), measureColumns(table, headingEms)];
  return { table, stubWidths, widths, width: sumWidths([...stubWidths, ...widths], gap) };
}

/** Merges the setting columns into one column of labels, which is `width` wide. */
function mergeStub(table: ReportTable, width: number): Pick<TablePart, "table" | "stubWidths"> {
  if (table.stubHeadings.length === 1) return { table, stubWidths: [width] };
  const lines = table.lines.map((line) => ({ ...line, stub: [line.label] }));
  return { table: { ...table, stubHeadings: [table.overrides.getLabel("settings")], lines }, stubWidths: [width] };
}

/** Merges the setting columns if they are too wide. */
function narrowStub(
  { table, stubWidths, widths }: TablePart,
  availableWidth: number,
  gap: number,
): Pick<TablePart, "table" | "stubWidths"> {
  const maxStubWidth = Math.max(
    availableWidth - sumWidths(widths, gap),
    Math.min(MAX_STUB_FRACTION * availableWidth, availableWidth - Math.max(...widths) - gap),
    MIN_STUB_FRACTION * availableWidth,
  );
  if (sumWidths(stubWidths, gap) <= maxStubWidth) return { table, stubWidths };
  const width = Math.min(maxStubWidth, Math.max(0.4 * availableWidth, availableWidth - sumWidths(widths, gap))) - gap;
  return mergeStub(table, width);
}

/** Partitions the column indices into the fewest consecutive runs that fit, of equal length if possible. */
function partitionColumns(widths: number[], availableWidth: number, gap: number): number[][] {
  const partition = (maxColumns: number): number[][] => {
    const runs: number[][] = [[]];
    for (const i of widths.keys()) {
      const run = runs[runs.length - 1];
      const extendedWidth = sumWidths(
        [...run, i].map((column) => widths[column]),
        gap,
      );
      if (run.length > 0 && (run.length >= maxColumns || extendedWidth > availableWidth + 1e-9)) runs.push([i]);
      else run.push(i);
    }
    return runs;
  };
  const greedyRuns = partition(Infinity);
  const evenRuns = partition(Math.ceil(widths.length / greedyRuns.length));
  return evenRuns.length === greedyRuns.length ? evenRuns : greedyRuns;
}

/** Splits a table into parts that fit `availableWidth`. Each part repeats the stub, and omits its empty rows. */
export function splitTable(fullTable: ReportTable, availableWidth: number, gap: number): TablePart[] {
  const measured = measureTable(fullTable, gap, MAX_HEADING_EMS);
  const { table, stubWidths } = narrowStub(measured, availableWidth, gap);
  const remainingWidth = availableWidth - sumWidths(stubWidths, gap);
  const widths = measured.widths.map((width) => Math.min(width, remainingWidth - gap));
  return partitionColumns(widths, remainingWidth, gap).map((run) => {
    const selectColumns = <Item>(items: Item[]): Item[] => run.map((i) => items[i]);
    const lines = table.lines
      .map((line) => ({ ...line, cells: selectColumns(line.cells) }))
      .filter(({ cells }) => cells.some(Boolean));
    const partWidths = selectColumns(widths);
    return {
      table: { ...table, headings: selectColumns(table.headings), lines },
      stubWidths,
      widths: partWidths,
      width: sumWidths([...stubWidths, ...partWidths], gap),
    };
  });
}

/** Splits a cell into its estimate, its standard error or interval, and each of its notes. */
export function splitCell(text: string): string[] {
  return text.split(/ (?=[[(])|(?<=;) /);
}

/** Returns the table with each error or interval under its estimate, or undefined if that exceeds `availableWidth` too. */
export function stackTable(table: ReportTable, availableWidth: number, gap: number): TablePart | undefined {
  const getWidestLine = (text: string): string => maxBy(splitCell(text), measureEms) ?? "";
  const narrowLines = table.lines.map((line) => ({ ...line, cells: line.cells.map(getWidestLine) }));
  const { stubWidths, widths } = measureTable({ ...table, lines: narrowLines }, gap, MAX_HEADING_EMS);
  const remainingWidth = availableWidth - sumWidths(widths, gap);
  if (remainingWidth < Math.min(sumWidths(stubWidths, gap), MIN_STUB_FRACTION * availableWidth)) return undefined;
  const stub =
    sumWidths(stubWidths, gap) <= remainingWidth ? { table, stubWidths } : mergeStub(table, remainingWidth - gap);
  return { ...stub, widths, width: sumWidths([...stub.stubWidths, ...widths], gap), isStacked: true };
}

/** Splits a part into pieces of at most `maxLines` printed lines. */
export function paginateTable(part: TablePart, maxLines: number): TablePart[] {
  const countLines = (text: string, width: number): number =>
    measureEms(text) > width ? Math.ceil((1.3 * measureEms(text)) / width) : 1;
  const countCellLines = (text: string, i: number): number =>
    sumBy(part.isStacked ? splitCell(text) : [text], (line) => countLines(line, part.widths[i]));
  let usedLines = 0;
  const pages = Map.groupBy(part.table.lines, ({ stub, cells }) => {
    const stubLineCounts = stub.map((text, i) => countLines(text, part.stubWidths[i]));
    const lineCount = Math.max(...stubLineCounts, ...cells.map(countCellLines));
    if ((usedLines % maxLines) + lineCount > maxLines) usedLines = maxLines * Math.ceil(usedLines / maxLines);
    usedLines += lineCount;
    return Math.floor((usedLines - lineCount) / maxLines);
  });
  return [...pages.values()].map((lines) => ({ ...part, table: { ...part.table, lines } }));
}
