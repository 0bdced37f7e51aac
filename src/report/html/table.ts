import { sumBy } from "es-toolkit";
import { Markup, markup } from "../markup.js";
import { listHeadingSpans, type ReportTable, type TableLine } from "../tables/tables.js";
import { measureTable, splitTable, stackTable } from "../tables/widths.js";

/** The range of the row limit of a page's tables, and the number of cells that they may have together. */
const ROW_LIMITS = { min: 20, max: 500 };
const MAX_PAGE_CELLS = 12_000;
/** The printable width of an A4 page, in the ems of `splitTable`. */
const A4_EMS = 50;
const GAP_EMS = 1.2;

export interface TableSize {
  rowCount: number;
  columnCount: number;
}

/** Returns the largest row limit at which the tables have at most MAX_PAGE_CELLS cells, within ROW_LIMITS. */
export function chooseRowLimit(sizes: TableSize[]): number {
  const countCells = (limit: number): number =>
    sumBy(sizes, ({ rowCount, columnCount }) => Math.min(rowCount, limit) * columnCount);
  let rowLimit = ROW_LIMITS.max;
  while (rowLimit > ROW_LIMITS.min && countCells(rowLimit) > MAX_PAGE_CELLS) rowLimit -= 10;
  return rowLimit;
}

/** Keeps the `rowLimit` items of lowest rank, in their original order. */
export function limitRows<Item>(items: Item[], getRank: (item: Item) => number, rowLimit = ROW_LIMITS.max): Item[] {
  if (items.length <= rowLimit) return items;
  const ranks = items.map(getRank);
  const retainedIndices = new Set([...items.keys()].sort((a, b) => ranks[a] - ranks[b]).slice(0, rowLimit));
  return items.filter((_, i) => retainedIndices.has(i));
}

export function renderOmissionNote(shownCount: number, totalCount: number, file: string): Markup {
  return markup`${shownCount < totalCount && markup`<p class="aside">${shownCount} of ${totalCount} rows are shown. Rows that decide a verdict have priority. All rows are in ${file}.</p>`}`;
}

/** Wraps content that may be wider than the screen. */
export function renderScrollContainer(content: Markup): Markup {
  return markup`<div class="scroll" tabindex="0">${content}</div>`;
}

/** Embeds data for the page's script. Every < is escaped, so that no value can close the element. */
export function renderJsonScript(value: unknown): Markup {
  return new Markup(`<script type="application/json">${JSON.stringify(value).replaceAll("<", "\\u003c")}</script>`);
}

/** Adds a button to `table` that copies `latex`. */
export function renderCopyableTable(table: Markup, latex: string): Markup {
  return markup`<div class="result">${table}
<button class="button copy" aria-live="polite" hidden>Copy as LaTeX</button>${renderJsonScript(latex)}</div>\n`;
}

/**
 * A `row-name` column stays visible while the table scrolls. On a phone, one `merged-name` column replaces the
 * `name-part` columns, which together could fill the screen.
 */
export type ColumnClass = "" | "number" | "row-name" | "name-part" | "merged-name";

function renderClass(columnClass: ColumnClass | undefined): Markup | false {
  return !!columnClass && markup` class="${columnClass}"`;
}

export function renderTable(
  header: string[],
  body: (string | Markup)[][],
  columnClasses: ColumnClass[] = ["row-name"],
  groupHeader?: Markup,
): Markup {
  const lines = body.map(
    (line) => markup`<tr>${line.map((cell, i) => markup`<td${renderClass(columnClasses[i])}>${cell}</td>`)}</tr>\n`,
  );
  const headings = header.map((text, i) => markup`<th${renderClass(columnClasses[i])}>${text}</th>`);
  return renderScrollContainer(
    markup`<table><thead>${groupHeader}<tr>${headings}</tr></thead>\n<tbody>${lines}</tbody></table>`,
  );
}

function renderTablePart({ stubHeadings, headings, lines }: ReportTable): Markup {
  const hasMergedName = stubHeadings.length > 1;
  const stubClasses: ColumnClass[] = hasMergedName
    ? [...stubHeadings.map(() => "name-part" as const), "merged-name"]
    : stubHeadings.map(() => "row-name");
  const addMergedName = (stub: string[], name: string): string[] => (hasMergedName ? [...stub, name] : stub);
  const groups = listHeadingSpans(headings).map(
    ({ group, count }) => markup`<th colspan="${count}" class="group">${group}</th>`,
  );
  const groupHeader = markup`<tr>${stubClasses.map((name) => markup`<td${renderClass(name)}></td>`)}${groups}</tr>`;
  return renderTable(
    [...addMergedName(stubHeadings, "settings"), ...headings.map(({ text }) => text)],
    lines.map(({ stub, label, cells }) => [...addMergedName(stub, label), ...cells]),
    [...stubClasses, ...headings.map(() => "number" as const)],
    headings.some(({ group }) => group) ? groupHeader : undefined,
  );
}

/** Splits a table into parts, unless it fits an A4 page, if need be with its cells wrapped in print. */
function fitToPage(table: ReportTable): ReportTable[] {
  if (measureTable(table, GAP_EMS).width <= A4_EMS) return [table];
  const stacked = stackTable(table, A4_EMS, GAP_EMS);
  return (stacked ? [stacked] : splitTable(table, A4_EMS, GAP_EMS)).map((part) => part.table);
}

export function renderResultTable(table: ReportTable, getRank: (line: TableLine) => number, rowLimit: number): Markup {
  const displayedTable = { ...table, lines: limitRows(table.lines, getRank, rowLimit) };
  const parts = fitToPage(displayedTable);
  return markup`<p class="caption">${table.caption}</p>${parts.map(renderTablePart)}${renderOmissionNote(displayedTable.lines.length, table.lines.length, "summary.csv")}`;
}
