import { toMillimetres } from "../../spec/schema/report-keys.js";
import { listHeadingSpans, type ReportTable } from "../tables/tables.js";
import {
  measureEms,
  measureTable,
  paginateTable,
  splitCell,
  splitTable,
  stackTable,
  type TablePart,
} from "../tables/widths.js";
import { convertNumberToLatex, convertToLatex, SIGNATURE_COMMENT } from "./text.js";

const POINTS_PER_MILLIMETRE = 72.27 / 25.4;
/** The limits of an `article` page: its minimum text width in points and in ems, and the rows of a table. */
const ARTICLE = { points: 345, ems: 32.5, lines: 28 };
/** The font size of a table that does not inherit the document's, and its maximum height, in points. */
const FIXED_SIZE = { points: 9, height: 440 };
/** The gaps between columns, in ems. `wide` is LaTeX's default. */
const GAPS = { wide: 1.2, tight: 0.7 };
const MIN_CAPTION_EMS = 11;
const NUMBERS = /-?\d[\d.]*(?:\(<?\d+\))?(?:e[+-]\d+)?|-?∞/g;

function convertCell(text: string): string {
  const numbers = (text.match(NUMBERS) ?? []).map((item) =>
    /^[\d.()]+$/.test(item) ? item : `$${convertNumberToLatex(item)}$`,
  );
  return text
    .split(NUMBERS)
    .map((otherText, i) => convertToLatex(otherText) + (numbers[i] ?? ""))
    .join("");
}

const formatEms = (width: number): string => `${Math.floor(100 * width) / 100}em`;

/** Inserts spaces into each word that is wider than `width`, so that a \parbox can break it. */
function breakLongWords(text: string, width: number): string {
  const piece = new RegExp(`\\S{${Math.max(1, Math.floor(width / 1.1))}}(?=\\S)`, "gu");
  return text.replace(/\S+/g, (word) => (measureEms(word) > width ? word.replace(piece, "$& ") : word));
}

function wrapCell(
  text: string,
  width: number,
  align: string,
  verticalAlign: "t" | "b",
  convert: (text: string) => string,
): string {
  if (measureEms(text) <= width + 1e-9) return convert(text);
  return `\\parbox[${verticalAlign}]{${formatEms(width)}}{\\${align}\\strut ${convert(breakLongWords(text, width))}\\strut}`;
}

function formatStackedCell(text: string, width: number): string {
  const lines = splitCell(text).map((line) => `\\strut ${convertCell(breakLongWords(line, width))}\\strut`);
  return `\\parbox[t]{${formatEms(width)}}{\\raggedleft${lines.join("\\par")}}`;
}

function formatTabular(part: TablePart, gap: number, availableWidth: number): string {
  const { table, stubWidths, widths, width, isStacked } = part;
  const { stubHeadings, headings, lines, caption, overrides } = table;
  const convertLabel = (text: string): string => convertToLatex(text, overrides.texByText);
  const formatRow = (stub: string[], formattedCells: string[], verticalAlign: "t" | "b"): string => {
    const formattedStub = stub.map((text, i) =>
      wrapCell(text, stubWidths[i], "raggedright", verticalAlign, convertLabel),
    );
    return `${[...formattedStub, ...formattedCells].join(" & ")} \\\\`;
  };
  const formatBodyCell = (text: string, i: number): string =>
    isStacked ? formatStackedCell(text, widths[i]) : wrapCell(text, widths[i], "raggedleft", "t", convertCell);
  const headingCells = headings.map(({ text }, i) => wrapCell(text, widths[i], "raggedleft", "b", convertLabel));

  let nextColumn = 0;
  const spans = listHeadingSpans(headings).map(({ group, count }) => {
    const [first, last] = [nextColumn, nextColumn + count];
    nextColumn = last;
    const spanWidth = widths.slice(first, last).reduce((sum, item) => sum + item + gap, -gap);
    const rule = `\\cmidrule(lr){${stubWidths.length + first + 1}-${stubWidths.length + last}}`;
    return { rule, cell: `\\multicolumn{${count}}{c}{${wrapCell(group, spanWidth, "centering", "b", convertLabel)}}` };
  });
  const groupHeader = [
    `${[...stubHeadings.map(() => ""), ...spans.map(({ cell }) => cell)].join(" & ")} \\\\`,
    spans.map(({ rule }) => rule).join(""),
  ];

  const captionWidth = Math.min(availableWidth, Math.max(0.92 * width, MIN_CAPTION_EMS)) - gap;
  const note = `\\parbox[t]{${formatEms(captionWidth)}}{\\raggedright\\footnotesize\\strut ${convertLabel(breakLongWords(caption, captionWidth))}\\strut}`;
  return [
    `\\begin{tabular}{${"l".repeat(stubWidths.length)}${"r".repeat(widths.length)}}`,
    "\\toprule",
    ...(headings.some(({ group }) => group) ? groupHeader : []),
    formatRow(stubHeadings, headingCells, "b"),
    "\\midrule",
    lines
      .map(({ stub, cells }) => formatRow(stub, cells.map(formatBodyCell), "t"))
      .join(isStacked ? "\\addlinespace[2pt]\n" : "\n"),
    "\\bottomrule",
    ...(caption ? [`\\multicolumn{${stubWidths.length + widths.length}}{l}{${note}} \\\\`] : []),
    "\\end{tabular}",
  ].join("\n");
}

/** Returns one tabular if the table fits with its cells on one line, or else stacked. Otherwise splits it. */
function layOutTable(table: ReportTable, availableWidth: number, gap: number, maxLines: number): TablePart[] {
  const measured = measureTable(table, gap);
  const columnParts = measured.width <= availableWidth ? [measured] : splitTable(table, availableWidth, gap);
  const stacked = columnParts.length > 1 ? stackTable(table, availableWidth, gap) : undefined;
  if (stacked && paginateTable(stacked, maxLines).length === 1) return [stacked];
  return columnParts.flatMap((part) => paginateTable(part, maxLines));
}

/**
 * Returns a booktabs table for \input. A small table inherits the document's font size. Any other has a fixed font size,
 * so that its width is known, and is split into several if it is too wide or too long.
 */
export function formatLatexTable(table: ReportTable): string {
  const { page_width: pageWidth, font_size: size } = table.spec;
  const header = `${SIGNATURE_COMMENT} It needs the booktabs package.\n\\ifvmode\\noindent\\fi`;
  const withWideGaps = measureTable(table, GAPS.wide);
  if (!pageWidth && !size && withWideGaps.width <= ARTICLE.ems && table.lines.length <= ARTICLE.lines)
    return `${header}\n${formatTabular(withWideGaps, GAPS.wide, ARTICLE.ems)}%\n`;

  const points = size ?? FIXED_SIZE.points;
  const leading = Math.round(1.2 * points);
  // An em of Computer Modern exceeds the font size, by more at small sizes.
  const emScale = points < 8 ? 1.14 : points < 9 ? 1.065 : 1.03;
  const availableWidth =
    (pageWidth ? POINTS_PER_MILLIMETRE * toMillimetres(pageWidth) : ARTICLE.points) / (points * emScale);
  const gap = withWideGaps.width <= availableWidth ? GAPS.wide : GAPS.tight;
  const parts = layOutTable(table, availableWidth, gap, Math.floor(FIXED_SIZE.height / leading));
  const removeCaption = (part: TablePart): TablePart => ({ ...part, table: { ...part.table, caption: "" } });
  const tabulars = parts.map((part, i) =>
    formatTabular(i < parts.length - 1 ? removeCaption(part) : part, gap, availableWidth),
  );
  const noteSize = `\\def\\footnotesize{\\fontsize{${Math.max(7, points - 1)}}{${leading - 1}}\\selectfont}`;
  const style = `\\fontsize{${points}}{${leading}}\\selectfont${noteSize}\\setlength{\\tabcolsep}{${formatEms(gap / 2)}}%`;
  return `${header}\n\\begingroup${style}\n${tabulars.join("\\par\\medskip\\noindent\n")}%\n\\endgroup\n`;
}
