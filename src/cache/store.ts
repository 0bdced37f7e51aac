import { randomBytes } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Batch } from "../model/task.js";
import { build } from "../util/build-info.js";
import { getErrorMessage, InputError } from "../util/errors.js";
import type { Confirmation } from "./confirmation.js";
import { type FileHeader, readStoreFile, StoreFileWriter } from "./store-file.js";
import { applyTombstone, type Tombstone, type TombstoneTarget } from "./tombstone.js";

const SUFFIXES = { batches: ".batches", tombstones: ".retraction", confirmations: ".confirmation" };

/** What a store holds besides its batches, oldest first. */
export interface StoreRecords {
  tombstones: Tombstone[];
  confirmations: Confirmation[];
}

/** Names sort by time, and never collide. */
function createFileName(suffix: string, time: string = new Date().toISOString().replace(/\D/g, "")): string {
  return `${time}-${randomBytes(6).toString("hex")}${suffix}`;
}

function readRecord<Parsed>(path: string): Parsed {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    const remedy = path.endsWith(SUFFIXES.tombstones) ? "Delete it, and run once with --fresh." : "Delete it.";
    throw new InputError(`${path} is damaged (${getErrorMessage(error)}). ${remedy}`);
  }
}

/** A study's stored batches. Each process appends to a file of its own, so a shared disk needs no locks. */
export class Store implements Disposable {
  readonly directory: string;
  /** Holds the results of `setup` and of truth functions. */
  readonly sharedDirectory: string;
  /** The lines that the last reading skipped, because they were truncated or altered. */
  corruptRecordCount = 0;
  private writer?: StoreFileWriter;

  constructor(
    readonly outputDirectory: string,
    studyName: string,
  ) {
    this.directory = join(outputDirectory, ".store", studyName);
    this.sharedDirectory = join(this.directory, "shared");
  }

  /** Oldest first. */
  listFiles(kind: keyof typeof SUFFIXES = "batches"): string[] {
    const names = existsSync(this.directory) ? readdirSync(this.directory) : [];
    return names
      .filter((name) => name.endsWith(SUFFIXES[kind]))
      .sort()
      .map((name) => join(this.directory, name));
  }

  /** What is in these files now, as tombstones and confirmations identify it. */
  measureSizes(paths: string[] = this.listFiles()): Record<string, number> {
    return Object.fromEntries(paths.map((path) => [basename(path), statSync(path).size]));
  }

  readRecords(): StoreRecords {
    return {
      tombstones: this.listFiles("tombstones").map(readRecord<Tombstone>),
      confirmations: this.listFiles("confirmations").map(readRecord<Confirmation>),
    };
  }

  /** The parts of the batches that the tombstones leave. */
  async *read(
    migrate: (batch: Batch, header: FileHeader) => Batch | Promise<Batch>,
    tombstones: readonly Tombstone[],
    paths: string[] = this.listFiles(),
  ): AsyncGenerator<{ batch: Batch; header: FileHeader; file: string; offset: number }> {
    this.corruptRecordCount = 0;
    for (const path of paths) {
      const file = basename(path);
      for await (const { header, offset, batch } of readStoreFile(path)) {
        if (!batch) this.corruptRecordCount++;
        let parts = batch ? [await migrate(batch, header)] : [];
        for (const tombstone of tombstones)
          if (offset < (tombstone.sizes[file] ?? 0)) parts = parts.flatMap((part) => applyTombstone(part, tombstone));
        for (const part of parts) yield { batch: part, header, file, offset };
      }
    }
  }

  append(batch: Batch): void {
    this.writer ??= this.createFile(build.source);
    this.writer.append(batch);
  }

  /** `time` is that of the file that the new one replaces, so that it keeps its turn. */
  createFile(buildId?: string, time?: string): StoreFileWriter {
    mkdirSync(this.directory, { recursive: true });
    return new StoreFileWriter(join(this.directory, createFileName(SUFFIXES.batches, time)), buildId);
  }

  /** Returns the file that it wrote. Until the next prune, deleting that file undoes it. */
  addRecord<Kind extends keyof StoreRecords>(kind: Kind, record: StoreRecords[Kind][number]): string {
    const path = join(this.directory, createFileName(SUFFIXES[kind]));
    writeFileAtomic.sync(path, JSON.stringify(record));
    return path;
  }

  /** Invalidates some of what this process has appended, and nothing else. */
  invalidateAppended(target: TombstoneTarget): void {
    if (this.writer) this.addRecord("tombstones", { ...target, sizes: this.measureSizes([this.writer.path]) });
  }

  /** Deletes the records that refer to no remaining file. */
  removeUnusedRecords(): void {
    for (const path of [...this.listFiles("tombstones"), ...this.listFiles("confirmations")]) {
      const { sizes } = readRecord<Tombstone | Confirmation>(path);
      if (!Object.keys(sizes).some((file) => existsSync(join(this.directory, file)))) rmSync(path);
    }
  }

  /** Copies in another store's files. Their names are unique, so one that is here already is the same file, or its start. */
  copyFrom(other: Store): void {
    mkdirSync(this.directory, { recursive: true });
    for (const file of [...other.listFiles("tombstones"), ...other.listFiles("confirmations"), ...other.listFiles()]) {
      const copy = join(this.directory, basename(file));
      if (statSync(file).size > (statSync(copy, { throwIfNoEntry: false })?.size ?? 0)) copyFileSync(file, copy);
    }
  }

  /** Closes the file that it appends to. A later batch starts another. */
  [Symbol.dispose](): void {
    this.writer?.[Symbol.dispose]();
    this.writer = undefined;
  }
}
