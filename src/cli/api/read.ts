import { basename } from "node:path";
import { describeClaims, failsRun } from "../../metrics/claims.js";
import { listVaryingColumns } from "../../metrics/selection.js";
import type { AnalysisRow, SummaryRow } from "../../model/result.js";
import { readAnalysis, readSummary } from "../../output/files.js";
import { formatEstimate, formatTextTable } from "../../report/format.js";
import type { Outcome } from "./outcome.js";
import { type ManifestFields, readDirectory } from "./read-directory.js";

const MAX_ROWS_SHOWN = 30;

function formatResults(summary: SummaryRow[], analysis: AnalysisRow[], columns: string[]): string[] {
  const settingNames = [...new Set(["method", ...listVaryingColumns(summary, columns)])];
  const rows = summary
    .slice(0, MAX_ROWS_SHOWN)
    .map((row) => [...settingNames.map((name) => String(row.columns[name] ?? "–")), row.measure, formatEstimate(row)]);
  const hiddenCount = summary.length - rows.length;
  return [
    formatTextTable([[...settingNames, "measure", "estimate (s.e.)"], ...rows]),
    ...(hiddenCount > 0 ? [`${hiddenCount} more rows are in summary.csv`] : []),
    "",
    ...describeClaims({ columns }, analysis),
  ];
}

/** For a directory whose manifest is absent, or is of a version that did not record `ok`. */
function inferSuccess(summary: SummaryRow[], analysis: AnalysisRow[], { spec }: ManifestFields): boolean {
  const hasAllowedFailures = ({ failed, used }: SummaryRow): boolean =>
    failed <= (spec?.allow_failures ?? 0) * (failed + used);
  return summary.every(hasAllowedFailures) && !analysis.some(failsRun);
}

/** The command `read`. */
export async function readFinishedStudy(path: string): Promise<Outcome> {
  const { manifest, ...contents } = readDirectory(path);
  const [summary, analysis] = await Promise.all([readSummary(path), readAnalysis(path)]);
  const name = manifest.study ?? basename(contents.directory);
  const headings = contents.tables.summary.columns.map((column) => column.name);
  const complete = manifest.complete ?? summary.every(({ completeness }) => completeness !== "incomplete");
  const lines = [
    `${name}: ${summary.length} rows${complete ? "" : ", incomplete"}\n`,
    ...formatResults(summary, analysis, headings.slice(0, headings.indexOf("measure"))),
    `Results are in ${path}`,
  ];
  const ok = manifest.ok ?? (complete && inferSuccess(summary, analysis, manifest));
  return { name, ok, complete, computed: manifest.computed ?? null, text: lines.join("\n"), ...contents };
}
