import { describeClaims } from "../../metrics/claims.js";
import { groupFailures } from "../../metrics/failures.js";
import { describeColumns, listVaryingColumns } from "../../metrics/selection.js";
import type { FailedReplications, StudyResult } from "../../model/result.js";
import type { Study } from "../../plan/study.js";
import { formatDuration, formatWithInterval } from "../../report/format.js";
import { describeNullValues } from "../../report/labels.js";
import { listSummaryWarnings } from "../../report/notes.js";
import { wrapLine } from "./display-row.js";
import { formatResultTables } from "./result-table.js";

const MAX_FAILURES_SHOWN = 20;
const MAX_WARNINGS_SHOWN = 5;
const MAX_CROSSINGS_SHOWN = 8;
const MAX_SLOWEST_CELLS_SHOWN = 3;
const LONG_RUN_SECONDS = 5;

export function printFailures(terminal: Console, study: Study, failures: FailedReplications[]): void {
  const { file } = study.input;
  const settingNames = [...new Set(["method", ...listVaryingColumns(study.metrics, study.columns)])];
  const groups = groupFailures(failures);
  for (const { method, cause, fitCount, cellCount, measures, example } of groups.slice(0, MAX_FAILURES_SHOWN)) {
    const cells =
      cellCount > 1 ? `method = ${method}, in ${cellCount} cells` : describeColumns(example.columns, settingNames);
    terminal.log(`${fitCount} failed (${cells}; ${measures.join(", ")}): ${cause}\n  ${example.replay(file)}`);
  }
  if (groups.length > MAX_FAILURES_SHOWN)
    terminal.log(`${groups.length - MAX_FAILURES_SHOWN} more causes of failure are in failures.csv`);
}

/** Prints the most frequent warnings, counted over all cells. */
function printWarnings(terminal: Console, warnings: StudyResult["warnings"]): void {
  const counts = [...Map.groupBy(warnings, ({ columns, cause }) => `${columns.method}: ${cause}`)]
    .map(([description, cells]) => ({
      description,
      count: cells.reduce((total, { replications }) => total + replications.length, 0),
    }))
    .sort((a, b) => b.count - a.count);
  for (const { description, count } of counts.slice(0, MAX_WARNINGS_SHOWN))
    terminal.log(wrapLine(`${count} warned in ${description}`));
  if (counts.length > MAX_WARNINGS_SHOWN)
    terminal.log(`${counts.length - MAX_WARNINGS_SHOWN} more kinds of warning are in warnings.csv`);
}

function printCrossings(terminal: Console, { columns }: Study, analysis: StudyResult["analysis"]): void {
  const crossings = analysis.filter(({ kind }) => kind === "crossing");
  for (const [title, lines] of Map.groupBy(crossings, ({ measure, detail }) => `${measure}, ${detail}`)) {
    const settingNames = listVaryingColumns(lines, columns);
    terminal.log(wrapLine(`${title} [95% interval]`));
    for (const line of lines.slice(0, MAX_CROSSINGS_SHOWN)) {
      const value = Number.isNaN(line.estimate)
        ? ""
        : formatWithInterval(line.estimate, line.lower, line.upper, line.se);
      const details = [value, line.note].filter(Boolean).join("; ");
      terminal.log(wrapLine(`  ${[describeColumns(line.columns, settingNames), details].filter(Boolean).join(": ")}`));
    }
    if (lines.length > MAX_CROSSINGS_SHOWN)
      terminal.log(`  ${lines.length - MAX_CROSSINGS_SHOWN} more are in analysis.csv`);
  }
}

function printSlowestCells(terminal: Console, { columns }: Study, times: StudyResult["times"]): void {
  const timed = times.filter(({ seconds }) => seconds > 0).sort((a, b) => b.seconds - a.seconds);
  const total = timed.reduce((sum, { seconds }) => sum + seconds, 0);
  if (total < LONG_RUN_SECONDS) return;
  const cells = timed.map(({ cell }) => cell);
  const settingNames = [...new Set(["method", ...listVaryingColumns(cells, columns)])];
  terminal.log(`The costliest cells, of ${formatDuration(total)} of core time in timings.csv:`);
  for (const { cell, seconds } of timed.slice(0, MAX_SLOWEST_CELLS_SHOWN))
    terminal.log(wrapLine(`  ${formatDuration(seconds)}: ${describeColumns(cell.columns, settingNames)}`));
}

export function printResult(terminal: Console, study: Study, result: StudyResult): void {
  const { summary, analysis, failures, warnings, directory, computed } = result;
  const rows = study.metrics.map((metric, i) => ({
    ...metric.info,
    ...metric,
    cell: metric.subject.cell,
    summary: summary[i],
  }));
  terminal.log(`\n${study.name}: ${rows.length} rows; ${computed} values computed in this run`);
  terminal.log(`\n${formatResultTables(study, rows).join("\n\n")}\n`);
  const nullValues = describeNullValues(rows);
  if (nullValues) terminal.log(wrapLine(`power is computed from intervals, with ${nullValues}`));
  for (const line of describeClaims(study, analysis)) terminal.log(wrapLine(line));
  printCrossings(terminal, study, analysis);
  printFailures(terminal, study, failures);
  printWarnings(terminal, warnings);
  for (const warning of listSummaryWarnings(study, rows)) terminal.log(wrapLine(`Warning: ${warning}`));
  if (computed > 0) printSlowestCells(terminal, study, result.times);
  terminal.log(`Results are in ${directory}`);
}
