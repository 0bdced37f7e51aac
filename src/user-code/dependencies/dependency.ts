import { computeFingerprint } from "../../util/canonical.js";
import { type FunctionRole, ROLES } from "../roles.js";

/** Whose script a dependency was recorded for: "generator", "method", or a stage's name. A plugin has none. */
export type DependencyRole = string;

export function getDependencyRole({ role, name }: { role: FunctionRole; name: string }): DependencyRole {
  return { model: "generator", method: "method", stage: name }[ROLES[role].provides];
}

/** Something that computed values used, with a hash of it as it was then. */
export interface Dependency {
  kind: /** A top-level function, constant or class. */
    | "definition"
    /** All of a script's top-level statements that define nothing. */
    | "top-level"
    /** All of a script's code. A change to the part that was not used calls for a check, and no more. */
    | "source"
    /** A file of code that a call sourced or imported as it ran. */
    | "sourced-file"
    | "file"
    /** The names in a directory that the code listed. */
    | "directory"
    | "variable"
    /** A package, or the interpreter itself. Its hash starts with its version. */
    | "package"
    /** The values are from a version that recorded no definitions. The hash is their code's under that version. */
    | "unrecorded";
  role?: DependencyRole;
  /** For a file or directory, its path relative to the spec, so that a project can move. */
  name: string;
  hash: string;
  /** Of a file or directory, or of a package outside the library paths. */
  absolutePath?: string;
}

/** The hash of whatever does not exist. */
export const ABSENT = "absent";
/** The hash of a file that changed while a call was reading it. It matches no contents. */
export const UNSTABLE = "unstable";

/** Dependencies without repeats. Equal sets have equal ids. */
export interface DependencySet {
  id: string;
  items: readonly Dependency[];
}

/** Equal for two records of the same thing, whatever its state. */
export function getDependencyKey({ kind, role, name }: Dependency): string {
  return `${kind} ${role ?? ""} ${name}`;
}

export function createDependencySet(dependencies: Iterable<Dependency>): DependencySet {
  const distinct = new Map(Array.from(dependencies, (one) => [`${getDependencyKey(one)} ${one.hash}`, one]));
  const keys = [...distinct.keys()].sort();
  return { id: computeFingerprint(keys), items: keys.map((key) => distinct.get(key) as Dependency) };
}

export const NO_DEPENDENCIES: DependencySet = createDependencySet([]);
