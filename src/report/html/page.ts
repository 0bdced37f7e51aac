import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describeColumns, listVaryingColumns } from "../../metrics/selection.js";
import type { Figure } from "../figures/common/chart.js";
import type { RenderedChart } from "../figures/output/svg.js";
import { formatReplicationCount } from "../format.js";
import type { ReportInput, ReportRow } from "../input.js";
import { describeNullValues } from "../labels.js";
import { Markup, markup } from "../markup.js";
import { listSummaryWarnings } from "../notes.js";
import type { ReportTable } from "../tables/tables.js";
import { createRowRanker, renderAnalysisTable } from "./analysis-tables.js";
import { getFigureId, renderEvidence, renderVerdictList } from "./claims.js";
import { renderComponent, renderMethodNotes } from "./components.js";
import { createInteractiveFigure } from "./interactive-figure.js";
import { renderDownloadLink, renderReproduction } from "./reproduction.js";
import { STYLE } from "./style.js";
import {
  chooseRowLimit,
  limitRows,
  renderCopyableTable,
  renderJsonScript,
  renderOmissionNote,
  renderResultTable,
  renderScrollContainer,
  renderTable,
} from "./table.js";

export interface PageContent extends Omit<ReportInput, "figures" | "tables"> {
  figures: (Figure & RenderedChart)[];
  tables: (ReportTable & { latex: string })[];
}

interface Section {
  id: string;
  title: string;
  body: Markup[];
  parts?: Section[];
}

const ANALYSIS_TITLES = { slope: "Slope", contrast: "Contrast", crossing: "Crossing" } as const;
/** The page links to a longer file instead of embedding it. */
const MAX_EMBEDDED_CHARACTERS = { summary: 500_000, latex: 30_000 };
/** The size of a row of slopes or contrasts with its LaTeX, in cells of a result table. */
const ANALYSIS_ROW_CELLS = 6;

/** Renders the study's description, its verdicts and its warnings. */
function renderHeader(content: PageContent): Markup {
  const { rows, warnings } = content;
  const warningCount = warnings.reduce((total, line) => total + line.warned, 0);
  const replicationCounts = rows.map(({ summary }) => summary.used + summary.failed + summary.missing);
  const claims = content.claims.map(({ whole }) => whole);
  const verdictCounts = [...Map.groupBy(claims, ({ verdict }) => verdict)].map(
    ([verdict, verdictClaims]) => `${verdictClaims.length} ${verdict}`,
  );
  const isComplete = rows.every(({ summary }) => summary.failed + summary.missing === 0);
  return markup`<header><h1>${content.name}</h1>
<p><b>${formatReplicationCount(replicationCounts)}</b>${isComplete && ", all complete, with no failures"}.${claims.length > 0 && markup` Claims: <b>${verdictCounts.join(", ")}</b>.`}</p>
${listSummaryWarnings(content, rows).map((warning) => markup`<p class="warning"><b>Warning:</b> ${warning}</p>`)}
${warningCount > 0 && markup`<p class="warning">The fits gave <a href="#warnings">${warningCount} warning(s)</a>.</p>`}
${content.description?.split(/\n\s*\n/).map((paragraph) => markup`<p>${paragraph}</p>`)}
${renderVerdictList(content)}</header>`;
}

function renderFigure({ name, svg, width, chart, size }: Figure & RenderedChart): Markup {
  // Vega numbers the clip paths and gradients of each figure from the same start, so their ids get a prefix.
  const inlineSvg = svg.replace(/<[^>]*(?: id="|"url\(#)[^>]*>/g, (tag) => tag.replace(/ id="|"url\(#/g, `$&${name}-`));
  const staticFigure = markup`<div class="still" role="img" aria-label="${name}. ${chart.options.caption}" style="--width: ${Math.round(width)}px">${new Markup(inlineSvg)}</div>`;
  return markup`<figure id="${getFigureId({ name })}" data-name="${name}">${renderScrollContainer(staticFigure)}
<figcaption><button class="button save" hidden>Save as SVG</button> ${name}.svg</figcaption>${renderJsonScript(createInteractiveFigure(chart, size))}</figure>\n`;
}

function renderFileLink(file: string): Markup {
  return markup`<a href="${file}">${file}</a> is too large to embed in this page. It is in the results directory.`;
}

function renderMeasureTable(
  table: PageContent["tables"][number],
  getRank: (row: ReportRow) => number,
  rowLimit: number,
): Markup {
  const htmlTable = renderResultTable(table, (line) => Math.min(...line.rows.map(getRank)), rowLimit);
  if (table.latex.length <= MAX_EMBEDDED_CHARACTERS.latex) return renderCopyableTable(htmlTable, table.latex);
  return markup`${htmlTable}<p class="aside">${renderFileLink(`tables/${table.name}.tex`)}</p>\n`;
}

/** Returns a section for each measure, with its figures, tables and analysis rows, between the overview and the plots of fits. */
function createResultSections(content: PageContent): Section[] {
  const { rows, figures, tables } = content;
  const measures = new Set(rows.map(({ measure }) => measure));
  const isInOverview = (figure: Figure): boolean =>
    figure.isOverview ?? (figure.measures.length > 0 && !measures.has(figure.measures[0]));
  const figuresByMeasure = Map.groupBy(
    figures.filter((figure) => !isInOverview(figure)),
    (figure): string | undefined => figure.measures[0],
  );
  const getRank = createRowRanker(content.claims);
  const analysisGroups = Map.groupBy(content.analysisRows, ({ kind, measure }) => `${kind} ${measure}`);
  const rowLimit = chooseRowLimit([
    ...tables.map(({ lines, stubHeadings, headings }) => ({
      rowCount: lines.length,
      columnCount: stubHeadings.length + headings.length,
    })),
    ...analysisGroups.values().map(({ length }) => ({ rowCount: length, columnCount: ANALYSIS_ROW_CELLS })),
  ]);
  const sections = [...Map.groupBy(rows, ({ measure }) => measure)].map(([measure, measureRows], i): Section => {
    const [row] = measureRows;
    const nullValues = describeNullValues(measureRows);
    const measureTables = tables.filter(({ spec }) => spec.measure[0] === measure);
    const body = [
      markup`<p><code>${measure}</code>${row.description && `: ${row.description}`}${nullValues && `; ${nullValues}`}</p>`,
      ...(figuresByMeasure.get(measure) ?? []).map(renderFigure),
      ...measureTables.map((table) => renderMeasureTable(table, getRank, rowLimit)),
      ...Object.entries(ANALYSIS_TITLES).flatMap(([kind, title]) => {
        const lines = analysisGroups.get(`${kind} ${measure}`);
        return lines ? renderAnalysisTable(`${title} of ${measure}`, lines, content.columns, rowLimit) : [];
      }),
    ];
    return { id: `measure-${i + 1}`, title: row.label, body };
  });
  return [
    { id: "overview", title: "Overview", body: figures.filter(isInOverview).map(renderFigure) },
    ...sections,
    { id: "fits", title: "Plots of fits", body: (figuresByMeasure.get(undefined) ?? []).map(renderFigure) },
  ].filter(({ body }) => body.length > 0);
}

function renderFailures({ failures }: PageContent): Markup[] {
  const displayedRows = limitRows(failures, ({ failed }) => -failed);
  const body = displayedRows.map((line) => [
    describeColumns(line.columns),
    line.measure,
    line.cause,
    String(line.failed),
    line.replay,
  ]);
  const table = renderTable(["settings", "measure", "cause", "failed", "replay"], body);
  return failures.length > 0 ? [table, renderOmissionNote(displayedRows.length, failures.length, "failures.csv")] : [];
}

function renderWarnings({ warnings }: PageContent, order: string[]): Markup[] {
  const displayedRows = limitRows(warnings, ({ warned }) => -warned);
  const shownColumns = ["method", ...listVaryingColumns(warnings, order)];
  const body = displayedRows.map((line) => [
    describeColumns(line.columns, [...new Set(shownColumns)]),
    line.cause,
    String(line.warned),
    line.replay,
  ]);
  const table = renderTable(["settings", "warning", "replications", "replay"], body);
  return warnings.length > 0 ? [table, renderOmissionNote(displayedRows.length, warnings.length, "warnings.csv")] : [];
}

function createSections(content: PageContent): Section[] {
  const { summaryCsv } = content;
  const summaryLink =
    summaryCsv.length <= MAX_EMBEDDED_CHARACTERS.summary
      ? renderDownloadLink("summary.csv", "text/csv", summaryCsv, "Save the summary as CSV")
      : renderFileLink("summary.csv");
  const summary = markup`<p>${summaryLink}
<span class="aside hint" hidden>Hover over a point, or tap it, to see its value. Click a legend entry to highlight its curve, and click it again or press Esc to restore the others.</span></p>`;
  const sections: Section[] = [
    { id: "results", title: "Results", body: [summary], parts: createResultSections(content) },
    { id: "evidence", title: "Evidence for the verdicts", body: renderEvidence(content) },
    { id: "failures", title: "Failures", body: renderFailures(content) },
    { id: "warnings", title: "Warnings", body: renderWarnings(content, content.columns) },
    { id: "data", title: "Data", body: content.models.map(renderComponent) },
    { id: "methods", title: "Methods", body: [...content.methods.map(renderComponent), ...renderMethodNotes(content)] },
    { id: "reproducing", title: "Reproducing the results", body: [renderReproduction(content)] },
    { id: "references", title: "References", body: content.citations.map((citation) => markup`<p>${citation}</p>`) },
  ];
  return sections.filter(({ body }) => body.length > 0);
}

function renderContents(sections: Section[]): Markup {
  const renderItem = ({ id, title, parts }: Section): Markup =>
    markup`<li><a href="#${id}">${title}</a>${parts && renderContents(parts)}</li>`;
  return markup`<ul>${sections.map(renderItem)}</ul>`;
}

function renderSection({ id, title, body, parts = [] }: Section, level = 2): Markup {
  return markup`<section id="${id}"><h${level}>${title}</h${level}>\n${body}${parts.map((part) => renderSection(part, level + 1))}</section>\n`;
}

/**
 * Returns a self-contained page that works without its script. Its content security policy forbids other scripts and
 * network access.
 */
export function renderPage(content: PageContent): string {
  const sections = createSections(content);
  const script = readFileSync(new URL("./page-script.js", import.meta.url), "utf8");
  const hash = createHash("sha256").update(script).digest("base64");
  // Vega compiles its expressions to functions.
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}' 'unsafe-eval'`;
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${content.name}</title><style>${new Markup(STYLE)}</style></head><body>
${renderHeader(content)}
<nav><h2>Contents</h2>${renderContents(sections)}</nav>
${sections.map((section) => renderSection(section))}
<script>${new Markup(script)}</script>
</body></html>
`.text;
}
