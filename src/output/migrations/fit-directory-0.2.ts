import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isRegularFile } from "../file-index.js";
import { readPrefix } from "../signatures.js";

// `plim fit` of 0.1.0 wrote no file index. That of 0.2.0 wrote the current one, but named its staging directories
// differently.

const FIGURE_FILES = ["fit.vl.json", "fit.svg", "fit.png", "fit.pdf"];
const TABLE_HEADERS = new Map([
  ["predictions.csv", /^row,.*,prediction\n/],
  ["boxes.csv", /^.*,count,starved,prediction\n/],
  ["curve.csv", /^.*,mean,lower,upper\n/],
]);
const MAX_HEADER_BYTES = 1 << 20;

/** Recognises a fit without a file index by its Vega-Lite spec and the header of at least one table. */
export function recogniseLegacyFitFiles(directory: string): string[] {
  if (!isRegularFile(join(directory, "fit.vl.json"))) return [];
  const tableFiles = [...TABLE_HEADERS]
    .filter(([file, header]) => header.test(readPrefix(join(directory, file), MAX_HEADER_BYTES)))
    .map(([file]) => file);
  return tableFiles.length > 0 ? [...tableFiles, ...FIGURE_FILES] : [];
}

/** Removes what a killed fit of 0.2.0 left. */
export function removeLegacyFitStagingDirectories(directory: string): void {
  for (const name of readdirSync(directory))
    if (/^\.plim-fit-staging-\w{6}$/.test(name)) rmSync(join(directory, name), { recursive: true, force: true });
}
