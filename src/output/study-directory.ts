import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join, posix, relative, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { InputError } from "../util/errors.js";
import { acquireLock } from "../util/lock.js";
import { type CommitMarker, createConflictError, OutputDirectory, type Transaction } from "./directory.js";
import { isRegularFile } from "./file-index.js";
import { MANIFEST_FILE, type Manifest, readJson, readManifest } from "./manifest.js";
import {
  findFileNewerThanManifest,
  inferLegacyOwner,
  readLegacyFileList,
  removeLegacyStagingDirectories,
} from "./migrations/study-directory-0.2.js";
import { hasPlimSignature } from "./signatures.js";

const INDEX_FILE = ".plim-run";
/** Every run writes these files, so a conflict with one of them is known before any computation. */
const MANDATORY_FILES = ["summary.csv", "analysis.csv", "replications.csv", MANIFEST_FILE];

/** The content of the store's owner file. */
interface OwnerRecord {
  /** The path of the spec that owns the study's store and directory, relative to the results directory. */
  spec?: string;
}

/** The outputs of one `run`, `merge` or `report`. */
export interface Publication extends Pick<Transaction, "isStillValid" | "onMessage"> {
  /** The destination inside the study's directory, or "" for the directory itself. */
  subdirectory: string;
  /** Writes the files into `directory`. A run returns its manifest. */
  write(directory: string): Promise<Manifest | undefined>;
  /** Lists plim's files by name and content, for a directory that has no list of them. */
  recogniseFiles(): Promise<string[]>;
}

function formatManifest(manifest: Manifest): string {
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

/** The output directory of one study. It belongs to one spec, and its manifest marks each commit. */
export class StudyDirectory {
  readonly path: string;
  private readonly directory: OutputDirectory;
  private readonly ownerFile: string;
  private overwrite = false;

  constructor(
    private readonly out: string,
    studyName: string,
    private readonly storeDirectory: string,
  ) {
    this.path = join(out, studyName);
    this.directory = new OutputDirectory(this.path, INDEX_FILE);
    this.ownerFile = join(storeDirectory, "folder.json");
  }

  /**
   * Records `specFile` as the owner. Throws if another spec that still exists is the owner, unless `overwrite` is set.
   * A spec that was edited or moved therefore keeps its directory.
   */
  async claim(specFile: string, overwrite: boolean, onMessage?: (message: string) => void): Promise<void> {
    this.overwrite = overwrite;
    mkdirSync(this.storeDirectory, { recursive: true });
    await using _lock = await acquireLock(this.ownerFile, { onMessage });
    const realOut = realpathSync(this.out);
    const specPath = existsSync(specFile) ? realpathSync(specFile) : resolve(specFile);
    if (!overwrite) {
      const ownerPath = resolve(realOut, this.readOwner() ?? specPath);
      if (existsSync(ownerPath) && realpathSync(ownerPath) !== specPath) {
        throw new InputError(
          `${this.path} holds the results of ${ownerPath}, not of ${specPath}. Rename one spec, choose another --out, or pass --overwrite.`,
        );
      }
      this.assertNoForeignMandatoryFiles();
    }
    this.writeOwnerRecord({ ...this.readOwnerRecord(), spec: relative(realOut, specPath) });
  }

  /** Commits a publication, and returns the earlier files that it removed as outdated. */
  async publish(publication: Publication): Promise<string[]> {
    const { isStillValid, onMessage } = publication;
    const { removedFiles } = await this.directory.commit({
      stage: (stagingDirectory) => this.stage(publication, stagingDirectory),
      recogniseFiles: (stagedFiles) => this.recogniseFiles(publication, stagedFiles),
      getBackupReason: (stagingDirectory) => this.getBackupReason(stagingDirectory),
      overwrite: this.overwrite,
      isStillValid,
      onMessage,
    });
    // The file index supersedes any list of files in the owner record.
    this.writeOwnerRecord({ spec: this.readOwner() });
    removeLegacyStagingDirectories(this.storeDirectory);
    return removedFiles;
  }

  private async stage(
    { subdirectory, write }: Publication,
    stagingDirectory: string,
  ): Promise<CommitMarker | undefined> {
    mkdirSync(join(stagingDirectory, subdirectory), { recursive: true });
    const manifest = await write(join(stagingDirectory, subdirectory));
    if (!manifest) return undefined;
    const file = posix.join(subdirectory, MANIFEST_FILE);
    const ownedManifest = { ...manifest, owner: this.readOwner() };
    writeFileSync(join(stagingDirectory, file), formatManifest(ownedManifest));
    return { file, pendingContent: formatManifest({ ...ownedManifest, complete: false, moving: true }) };
  }

  private async recogniseFiles(publication: Publication, stagedFiles: string[]): Promise<string[]> {
    const listedFiles = readLegacyFileList(this.path, this.ownerFile);
    const earlierFiles = listedFiles.length > 0 ? listedFiles : await publication.recogniseFiles();
    return [...earlierFiles, ...stagedFiles.filter((file) => hasPlimSignature(this.path, file))];
  }

  private getBackupReason(stagingDirectory: string): string | undefined {
    if (this.overwrite) return undefined;
    // Without a manifest, as in a clone, the results can be those of another spec of the same name.
    if (!readManifest(this.path) && this.hasDifferentSummary(stagingDirectory))
      return `the results in ${this.path} differ from this run's, and no manifest names their spec`;
    if (this.directory.readIndex()) return undefined;
    const newerFile = findFileNewerThanManifest(this.path, readLegacyFileList(this.path, this.ownerFile));
    return newerFile && `${newerFile} is newer than the run that wrote it, and may have been edited`;
  }

  private hasDifferentSummary(stagingDirectory: string): boolean {
    const currentPath = join(this.path, "summary.csv");
    const stagedPath = join(stagingDirectory, "summary.csv");
    if (!isRegularFile(currentPath) || !isRegularFile(stagedPath)) return false;
    return !readFileSync(currentPath).equals(readFileSync(stagedPath));
  }

  private assertNoForeignMandatoryFiles(): void {
    const listedFiles = new Set(this.directory.readIndex()?.keys() ?? readLegacyFileList(this.path, this.ownerFile));
    const foreignPaths = MANDATORY_FILES.filter((file) => !listedFiles.has(file) && !hasPlimSignature(this.path, file))
      .map((file) => join(this.path, file))
      .filter(existsSync);
    if (foreignPaths.length > 0) throw createConflictError([], foreignPaths);
  }

  /** The store names the owner. So does the manifest, which stays with the directory when the store is deleted. */
  private readOwner(): string | undefined {
    const { spec } = this.readOwnerRecord();
    if (spec !== undefined) return spec;
    const manifest = readManifest(this.path);
    return manifest && (manifest.owner ?? inferLegacyOwner(this.out, manifest));
  }

  private readOwnerRecord(): OwnerRecord {
    return readJson(this.ownerFile) ?? {};
  }

  private writeOwnerRecord(record: OwnerRecord): void {
    const text = JSON.stringify(record);
    if (text !== JSON.stringify(this.readOwnerRecord())) writeFileAtomic.sync(this.ownerFile, text);
  }
}
