import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { describeColumns, getColumnsKey } from "../metrics/selection.js";
import { OUTPUT_ROLES } from "../model/estimator.js";
import type { Metric, RowIdentity } from "../model/metric.js";
import type { SummaryRow } from "../model/result.js";
import type { ParameterValues, Settings } from "../model/settings.js";
import {
  readAnalysis,
  readFailures,
  readFitPlots,
  readReplications,
  readSummary,
  readWarnings,
} from "../output/files.js";
import { getSpecText, type Manifest, readManifest } from "../output/manifest.js";
import { addAnalysisIds } from "../output/migrations/files-0.2.js";
import { readIsolatedSeconds } from "../output/timings.js";
import { loadStudy } from "../plan/load.js";
import type { Study } from "../plan/study.js";
import { SpecDocument } from "../spec/document.js";
import { reportKeys } from "../spec/schema/report-keys.js";
import { toCanonicalJson } from "../util/canonical.js";
import { InputError } from "../util/errors.js";
import { memoize } from "../util/memo.js";
import type { ReplicationReader, ResultData } from "./report-input.js";

/** Reads a results directory, and loads the study that wrote it. `current` gives only the figures, tables and numbers. */
export async function readResultDirectory(
  directory: string,
  current: Study,
): Promise<{ study: Study; data: ResultData }> {
  const file = join(directory, "summary.csv");
  const manifest = readManifest(directory);
  if (manifest?.moving)
    throw new InputError(
      `${directory} was left half written, so its files may not belong together. Run the study again.`,
    );
  if (!existsSync(file)) throw new InputError(`${directory} has no summary.csv. Run the study first.`);
  const lines = new Map((await readSummary(directory)).map((line) => [line.row_id, line]));
  const findSummaries = ({ metrics }: Study): SummaryRow[] =>
    metrics.map(({ id, measure, columns }) => {
      const line = lines.get(id);
      if (line) return { ...line, columns };
      throw new InputError(`${file} has no ${measure} for ${describeColumns(columns)}. Run the study again.`);
    });
  const currentSummary = findSummaries(current);
  const study = manifest ? await loadRecordedStudy(current, manifest) : current;
  const summary = study === current ? currentSummary : findSummaries(study);

  const parseColumns = createColumnParser(study);
  const fitPlots = readFitPlots(directory);
  const cells = study.groups.flatMap((group) => group.cells).filter(({ id }) => study.fitPlotViews.has(id));
  const data: ResultData = {
    summary,
    analysis: addAnalysisIds((await readAnalysis(directory)).map(parseColumns), study),
    failures: (await readFailures(directory)).map(parseColumns),
    fitPlots: new Map(cells.map((cell) => [cell.id, fitPlots[getColumnsKey(cell.columns)] ?? []])),
    warnings: (await readWarnings(directory)).map(parseColumns),
    loadReplications: () => createReplicationReader(directory, study),
    isolatedSeconds: await readIsolatedSeconds(directory),
    manifest,
  };
  return { study, data };
}

/** Loads the spec in `manifest`, with the figures, tables and numbers of `current`. */
async function loadRecordedStudy(current: Study, manifest: Manifest): Promise<Study> {
  const spec = { ...(new SpecDocument(manifest.file, getSpecText(manifest)).value as Settings) };
  for (const key of Object.keys(reportKeys)) spec[key] = (current.spec as Settings)[key];
  const { seed, replications } = manifest;
  const scenarioFile = manifest.sources?.find(({ file }) => file === manifest.scenarioFile);
  // The functions' signatures determine which columns of the scenarios they receive, and so the ids of the cells.
  const functions = spec.scenarios === undefined ? undefined : manifest.functions;
  if (
    !functions &&
    toCanonicalJson(spec) === toCanonicalJson(current.spec) &&
    seed === current.config.seed &&
    replications === undefined
  )
    return current;
  try {
    return await loadStudy({
      file: current.input.file,
      text: stringify(spec),
      seed,
      replications,
      scenarioFile,
      functions,
      planOnly: true,
    });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const causes = error.message.replace(/^.*?:\d+:\d+: /gm, "");
    throw new InputError(
      `${current.input.file} no longer fits the study that was run. Run the study again.\n${causes}`,
    );
  }
}

/** replications.csv has no row ids, and writes an empty setting like an absent one. Rows that it cannot distinguish are matched by order. */
async function createReplicationReader(directory: string, { metrics }: Study): Promise<ReplicationReader | undefined> {
  const lines = await readReplications(directory);
  if (!lines) return undefined;
  const getWrittenColumnsKey = (columns: ParameterValues): string =>
    getColumnsKey(columns, (name) => columns[name] === "");
  const getWrittenKey = ({ columns, measure }: RowIdentity): string => `${measure} ${getWrittenColumnsKey(columns)}`;
  const linesByKey = Map.groupBy(lines, getWrittenKey);
  const rowsByKey = Map.groupBy(metrics, getWrittenKey);
  /** Returns a function that reads any measure or output of the row's fits. */
  const createRowReader = (row: Metric): ((measure: string) => Float64Array | undefined) => {
    const columnsKey = getWrittenColumnsKey(row.columns);
    const index = rowsByKey.get(`${row.measure} ${columnsKey}`)?.findIndex((other) => other.id === row.id);
    return (measure) => {
      const values = linesByKey.get(`${measure} ${columnsKey}`)?.[index ?? 0]?.values;
      return values?.some((value) => !Number.isNaN(value)) ? Float64Array.from(values) : undefined;
    };
  };
  return {
    getValues: (row) => createRowReader(row)(row.measure) ?? [],
    getFits(row) {
      const read = createRowReader(row);
      return Object.fromEntries(OUTPUT_ROLES.map((name) => [name, read(name)]));
    },
  };
}

/** Returns a function that converts the settings of a CSV line to the types that they have in the study. */
function createColumnParser({
  metrics,
  columns,
}: Study): <Line extends { columns: ParameterValues }>(line: Line) => Line {
  const values = new Map(columns.map((name) => [name, new Map<string, string | number>()]));
  for (const row of metrics)
    for (const [name, value] of Object.entries(row.columns)) values.get(name)?.set(String(value), value);
  const methods = Map.groupBy(metrics, (row) => row.columns.method);
  const columnsWithEmptyValue = columns.filter((name) => values.get(name)?.has(""));
  /** Lists the settings that every row of `method` has, so that a blank field can only be the empty string. */
  const listEmptySettings = memoize((method: string | number) =>
    columnsWithEmptyValue
      .filter((name) => methods.get(method)?.every((row) => name in row.columns))
      .map((name) => [name, ""]),
  );
  return (line) => {
    const settings = Object.entries(line.columns).map(([name, text]) => [
      name,
      values.get(name)?.get(String(text)) ?? text,
    ]);
    return { ...line, columns: Object.fromEntries([...listEmptySettings(line.columns.method), ...settings]) };
  };
}
