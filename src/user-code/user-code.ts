import { basename, extname, relative } from "node:path";
import type { Statement } from "./dependencies/definitions.js";
import type { Bundle } from "./javascript/bundle.js";
import type { InstrumentedCode } from "./javascript/instrumented-module.js";
import type { Revisions } from "./revisions.js";
import type { FunctionRole, Signature } from "./roles.js";

export type ScriptLanguage = "R" | "Python";
export type Language = ScriptLanguage | "JavaScript";

/** A plain function that a spec names as FILE#FUNCTION. */
export interface UserFunction {
  role: FunctionRole;
  /** Its name in the catalog, and in the `method` or `model` column. A stage's is its role and FILE#FUNCTION. */
  name: string;
  language: Language;
  file: string;
  exported: string;
  signature: Signature;
  /** The hash under which 0.2.0 stored its values and baselines. */
  legacyHash: string;
  revisions: Revisions;
  /** The study's confidence level, if the function has that argument. */
  confidence?: number;
}

/** An interpreter as it was once a script had loaded. */
export interface Installation {
  version: string;
  /** The directories that it searches for packages, in order. */
  libraryPaths: string[];
  /** Prefixes of the paths of its own files and of its temporary files. */
  systemPaths: string[];
}

/** What loading a file of plain functions showed, together with the files that it sourced or imported. */
export interface ScriptDescription {
  statements: Statement[];
  /** The names of the definitions that ran or were read while it loaded. */
  usedAtLoad: string[];
  /** Changes with any edit but one to comments, docstrings, type hints or layout. */
  sourceHash: string;
  installation?: Installation;
  /** The interpreter's peak memory after loading, where that can be measured. */
  loadedBytes?: number;
}

/** A snapshot of all the user's code that a study runs. It is plain JSON, so an edit cannot reach a run or a queued job. */
export interface UserCode {
  /** The spec's directory. */
  directory: string;
  /** The plugins, in the spec's order. */
  bundles: Bundle[];
  /** The TypeScript and JavaScript files that hold plain functions. */
  modules: (Bundle & { instrumented: InstrumentedCode })[];
  /** By path, the text of the R and Python files that hold plain functions, and of what those source or import. */
  scripts: Record<string, string>;
  /** By path, for each file that holds plain functions. */
  descriptions: Record<string, ScriptDescription>;
  functions: UserFunction[];
}

export function detectLanguage(file: string): Language | undefined {
  const extension = extname(file).toLowerCase();
  if (/^\.[cm]?[jt]s$/.test(extension)) return "JavaScript";
  return ({ ".r": "R", ".py": "Python" } as const)[extension];
}

/** How a message names a function whose result a method uses. */
export function getFunctionLabel({ role, name, file, exported }: UserFunction): string {
  return role === "generate" ? name : `${basename(file)}#${exported}`;
}

export function createEmptyUserCode(directory: string): UserCode {
  return { directory, bundles: [], modules: [], scripts: {}, descriptions: {}, functions: [] };
}

/** The user's source files, by their paths relative to the spec. */
export function listSourceFiles({ directory, bundles, modules, scripts }: UserCode): { file: string; text: string }[] {
  const bundled = [...bundles, ...modules].map(({ sources }) => sources);
  const texts: Record<string, string> = Object.assign({}, ...bundled, scripts);
  return Object.keys(texts)
    .sort()
    .map((path) => ({ file: relative(directory, path), text: texts[path] }));
}
