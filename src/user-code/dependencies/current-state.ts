import { resolve } from "node:path";
import { memoize } from "../../util/memo.js";
import { detectLanguage, type ScriptLanguage, type UserCode } from "../user-code.js";
import { ABSENT, type Dependency } from "./dependency.js";
import { hashDirectory, hashFile, hashVariable } from "./hashes.js";
import { DependencyLog } from "./log.js";

/** Gives the hash that a recorded dependency would have if it were recorded now. Each file is hashed once. */
export class CurrentState {
  private readonly log: DependencyLog;
  private readonly hashers = { file: memoize(hashFile), directory: memoize(hashDirectory) };

  constructor(private readonly code: UserCode) {
    this.log = new DependencyLog(code);
  }

  /** `script` is the file of the function in the dependency's role. */
  getHash(dependency: Dependency, script: string): string {
    const { kind, name } = dependency;
    switch (kind) {
      case "definition":
        return this.log.getGraph(script).getHash(name);
      case "top-level":
        return this.log.getGraph(script).getTopLevelHash();
      case "source":
        return this.code.descriptions[script].sourceHash;
      case "sourced-file": {
        const path = resolve(this.code.directory, name);
        return path in this.code.scripts ? this.log.describeSnapshotFile(path).hash : ABSENT;
      }
      case "file":
      case "directory":
        return this.hashPath(dependency, this.hashers[kind]);
      case "variable":
        return hashVariable(name);
      case "package":
        return this.stampPackage(dependency, script);
      case "unrecorded":
        return dependency.hash;
    }
  }

  /** A project may have moved with its data, or without them. */
  private hashPath({ name, absolutePath = name }: Dependency, hash: (path: string) => string): string {
    const nearby = hash(resolve(this.code.directory, name));
    return nearby === ABSENT && name.startsWith("..") ? hash(absolutePath) : nearby;
  }

  private stampPackage({ name, absolutePath }: Dependency, script: string): string {
    const { installation } = this.code.descriptions[script];
    const language = detectLanguage(script) as ScriptLanguage;
    if (!installation) return ABSENT;
    if (name === language) return installation.version;
    if (absolutePath) return this.log.packages.getStamp(language, absolutePath);
    return this.log.packages.findStamp(language, name.slice(language.length + 1), installation.libraryPaths);
  }
}
