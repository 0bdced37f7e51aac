import fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { ABSENT, type Dependency, UNSTABLE } from "./dependency.js";
import type { Events } from "./events.js";
import { hashDirectory, hashFile } from "./hashes.js";

/** File times come from a coarser clock than Date.now(). */
const CLOCK_SLACK_MILLISECONDS = 20;
const SYSTEM_PATHS = ["/dev/", "/proc/", "/sys/", "/etc/", "/run/", "/usr/share/", "/usr/lib/", "/lib/", "/bin/"];
/** Libraries keep their settings and caches here. */
const HIDDEN_IN_HOME = join(homedir(), "/.");

function readStatus(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function isDuring({ startTime }: Events, time: number): boolean {
  return time >= startTime - CLOCK_SLACK_MILLISECONDS && time <= Date.now() + CLOCK_SLACK_MILLISECONDS;
}

/** Tells the input files of users' code from its own outputs, and hashes each state of an input once. */
export class FileTracker {
  private readonly outputs = new Set<string>();
  private readonly inputs = new Map<string, { stamp: string; hash: string }>();
  private scratchFiles = new Set<string>();

  constructor(private readonly projectDirectory: string) {}

  /** The files that a request read, and of `mentioned` those that exist. Paths under `ignoredPaths` are left out. */
  findInputs(events: Events, mentioned: readonly string[], ignoredPaths: readonly string[]): Dependency[] {
    const resolveAll = (paths: readonly string[]): Set<string> => this.resolvePaths(paths, ignoredPaths);
    const [read, named, overwritten] = (["read", "name", "write"] as const).map((kind) =>
      resolveAll(events.list(kind)),
    );
    for (const path of overwritten.union(resolveAll(events.list("append")))) this.outputs.add(path);
    const inputs = [...read.union(named).union(resolveAll(mentioned))].flatMap((path) => {
      const status = readStatus(path);
      const isOverwritten = overwritten.has(path) || (status !== undefined && isDuring(events, status.mtimeMs));
      const isConsumed = read.has(path) || (overwritten.has(path) && events.has("subprocess"));
      const hash = status
        ? this.hashInput(path, status, events, read.has(path))
        : this.hashMissing(path, events, read, named);
      if (hash) return this.createDependency("file", path, hash);
      if (isOverwritten && isConsumed && !events.list("append").includes(path)) this.scratchFiles.add(path);
      return [];
    });
    // The results are written under the project, so its own listing changes with every run.
    const listed = [...resolveAll(events.list("list"))].filter(
      (path) => !`${this.projectDirectory}/`.startsWith(`${path}/`),
    );
    return [...inputs, ...listed.map((path) => this.createDependency("directory", path, hashDirectory(path)))];
  }

  /** Files that have been loaded as code. */
  findLoaded(paths: readonly string[], ignoredPaths: readonly string[]): Dependency[] {
    const files = [...this.resolvePaths(paths, ignoredPaths)].filter((path) => fs.existsSync(path));
    return files.map((path) => this.createDependency("file", path, hashFile(path)));
  }

  /** The files that calls have both overwritten and read since the last call of this method. */
  takeScratchFiles(): string[] {
    const files = [...this.scratchFiles];
    this.scratchFiles = new Set();
    return files;
  }

  private resolvePaths(paths: readonly string[], ignoredPaths: readonly string[]): Set<string> {
    if (paths.length === 0) return new Set();
    // A project may itself lie under one of these.
    const prefixes = [...SYSTEM_PATHS, HIDDEN_IN_HOME, ...ignoredPaths].filter(
      (prefix) => !`${this.projectDirectory}/`.startsWith(prefix),
    );
    const resolved = paths.map((path) => resolve(this.projectDirectory, path));
    return new Set(resolved.filter((path) => !prefixes.some((prefix) => `${path}/`.startsWith(prefix))));
  }

  /** Undefined if the file is an output, or no regular file. */
  private hashInput(path: string, status: fs.Stats, events: Events, isRead: boolean): string | undefined {
    if (!status.isFile() || this.outputs.has(path)) return undefined;
    const stamp = `${status.size} ${status.mtimeMs}`;
    const known = this.inputs.get(path);
    if (known?.stamp === stamp) return known.hash;
    if (isDuring(events, status.mtimeMs)) {
      // Another program or compiled code wrote it for this call, unless earlier calls found it there.
      if (!known && (events.has("subprocess") || !isRead || isDuring(events, status.birthtimeMs))) {
        this.outputs.add(path);
        return undefined;
      }
      if (!known) return UNSTABLE;
    }
    const hash = hashFile(path);
    this.inputs.set(path, { stamp, hash });
    return hash;
  }

  /** The absence of a file counts if the code looked for it, unless it may be a temporary file that has been deleted. */
  private hashMissing(path: string, events: Events, read: Set<string>, named: Set<string>): string | undefined {
    if (this.outputs.has(path) || events.has("subprocess")) return undefined;
    const isInProject = path.startsWith(`${this.projectDirectory}/`);
    if (isInProject) return read.has(path) || named.has(path) ? ABSENT : undefined;
    return read.has(path) && !path.startsWith(tmpdir()) ? ABSENT : undefined;
  }

  private createDependency(kind: "file" | "directory", absolutePath: string, hash: string): Dependency {
    return { kind, name: relative(this.projectDirectory, absolutePath), hash, absolutePath };
  }
}
