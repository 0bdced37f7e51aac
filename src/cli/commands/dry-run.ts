import { sumBy } from "es-toolkit";
import { estimateOutputSeconds } from "../../execution/dry-run/runtime-estimate.js";
import { formatGigabytes } from "../../execution/resources.js";
import { describeColumns, listVaryingColumns } from "../../metrics/selection.js";
import type { Study } from "../../plan/study.js";
import { formatDuration, formatTextTable } from "../../report/format.js";
import { listMethodNotes } from "../../report/notes.js";
import { type CellStatus, estimateResources, listCellStatuses, type SecondsRange } from "../../study/dry-run.js";
import type { RunOptions } from "../../study/options.js";
import type { CommandContext } from "../context.js";

function formatCellTable(study: Study, statuses: CellStatus[]): string {
  const cells = statuses.map(({ cell }) => cell);
  const settingNames = listVaryingColumns(cells, study.columns).filter((name) => name !== "n" && name !== "method");
  const leadingNames = study.columns.includes("n") ? ["method", "n"] : ["method"];
  const rows = statuses.map(({ cell: { id, columns }, storedCount, plannedCount }) => [
    id,
    ...leadingNames.map((name) => String(columns[name] ?? "–")),
    `${storedCount}/${plannedCount}`,
    describeColumns(columns, settingNames),
  ]);
  return formatTextTable([["cell", ...leadingNames, "stored", "settings"], ...rows]);
}

function formatSecondsRange({ min, max }: SecondsRange): string {
  if (min === max) return `about ${formatDuration(min)}`;
  return `from ${formatDuration(min)} to ${formatDuration(max)}, depending on the stopping rule`;
}

/** Prints the output of `plim run --dry-run`. The cells come first, because the estimate takes time. */
export async function printDryRun(context: CommandContext, study: Study, options: RunOptions): Promise<void> {
  const { terminal } = context;
  const statuses = await listCellStatuses(study, options);
  terminal.log(formatCellTable(study, statuses));
  for (const { cells, notes } of listMethodNotes(study))
    terminal.log(["", cells, ...notes.map((note) => `  ${note}`)].join("\n"));
  if (study.labelNames.length > 0)
    terminal.log(`\nThese columns of scenarios are labels, because nothing reads them: ${study.labelNames.join(", ")}`);
  const storedCount = sumBy(statuses, (status) => status.storedCount);
  const plannedCount = sumBy(statuses, (status) => status.plannedCount);
  terminal.log(
    `\n${study.name}: ${statuses.length} cells, ${study.metrics.length} rows; ${storedCount} of ${plannedCount} replications are stored`,
  );

  const startupSeconds = (performance.now() - context.startTime) / 1000;
  const serialSeconds = startupSeconds + estimateOutputSeconds(study, options.report !== false);
  const { workers, note, cpuSeconds, bytes } = await estimateResources(study, statuses, options);
  const toWallSeconds = (seconds: number): number => serialSeconds + seconds / workers;
  const time = cpuSeconds
    ? formatSecondsRange({ min: toWallSeconds(cpuSeconds.min), max: toWallSeconds(cpuSeconds.max) })
    : "unknown, because a method's first replication timed out";
  terminal.log(
    `Time on ${workers} worker(s): ${time}. Memory: about ${formatGigabytes(bytes)}.${note ? ` (${note})` : ""}`,
  );
  if (cpuSeconds?.min) terminal.log(`Core time, to divide among shards: ${formatSecondsRange(cpuSeconds)}.`);
}
