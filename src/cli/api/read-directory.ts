import { existsSync, globSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../util/errors.js";
import { readResultTables } from "./result-tables.js";
import type { Table } from "./table.js";

// Reads a study's directory without its spec, its scripts or the planner.

/** The fields of manifest.json that are read here. */
export interface ManifestFields {
  study?: string;
  file?: string;
  spec?: { allow_failures?: number };
  ok?: boolean;
  complete?: boolean;
  computed?: number;
  moving?: true;
}

export interface DirectoryContents {
  directory: string;
  manifest: ManifestFields;
  tables: Record<string, Table>;
  /** The absolute paths of the SVG figures, and of report.html. */
  figures: string[];
  report: string | null;
}

function readManifestFields(directory: string): ManifestFields {
  const file = join(directory, "manifest.json");
  try {
    return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  } catch (error) {
    throw error instanceof SyntaxError ? new InputError(`${file} is damaged: ${error.message}`) : error;
  }
}

export function readDirectory(path: string): DirectoryContents {
  if (!existsSync(join(path, "summary.csv")))
    throw new InputError(`${path} has no summary.csv. Give the directory of one study, such as results/study.`);
  const manifest = readManifestFields(path);
  if (manifest.moving)
    throw new InputError(`${path} is being written, or was left half written. Read it again, or run the study again.`);
  const directory = resolve(path);
  const figures = globSync("{figures,timings}/*.svg", { cwd: directory }).sort();
  const report = join(directory, "report.html");
  return {
    directory,
    manifest,
    tables: readResultTables(path, manifest.spec, manifest.file),
    figures: figures.map((file) => join(directory, file)),
    report: existsSync(report) ? report : null,
  };
}
