import type { Dependency } from "./dependency.js";

interface FirstRead {
  file: Dependency;
  batchId: string;
  /** The definitions that the batch used. One of them may hold the contents. */
  definitions: ReadonlySet<string>;
}

/**
 * A function may read a file once and keep its contents, as under lru_cache. Later calls then depend on a file that
 * they never open. This infers such files for one function, in one process, from the files that each batch read.
 */
export class RetainedFiles {
  /** By name, the files that only one batch has read. */
  private readonly readOnce = new Map<string, FirstRead>();
  private readonly readAgain = new Set<string>();
  /** The files that one batch read, and that a later batch did without. */
  private readonly retained = new Map<string, FirstRead>();

  /** Notes the files that a batch read, and returns those that it may have inherited from earlier batches. */
  update(batchId: string, files: readonly Dependency[], definitions: ReadonlySet<string>): Dependency[] {
    for (const file of files) {
      if (this.readOnce.delete(file.name)) this.readAgain.add(file.name);
      else if (!this.readAgain.has(file.name)) this.readOnce.set(file.name, { file, batchId, definitions });
    }
    const names = new Set(files.map(({ name }) => name));
    for (const [name, first] of this.readOnce)
      if (!names.has(name) && (first.batchId === batchId || files.length === 0)) this.retained.set(name, first);
    return [...this.retained.values()].map(({ file }) => file);
  }

  /** The files that another function may have inherited, through a definition that both use. */
  findSharedFiles(definitions: ReadonlySet<string>): Dependency[] {
    const reads = [...this.readOnce.values(), ...this.retained.values()];
    return reads.filter((first) => !first.definitions.isDisjointFrom(definitions)).map(({ file }) => file);
  }
}
