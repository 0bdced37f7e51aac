import { getColumnsKey, listVaryingColumns } from "../../metrics/selection.js";
import type { RowIdentity } from "../../model/metric.js";
import { formatWithInterval } from "../format.js";
import type { AnalysisRow, ReportInput } from "../input.js";
import { LabelOverrides } from "../label-overrides.js";
import { getRowLabel } from "../labels.js";
import { formatLatexTable } from "../latex/table.js";
import { type Markup, markup } from "../markup.js";
import { type ColumnClass, limitRows, renderCopyableTable, renderOmissionNote, renderTable } from "./table.js";

/** A contradicted part determines a claim's verdict first, then an undecided one, then one that held. */
const VERDICT_RANKS = { contradicted: 0, undecided: 1, held: 2, "": 3 };

/** Returns a function that gives the lowest VERDICT_RANKS of the claim parts that use a row, or 3 if none does. */
export function createRowRanker(claims: ReportInput["claims"]): (row: RowIdentity) => number {
  const getKey = ({ measure, columns }: RowIdentity, ignoresN: boolean): string =>
    `${measure} ${getColumnsKey(columns, (name) => ignoresN && name === "n")}`;
  const parts = claims.flatMap((claim) => claim.parts);
  const partsByKey = Map.groupBy(parts, (part) => getKey(part, false));
  return (row) => {
    const rowParts = [false, true].flatMap((ignoresN) => partsByKey.get(getKey(row, ignoresN)) ?? []);
    return Math.min(VERDICT_RANKS[""], ...rowParts.map(({ verdict }) => VERDICT_RANKS[verdict]));
  };
}

export function renderVerdict({ verdict }: AnalysisRow): Markup {
  return markup`<b class="verdict ${verdict}">${verdict}</b>`;
}

function describeSubject({ kind, statistic, minuend, detail }: AnalysisRow): string {
  return kind === "contrast" ? `${statistic} of ${minuend} ${detail}` : detail || statistic;
}

/** Returns a confidence level such as "99.889%". It has enough digits to differ from 100%. */
export function formatConfidence(confidence: number): string {
  const decimals = Math.max(3, 1 - Math.floor(Math.log10(100 * (1 - confidence))));
  return `${Number((100 * confidence).toFixed(decimals))}%`;
}

interface AnalysisColumn {
  heading: string;
  columnClass: ColumnClass;
  getText(line: AnalysisRow): string;
  /** By default, a cell shows its text. */
  renderCell?(line: AnalysisRow): Markup;
}

/** Lists the columns that are informative for `lines`. The last has the estimates. */
function listAnalysisColumns(lines: AnalysisRow[], order: string[], hasOneSubject: boolean): AnalysisColumn[] {
  const varyingColumns = listVaryingColumns(lines, order);
  const hasSettings = varyingColumns.length > 0;
  const hasOneLevel = lines.every(({ confidence }) => confidence === lines[0].confidence);
  const columns: (AnalysisColumn | false)[] = [
    lines[0].verdict !== "" && {
      heading: "verdict",
      columnClass: "",
      getText: ({ verdict }) => verdict,
      renderCell: renderVerdict,
    },
    hasSettings && {
      heading: "settings",
      columnClass: "row-name",
      getText: (line) => getRowLabel(line, varyingColumns),
    },
    !hasOneSubject && { heading: "quantity", columnClass: hasSettings ? "" : "row-name", getText: describeSubject },
    lines.some(({ note }) => note) && { heading: "note", columnClass: "", getText: ({ note }) => note },
    !hasOneLevel && {
      heading: "level",
      columnClass: "number",
      getText: ({ confidence }) => formatConfidence(confidence),
    },
    {
      heading: `estimate [${hasOneLevel ? `${formatConfidence(lines[0].confidence)} ` : ""}confidence interval]`,
      columnClass: "number",
      getText: (line) => formatWithInterval(line.estimate, line.lower, line.upper, line.se),
    },
  ];
  return columns.filter((column) => column !== false);
}

function formatAnalysisLatex(caption: string, columns: AnalysisColumn[], lines: AnalysisRow[]): string {
  const stubColumns = columns.slice(0, -1);
  const estimateColumn = columns[columns.length - 1];
  return formatLatexTable({
    name: lines[0].kind,
    spec: { measure: [lines[0].measure] },
    overrides: new LabelOverrides(),
    caption,
    stubHeadings: stubColumns.map(({ heading }) => heading),
    headings: [{ group: "", text: estimateColumn.heading }],
    lines: lines.map((line) => {
      const stub = stubColumns.map(({ getText }) => getText(line));
      return { stub, label: stub.filter(Boolean).join("; "), cells: [estimateColumn.getText(line)], rows: [] };
    }),
  });
}

/** Renders lines of one kind and measure. A subject that they all share goes into the caption. */
export function renderAnalysisTable(title: string, lines: AnalysisRow[], order: string[], rowLimit?: number): Markup {
  const shownLines = limitRows(lines, ({ verdict }) => VERDICT_RANKS[verdict], rowLimit);
  const hasOneSubject = lines.every((line) => describeSubject(line) === describeSubject(lines[0]));
  const caption = hasOneSubject ? `${title}: ${describeSubject(lines[0])}.` : `${title}.`;
  const columns = listAnalysisColumns(lines, order, hasOneSubject);
  const table = renderTable(
    columns.map(({ heading }) => heading),
    shownLines.map((line) => columns.map(({ getText, renderCell = getText }) => renderCell(line))),
    columns.map(({ columnClass }) => columnClass),
  );
  const omissionNote = renderOmissionNote(shownLines.length, lines.length, "analysis.csv");
  const latexNote =
    shownLines.length < lines.length ? ` This table has ${shownLines.length} of the ${lines.length} rows.` : "";
  return renderCopyableTable(
    markup`<p class="caption">${caption}</p>\n${table}${omissionNote}`,
    formatAnalysisLatex(caption + latexNote, columns, shownLines),
  );
}
