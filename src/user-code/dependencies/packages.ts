import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { computeFingerprint } from "../../util/canonical.js";
import { memoize } from "../../util/memo.js";
import type { ScriptLanguage } from "../user-code.js";
import { ABSENT } from "./dependency.js";
import { hashFile, listDirectory } from "./hashes.js";

// A package from a public repository is identified by its version, which is the same on every machine. One that the
// user built may change under one version, so a hash of its code follows the version.

function readIfPresent(path: string): string {
  return existsSync(path) ? readFileSync(path, "latin1") : "";
}

function hashFiles(directory: string, names: string[]): string {
  return computeFingerprint(names.map((name) => [name, hashFile(join(directory, name))])).slice(0, 10);
}

function stampRPackage(path: string): string {
  const description = readIfPresent(join(path, "DESCRIPTION"));
  const version = /^Version:\s*(\S+)/m.exec(description)?.[1];
  if (!version) return ABSENT;
  if (/^(Priority:|Repository:\s*(CRAN|RSPM|Bioconductor)|git_url:.*bioconductor)/m.test(description)) return version;
  const codeFiles = listDirectory(path, true).filter((name) => /^(R|libs|data|extdata)\//.test(name));
  return `${version} (build ${hashFiles(path, codeFiles)})`;
}

/** The metadata directory of the distribution that installed `entry`, a package or module in `directory`. */
function findDistribution(directory: string, entry: string): string | undefined {
  const name = entry.split(".")[0].toLowerCase();
  const candidates = listDirectory(directory).filter((candidate) => /\.(dist|egg)-info$/.test(candidate));
  const entryLine = new RegExp(`^${RegExp.escape(entry)}[/,]`, "m");
  const installsEntry = (candidate: string): boolean =>
    readIfPresent(join(directory, candidate, "top_level.txt"))
      .toLowerCase()
      .split(/\s+/)
      .includes(name) || entryLine.test(readIfPresent(join(directory, candidate, "RECORD")));
  const match =
    candidates.find((candidate) => candidate.toLowerCase().startsWith(`${name}-`)) ?? candidates.find(installsEntry);
  return match && join(directory, match);
}

function stampPythonPackage(path: string): string {
  if (!existsSync(path)) return ABSENT;
  const [directory, entry] = [dirname(path), basename(path)];
  const distribution = findDistribution(directory, entry);
  const version = distribution && /-([^-]+)(-py[\d.]+)?\.\w+-info$/.exec(distribution)?.[1];
  const isBuiltByUser =
    distribution &&
    existsSync(join(distribution, "direct_url.json")) &&
    !readIfPresent(join(distribution, "INSTALLER")).startsWith("conda");
  if (version && !isBuiltByUser) return version;
  const members = listDirectory(path, true).filter((name) => /\.(py|so)$/.test(name));
  const hash = hashFiles(directory, [entry, ...members.map((name) => join(entry, name))]);
  return version ? `${version} (build ${hash})` : `build ${hash}`;
}

/** Identifies installed packages. Each is examined once. */
export class PackageStamps {
  private readonly stampers = { R: memoize(stampRPackage), Python: memoize(stampPythonPackage) };

  getStamp(language: ScriptLanguage, path: string): string {
    return this.stampers[language](path);
  }

  /** The stamp of the package that the interpreter would load under this file name. */
  findStamp(language: ScriptLanguage, entry: string, libraryPaths: readonly string[]): string {
    const path = libraryPaths.map((directory) => join(directory, entry)).find((candidate) => existsSync(candidate));
    return path === undefined ? ABSENT : this.getStamp(language, path);
  }
}
