import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { CurrentState } from "../dependencies/current-state.js";
import { createDependencySet, type Dependency, type DependencySet } from "../dependencies/dependency.js";
import { hashFile, listDirectory } from "../dependencies/hashes.js";
import type { DependencyLog } from "../dependencies/log.js";
import type { Requirements } from "../runner.js";
import type { UserFunction } from "../user-code.js";
import { LockClient } from "./lock-client.js";
import { findStageFunction } from "./stage-call.js";

// The results of `setup` and of truth functions, on disk. Each has a record, KEY.json, that names the file of its value.

export interface SharedDirectories {
  /** Where results are looked for, and written. */
  writable?: string;
  /** Where results are only looked for. */
  readOnly?: string;
}

export interface StoredFile {
  name: string;
  hash: string;
  requirements: Requirements;
}

export interface SharedRecord {
  dependencies: DependencySet;
  software: Record<string, string>;
  warnings: readonly string[];
  attachedPackages: string[];
  /** The top-level names that the function's script had. */
  definedNames: string[];
  /** Absent if the value cannot leave its process. Each process that needs it then computes it from the same stream. */
  file?: StoredFile;
}

export interface LocatedRecord extends SharedRecord {
  directory: string;
}

function readRecord(directory: string, key: string): SharedRecord | undefined {
  try {
    return JSON.parse(readFileSync(join(directory, `${key}.json`), "utf8"));
  } catch {
    return undefined;
  }
}

export function hasSharedRecord(directory: string, key: string): boolean {
  return existsSync(join(directory, `${key}.json`));
}

export function deleteSharedRecord(directory: string, key: string): void {
  const fileName = readRecord(directory, key)?.file?.name;
  for (const name of [`${key}.json`, fileName]) if (name) rmSync(join(directory, name), { force: true });
}

/** Deletes every result but those of `keys`, and the files that an interrupted run left. */
export function pruneSharedDirectory(directory: string, keys: ReadonlySet<string>): void {
  const usedNames = new Set([...keys].flatMap((key) => [`${key}.json`, readRecord(directory, key)?.file?.name]));
  for (const name of listDirectory(directory)) {
    const isBeingWritten = existsSync(join(directory, `${name.split(".")[0]}.lock`));
    if (!usedNames.has(name) && !isBeingWritten) rmSync(join(directory, name), { force: true });
  }
}

export class SharedStore implements AsyncDisposable {
  private readonly current: CurrentState;
  private readonly locks = new LockClient();

  constructor(
    private readonly log: DependencyLog,
    private readonly directories: SharedDirectories,
  ) {
    this.current = new CurrentState(log.code);
  }

  /** The stored result of `callee` under `key`, if it is intact and nothing that it used has changed. */
  find(key: string, callee: UserFunction): LocatedRecord | undefined {
    for (const directory of [this.directories.writable, this.directories.readOnly]) {
      const record = directory && readRecord(directory, key);
      if (!record || this.mayBeShadowed(record, callee)) continue;
      const dependencies = this.updateDependencies(record.dependencies);
      const isIntact = (file?: StoredFile): boolean => !file || hashFile(join(directory, file.name)) === file.hash;
      if (dependencies && isIntact(record.file)) return { ...record, dependencies, directory };
    }
    return undefined;
  }

  /** Waits until no other thread or process is computing this result. Returns undefined if nothing can be stored. */
  async lock(key: string): Promise<AsyncDisposable | undefined> {
    const { writable } = this.directories;
    if (!writable) return undefined;
    mkdirSync(writable, { recursive: true });
    return this.locks.acquire(join(writable, key));
  }

  /** `writeValue` writes the value to a path, or returns undefined if it cannot. The caller must hold the lock. */
  async write(
    key: string,
    record: SharedRecord,
    writeValue: (path: string) => Promise<Requirements | undefined>,
  ): Promise<LocatedRecord> {
    const { writable: directory } = this.directories;
    if (!directory) return { ...record, directory: "" };
    const name = `${key}.${randomBytes(6).toString("hex")}.value`;
    const path = join(directory, name);
    const requirements = await writeValue(path);
    const file = requirements && { name, hash: hashFile(path), requirements };
    const obsoleteNames = [readRecord(directory, key)?.file?.name, file ? undefined : name];
    await writeFileAtomic(join(directory, `${key}.json`), JSON.stringify({ ...record, file }), { fsync: false });
    for (const obsolete of obsoleteNames) if (obsolete) rmSync(join(directory, obsolete), { force: true });
    return { ...record, file, directory };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.locks[Symbol.asyncDispose]();
  }

  /** A new top-level name can hide a function that the code calls, and in R a dotted one can be an S3 method. */
  private mayBeShadowed({ definedNames, dependencies }: SharedRecord, { file, language }: UserFunction): boolean {
    const graph = this.log.getGraph(file);
    const addedNames = new Set(graph.listNames()).difference(new Set(definedNames));
    if (language === "R" && addedNames.values().some((name) => name.includes("."))) return true;
    const statements = dependencies.items.flatMap(({ kind, name }) =>
      kind === "definition" ? graph.getStatements(name) : [],
    );
    return statements.some(({ references, mentions = [] }) =>
      [...references, ...mentions].some((name) => addedNames.has(name)),
    );
  }

  /** Returns undefined if any has changed, apart from the unused part of a script. */
  private updateDependencies({ items }: DependencySet): DependencySet | undefined {
    const updated: Dependency[] = [];
    for (const dependency of items) {
      const callee = findStageFunction(this.log.code, dependency.role);
      const hash = callee && this.current.getHash(dependency, callee.file);
      if (hash === undefined || (hash !== dependency.hash && dependency.kind !== "source")) return undefined;
      updated.push({ ...dependency, hash });
    }
    return createDependencySet(updated);
  }
}
