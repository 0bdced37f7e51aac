import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { readSummary } from "../output/files.js";
import { readManifest } from "../output/manifest.js";
import { hasPlimSignature } from "../output/signatures.js";
import type { Study } from "../plan/study.js";
import { createFileNamer } from "../report/labels.js";

const REPORT_SUBDIRECTORIES = ["figures", "tables", "timings"];

/** The keys of a figure or table that determine its file name. */
interface ReportItem {
  name?: string;
  measure?: string | string[];
  kind?: string;
}

type ReportSpec = { figures?: ReportItem[]; tables?: ReportItem[] } | undefined;

/** The file names, without extensions, that the current spec or the recorded one gives to figures and tables. */
async function listReportStems(directory: string, study: Study): Promise<Set<string>> {
  const specs = [study.spec, readManifest(directory)?.spec] as ReportSpec[];
  const specifiedLabels = specs
    .flatMap((spec) => [...(spec?.figures ?? []), ...(spec?.tables ?? [])])
    .map(({ name, measure = [], kind = "lines" }) => name ?? [measure, kind === "lines" ? [] : kind].flat().join("-"));
  const defaultLabels = (await readSummary(directory)).flatMap(({ measure, columns }) => [
    measure,
    `${measure}-${columns.model}`,
    `fit-${columns.method}`,
  ]);
  const labels = new Set([...specifiedLabels, ...defaultLabels]);
  return new Set([...labels].map((label) => createFileNamer()(String(label))));
}

/**
 * Lists plim's files in a directory without a file index. A figure or table must have plim's signature and one of
 * plim's names, so that a copy which the user renamed is not listed.
 */
export async function recogniseFiles(directory: string, study: Study): Promise<string[]> {
  if (!hasPlimSignature(directory, "summary.csv")) return [];
  const stems = await listReportStems(directory, study);
  const hasPlimName = (file: string): boolean => {
    const [stem] = basename(file).split(".");
    return stems.has(stem) || stems.has(stem.replace(/-\d+$/, ""));
  };
  const reportFiles = REPORT_SUBDIRECTORIES.filter((subdirectory) => existsSync(join(directory, subdirectory)))
    .flatMap((subdirectory) => readdirSync(join(directory, subdirectory)).map((file) => `${subdirectory}/${file}`))
    .filter(hasPlimName);
  return [...readdirSync(directory), ...reportFiles].filter((file) => hasPlimSignature(directory, file));
}
