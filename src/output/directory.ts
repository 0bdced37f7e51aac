import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { cp } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { computeSha256 } from "../util/canonical.js";
import { InputError } from "../util/errors.js";
import { acquireLock } from "../util/lock.js";
import { type FileIndex, hashFile, isRegularFile, readFileIndex, writeFileIndex } from "./file-index.js";
import { createStagingDirectory } from "./staging.js";

/** A staged file that tells readers whether the other files belong together, such as a manifest. */
export interface CommitMarker {
  file: string;
  /** The file's content while the other files are moved. The staged content replaces it last. */
  pendingContent: string;
}

/** One update of an output directory. Files are named by POSIX paths relative to the directory. */
export interface Transaction {
  /** Writes the new files into the staging directory. */
  stage(stagingDirectory: string): Promise<CommitMarker | undefined>;
  /** Lists plim's files in a directory without a file index, such as a clone or the output of an older version. */
  recogniseFiles(stagedFiles: string[]): Promise<string[]>;
  /** True if an earlier file that was not staged again is still valid. By default none is. */
  isStillValid?(file: string, stagingDirectory: string): boolean;
  /** Returns a reason to copy the earlier files to a backup directory, if there is one. */
  getBackupReason?(stagingDirectory: string): string | undefined;
  /** Paths of the files that the command read. They are never replaced or removed, even with `overwrite`. */
  inputPaths?: string[];
  /** Allows replacing files that plim did not write, or that were modified since. */
  overwrite: boolean;
  onMessage?(message: string): void;
}

export interface CommitResult {
  writtenFiles: string[];
  /** Earlier files that were no longer valid. */
  removedFiles: string[];
}

/** What a commit does with each file. */
interface CommitPlan {
  /** The hash of each staged file. */
  stagedHashes: Map<string, string>;
  /** Existing files that a staged file replaces with different content. */
  replacedFiles: string[];
  /** Earlier files that are no longer valid, and that have not been modified. */
  removedFiles: string[];
  /** Earlier files that are no longer valid, but hold the user's modifications and so stay. */
  modifiedOutdatedFiles: string[];
}

function listFiles(directory: string): string[] {
  return readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((file) => isRegularFile(join(directory, file)))
    .map((file) => file.replaceAll(sep, "/"))
    .sort();
}

async function hashFiles(directory: string, files: Iterable<string>): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  for (const file of files) {
    const path = join(directory, file);
    if (isRegularFile(path)) hashes.set(file, await hashFile(path));
  }
  return hashes;
}

/** The error for files that plim would replace, although it did not write them or they were modified since. */
export function createConflictError(modifiedPaths: string[], foreignPaths: string[]): InputError {
  const lines = [
    ...modifiedPaths.map((path) => `${path} was modified after plim wrote it.`),
    ...foreignPaths.map((path) => `${path} was not written by plim.`),
  ];
  const files = lines.length > 1 ? "these files" : "this file";
  lines.push(`No output was replaced. Move ${files}, choose another --out, or pass --overwrite.`);
  return new InputError(lines.join("\n"));
}

/**
 * A directory that plim shares with the user. A transaction writes to a staging directory, and is committed under a
 * lock, so the outputs of two commands never mix. A file index records the content hash of each file that plim wrote,
 * and no other content is replaced or removed without `overwrite`.
 */
export class OutputDirectory {
  private readonly indexPath: string;

  constructor(
    readonly path: string,
    indexFile: string,
  ) {
    this.indexPath = join(path, indexFile);
  }

  readIndex(): FileIndex | undefined {
    return readFileIndex(this.indexPath);
  }

  async commit(transaction: Transaction): Promise<CommitResult> {
    await using resources = new AsyncDisposableStack();
    const staging = resources.use(createStagingDirectory(this.path));
    const marker = await transaction.stage(staging.path);
    const stagedHashes = await hashFiles(staging.path, listFiles(staging.path));
    const writtenFiles = [...stagedHashes.keys()];

    resources.use(await acquireLock(this.indexPath, { onMessage: transaction.onMessage }));
    const index = this.readIndex() ?? (await this.createIndex(await transaction.recogniseFiles(writtenFiles)));
    const plan = await this.planCommit(transaction, index, stagedHashes, staging.path);
    const backupReason = transaction.getBackupReason?.(staging.path);
    if (backupReason) {
      const backupPath = await this.backUp(new Set([...index.keys(), ...plan.replacedFiles]));
      transaction.onMessage?.(`${backupReason}, so the earlier files are kept in ${backupPath}`);
    }
    this.applyPlan(plan, index, staging.path, marker);
    for (const file of plan.modifiedOutdatedFiles)
      transaction.onMessage?.(`kept ${this.getPath(file)}, which is outdated but was modified after plim wrote it`);
    return { writtenFiles, removedFiles: plan.removedFiles };
  }

  private getPath(file: string): string {
    return join(this.path, file);
  }

  /** Indexes `files` with their current content. */
  private async createIndex(files: string[]): Promise<FileIndex> {
    const hashes = await hashFiles(this.path, new Set(files));
    return new Map(hashes.entries().map(([file, hash]) => [file, [hash]]));
  }

  /** Changes nothing on disk, and throws if the commit would lose content that is not plim's. */
  private async planCommit(
    transaction: Transaction,
    index: FileIndex,
    stagedHashes: Map<string, string>,
    stagingDirectory: string,
  ): Promise<CommitPlan> {
    const stagedFiles = [...stagedHashes.keys()];
    const outdatedFiles = [...index.keys()].filter(
      (file) =>
        !stagedHashes.has(file) &&
        isRegularFile(this.getPath(file)) &&
        !transaction.isStillValid?.(file, stagingDirectory),
    );
    const affectedFiles = [...stagedFiles, ...outdatedFiles];
    this.assertReplaceable(affectedFiles, transaction.inputPaths ?? []);

    const currentHashes = await hashFiles(this.path, affectedFiles);
    const isUnmodified = (file: string): boolean => !!index.get(file)?.includes(currentHashes.get(file) ?? "");
    const replacedFiles = stagedFiles.filter(
      (file) => currentHashes.has(file) && currentHashes.get(file) !== stagedHashes.get(file),
    );
    const conflicts = replacedFiles.filter((file) => !isUnmodified(file));
    if (conflicts.length > 0 && !transaction.overwrite) {
      const modifiedPaths = conflicts.filter((file) => index.has(file)).map((file) => this.getPath(file));
      const foreignPaths = conflicts.filter((file) => !index.has(file)).map((file) => this.getPath(file));
      throw createConflictError(modifiedPaths, foreignPaths);
    }
    return {
      stagedHashes,
      replacedFiles,
      removedFiles: outdatedFiles.filter(isUnmodified),
      modifiedOutdatedFiles: outdatedFiles.filter((file) => !isUnmodified(file)),
    };
  }

  /** Throws for what `overwrite` does not permit: replacing a directory, or one of the command's inputs. */
  private assertReplaceable(files: string[], inputPaths: string[]): void {
    const realInputPaths = inputPaths.filter(existsSync).map((path) => realpathSync(path));
    for (const path of files.map((file) => this.getPath(file)).filter(existsSync)) {
      if (!isRegularFile(path))
        throw new InputError(
          `${path} is a directory, but plim writes a file of that name. Move it, or choose another --out.`,
        );
      if (realInputPaths.includes(realpathSync(path)))
        throw new InputError(`${path} is an input of this command, and would be overwritten. Choose another --out.`);
    }
  }

  /** Copies `files` to a new subdirectory, and returns its path. */
  private async backUp(files: Iterable<string>): Promise<string> {
    let backupPath = this.getPath("replaced");
    for (let suffix = 2; existsSync(backupPath); suffix++) backupPath = this.getPath(`replaced-${suffix}`);
    for (const file of files)
      if (isRegularFile(this.getPath(file))) await cp(this.getPath(file), join(backupPath, file));
    return backupPath;
  }

  /**
   * If the process is killed at any step, the index still covers every file of plim's. Old files are removed before new
   * ones arrive, so some files can then be missing, but old and new ones are never mixed.
   */
  private applyPlan(plan: CommitPlan, index: FileIndex, stagingDirectory: string, marker?: CommitMarker): void {
    const { stagedHashes, replacedFiles, removedFiles } = plan;
    const pendingIndex = new Map(index);
    const addHash = (file: string, hash: string): void => {
      pendingIndex.set(file, [...(pendingIndex.get(file) ?? []), hash]);
    };
    for (const [file, hash] of stagedHashes) addHash(file, hash);
    if (marker) addHash(marker.file, computeSha256(marker.pendingContent));
    writeFileIndex(this.indexPath, pendingIndex);

    const stagedFiles = [...stagedHashes.keys()];
    const isNotMarker = (file: string): boolean => file !== marker?.file;
    const moveIntoDirectory = (file: string): void => renameSync(join(stagingDirectory, file), this.getPath(file));
    for (const file of stagedFiles) mkdirSync(dirname(this.getPath(file)), { recursive: true });
    if (marker) writeFileAtomic.sync(this.getPath(marker.file), marker.pendingContent);
    for (const file of [...replacedFiles, ...removedFiles].filter(isNotMarker)) rmSync(this.getPath(file));
    for (const file of stagedFiles.filter(isNotMarker)) moveIntoDirectory(file);
    if (marker) moveIntoDirectory(marker.file);
    for (const file of removedFiles) this.removeEmptyParents(file);

    const finalIndex = new Map(index.entries().filter(([file]) => isRegularFile(this.getPath(file))));
    for (const [file, hash] of stagedHashes) finalIndex.set(file, [hash]);
    writeFileIndex(this.indexPath, finalIndex);
  }

  private removeEmptyParents(file: string): void {
    for (let parent = dirname(file); parent !== "."; parent = dirname(parent)) {
      const path = this.getPath(parent);
      if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() && readdirSync(path).length === 0) rmdirSync(path);
    }
  }
}
