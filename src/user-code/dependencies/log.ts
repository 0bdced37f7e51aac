import { relative } from "node:path";
import { computeFingerprint } from "../../util/canonical.js";
import type { UserCode } from "../user-code.js";
import { DefinitionGraph } from "./definitions.js";
import { createDependencySet, type Dependency, type DependencySet, NO_DEPENDENCIES } from "./dependency.js";
import { FileTracker } from "./files.js";
import { PackageStamps } from "./packages.js";

/** What users' code has used in one thread: by the id of a batch of calls, or by a plugin's file. */
export class DependencyLog {
  readonly files: FileTracker;
  readonly packages = new PackageStamps();
  private readonly graphs = new Map<string, DefinitionGraph>();
  private readonly sets = new Map<string, DependencySet>();
  /** By the ids of two sets. Most cells have the same dependencies, so they share a few sets. */
  private readonly unions = new Map<string, DependencySet>();

  constructor(readonly code: UserCode) {
    this.files = new FileTracker(code.directory);
  }

  getGraph(script: string): DefinitionGraph {
    return this.graphs.getOrInsertComputed(script, () => {
      const { statements, usedAtLoad } = this.code.descriptions[script];
      return new DefinitionGraph(statements, usedAtLoad);
    });
  }

  isSourceFile(path: string): boolean {
    const { scripts, bundles, modules } = this.code;
    return path in scripts || [...bundles, ...modules].some(({ sources }) => path in sources);
  }

  /** A file of the snapshot that a call sourced or imported. Its text there counts, whatever is on the disk. */
  describeSnapshotFile(path: string): Dependency {
    return {
      kind: "sourced-file",
      name: relative(this.code.directory, path),
      hash: computeFingerprint(this.code.scripts[path]),
    };
  }

  /** Code may keep what it has computed, so what an earlier call used stays among the dependencies of its id. */
  add(id: string, dependencies: DependencySet): void {
    this.sets.set(id, this.merge(this.sets.get(id) ?? NO_DEPENDENCIES, dependencies));
  }

  /** The union of what was recorded under these ids. */
  get(ids: readonly string[]): DependencySet {
    return ids.reduce((union, id) => this.merge(union, this.sets.get(id) ?? NO_DEPENDENCIES), NO_DEPENDENCIES);
  }

  merge(first: DependencySet, second: DependencySet): DependencySet {
    if (first.id === second.id || second.items.length === 0) return first;
    if (first.items.length === 0) return second;
    return this.unions.getOrInsertComputed(first.id + second.id, () =>
      createDependencySet([...first.items, ...second.items]),
    );
  }
}
