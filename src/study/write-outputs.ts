import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Evaluation } from "../model/result.js";
import { roundFitPlots, toFailureLines, toWarningLines, writeDataFiles } from "../output/files.js";
import { createManifest, type RunRecord, readManifest } from "../output/manifest.js";
import type { StudyDirectory } from "../output/study-directory.js";
import { writeTimings } from "../output/timings.js";
import type { Study } from "../plan/study.js";
import type { FigureFormat } from "../report/figures/write-figure.js";
import { toCanonicalJson } from "../util/canonical.js";
import { attachQuantiles } from "./quantiles.js";
import { readResultDirectory } from "./read-results.js";
import { recogniseFiles } from "./recognise-files.js";
import { createReportInput, type ResultData } from "./report-input.js";

const INCOMPLETE = "incomplete";

/** The results of a run, and the record of how it was run. */
export interface RunResults extends Evaluation {
  record: RunRecord;
}

export interface ReportOptions {
  /** False skips the figures, the tables and the page. */
  report?: boolean;
  formats?: FigureFormat[];
  signal?: AbortSignal;
  onMessage?(message: string): void;
}

/**
 * Writes the study's directory, and returns where the files are.
 * An incomplete run never replaces a complete one, and is written to a subdirectory instead.
 */
export async function publishRun(
  directory: StudyDirectory,
  study: Study,
  { replications, fitPlots, times, summary, analysis, failures, warnings, record }: RunResults,
  options: ReportOptions,
): Promise<string> {
  const earlierManifest = readManifest(directory.path);
  const usesSubdirectory =
    !record.complete && existsSync(join(directory.path, "summary.csv")) && earlierManifest?.complete !== false;
  const hasSameResults = (staging: string): boolean =>
    !earlierManifest?.moving &&
    ["summary.csv", "analysis.csv"].every((file) => hasSameContent(file, directory.path, staging));
  const writesReport = options.report !== false && !options.signal?.aborted;
  const removedFiles = await directory.publish({
    subdirectory: usesSubdirectory ? INCOMPLETE : "",
    async write(staging) {
      const manifest = createManifest(study, record);
      const data: ResultData = {
        summary,
        analysis,
        failures: toFailureLines(study, failures),
        warnings: toWarningLines(study, warnings),
        fitPlots: roundFitPlots(fitPlots),
        isolatedSeconds: new Map(times.map(({ cell, isolatedSeconds }) => [cell.id, isolatedSeconds])),
        manifest,
        loadReplications: async () => replications,
      };
      writeDataFiles(staging, study, replications, data);
      writeTimings(staging, study, times);
      if (writesReport) await writeReportFiles(study, data, { from: staging, to: staging }, options);
      return manifest;
    },
    // An earlier figure is kept only if the results that it shows are unchanged.
    isStillValid: (file, staging) =>
      usesSubdirectory
        ? !file.startsWith(INCOMPLETE)
        : isReportFile(file) &&
          hasSameResults(staging) &&
          (!writesReport || hasSameFigure(file, directory.path, staging)),
    recogniseFiles: () => recogniseFiles(directory.path, study),
    onMessage: options.onMessage,
  });
  if (removedFiles.length > 0) {
    const advice = !writesReport && removedFiles.some(isReportFile) ? ". plim report draws the new results" : "";
    options.onMessage?.(describeRemoval(directory.path, removedFiles) + advice);
  }
  return usesSubdirectory ? join(directory.path, INCOMPLETE) : directory.path;
}

/** Rewrites the figures, the tables and the page from the directory's data files. */
export async function publishReport(directory: StudyDirectory, current: Study, options: ReportOptions): Promise<void> {
  const { study, data } = await readResultDirectory(directory.path, current);
  if (toCanonicalJson(study.spec) !== toCanonicalJson(current.spec))
    options.onMessage?.("the spec has changed since it was run, so the report shows the one that was run");
  // A clone may have the figures of fits and paths, but not the files that they were drawn from.
  const isReplicationsFileMissing = !existsSync(join(directory.path, "replications.csv"));
  const removedFiles = await directory.publish({
    subdirectory: "",
    write: (staging) => writeReportFiles(study, data, { from: directory.path, to: staging }, options),
    isStillValid: (file, staging) =>
      !isReportFile(file) ||
      hasSameFigure(file, directory.path, staging) ||
      (isReplicationsFileMissing && isUnrenderedFigure(file, staging)),
    recogniseFiles: () => recogniseFiles(directory.path, study),
    onMessage: options.onMessage,
  });
  if (removedFiles.length > 0) options.onMessage?.(describeRemoval(directory.path, removedFiles));
}

/** Names each removed file, but only counts several files of one subdirectory. */
function describeRemoval(directory: string, removedFiles: string[]): string {
  const filesByEntry = Map.groupBy(removedFiles, (file) => file.split("/")[0]);
  const entries = [...filesByEntry].map(([entry, files]) =>
    files.length === 1 ? files[0] : `${files.length} files in ${entry}/`,
  );
  return `removed outdated files from ${directory}: ${entries.join(", ")}`;
}

async function writeReportFiles(
  study: Study,
  data: ResultData,
  directories: { from: string; to: string },
  options: ReportOptions,
): Promise<undefined> {
  const { writeReport } = await import("../report/write-report.js");
  const summaryCsv = readFileSync(join(directories.from, "summary.csv"), "utf8");
  const warn = (message: string): void => options.onMessage?.(message);
  const summary = attachQuantiles(study, data, warn);
  await writeReport(await createReportInput(study, { ...data, summary }, summaryCsv), {
    directory: directories.to,
    formats: options.formats ?? [],
    warn,
  });
}

function isReportFile(file: string): boolean {
  return /^(figures\/|timings\/|tables\/|report\.html$|numbers\.tex$)/.test(file);
}

function isUnrenderedFigure(file: string, staging: string): boolean {
  return file.startsWith("figures/") && !existsSync(join(staging, `${file.split(".")[0]}.svg`));
}

/** True for a PNG, PDF or LaTeX file from an earlier call whose SVG and Vega-Lite spec are unchanged. */
function hasSameFigure(file: string, directory: string, staging: string): boolean {
  const stem = /^(figures\/.*?)(\.art)?\.(png|pdf|tex)$/.exec(file)?.[1];
  return !!stem && [".svg", ".vl.json"].every((suffix) => hasSameContent(stem + suffix, directory, staging));
}

function hasSameContent(file: string, directory: string, staging: string): boolean {
  const [before, after] = [directory, staging].map((root) => join(root, file));
  return existsSync(before) && existsSync(after) && readFileSync(before).equals(readFileSync(after));
}
