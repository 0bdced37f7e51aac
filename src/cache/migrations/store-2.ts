import type { Batch } from "../../model/task.js";
import { createDependencySet, type Dependency, type DependencySet } from "../../user-code/dependencies/dependency.js";

// Format 2 recorded only the files that a code hash had read, and each line listed those that were new. Its code hash
// came from the source text that a function could reach by name.

interface FileRead {
  relative: string;
  absolute: string;
  hash: string;
}

/** Under Node 26, 0.2.0 took its own files for a plugin's input. */
const PLIM_FILE = /\/node_modules\/plim\/package\.json$|\/dist\/(index|zod|chunk-\w+)\.js$/;

/** Gathers the reads of one file of format 2. */
export class ReadDecoder {
  private readonly byCode = new Map<string, { reads: FileRead[]; dependencies: DependencySet }>();

  /** Undefined if a line that listed some of the reads was damaged: the batch would outlive a change to those files. */
  decode({
    reads: added,
    readCount = 0,
    ...batch
  }: Batch & { reads?: FileRead[]; readCount?: number }): Batch | undefined {
    if (added) {
      const reads = [...(this.byCode.get(batch.code)?.reads ?? []), ...added];
      const files = reads
        .filter(({ absolute }) => !PLIM_FILE.test(absolute))
        .map(
          ({ relative, absolute, hash }): Dependency => ({
            kind: "file",
            name: relative,
            hash,
            absolutePath: absolute,
          }),
        );
      this.byCode.set(batch.code, { reads, dependencies: createDependencySet(files) });
    }
    const { reads = [], dependencies } = this.byCode.get(batch.code) ?? {};
    return reads.length < readCount ? undefined : { ...batch, dependencies };
  }
}

/** Marks a batch of users' code as having no record of its definitions, so that it is verified before it is used. */
export function migrateSecondFormat(batch: Batch): Batch {
  const mark: Dependency = { kind: "unrecorded", name: "", hash: batch.code };
  return { ...batch, dependencies: createDependencySet([mark, ...(batch.dependencies?.items ?? [])]) };
}
