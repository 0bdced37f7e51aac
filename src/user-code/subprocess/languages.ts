import { hash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Json, toCanonicalJson } from "../../util/canonical.js";
import { type Argument, NumericVector, WrittenNumber } from "../settings.js";
import type { ScriptLanguage } from "../user-code.js";
import { Vector, type Wire } from "./wire.js";

/** What differs between the interpreters. */
export interface Dialect {
  /** The program, and the environment variable that names another. */
  program: string;
  variable: string;
  requirement: string;
  arguments: string[];
  environment: Record<string, string>;
  /** The files of the project that it reads as it starts. It starts in their directory. */
  startupFiles: string[];
  /** The state of its generators for the stream with this key. */
  createSeed(key: Json[]): number[];
  encodeSetting(value: Argument): Wire;
}

const GLUE_DIRECTORY = fileURLToPath(new URL("./glue", import.meta.url));
const WRITABLE_BY_OTHERS = 0o002;

/** The start of the 256 bits that plim's own stream of this key starts from, as 32-bit words. */
function createSeedWords(key: Json[], count: number): number[] {
  // As text, because making a Buffer takes longer than the hash.
  const digest = hash("sha256", toCanonicalJson(key), "binary");
  const words: number[] = [];
  for (let word = 0; word < count; word++) {
    let bits = 0;
    for (let byte = 3; byte >= 0; byte--) bits = (bits << 8) | digest.charCodeAt(4 * word + byte);
    words.push(bits);
  }
  return words;
}

function mapValues(record: object, encode: (value: Argument) => Wire): Wire {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, encode(value)]));
}

function encodeForR(value: Argument): Wire {
  if (value instanceof WrittenNumber) return value.value;
  if (value instanceof NumericVector) return Float64Array.from(value.values);
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value)) return mapValues(value, encodeForR);
  const items = value.map(encodeForR);
  const areAll = (type: string): boolean => items.every((item) => typeof item === type);
  if (areAll("number")) return Float64Array.from(items as number[]);
  return areAll("string") || areAll("boolean") ? new Vector(items as string[]) : items;
}

function encodeForPython(value: Argument): Wire {
  if (value instanceof WrittenNumber) return value.value;
  if (value instanceof NumericVector)
    return (value.values.every((one) => one === (one | 0)) ? Int32Array : Float64Array).from(value.values);
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value) ? value.map(encodeForPython) : mapValues(value, encodeForPython);
}

export const DIALECTS: Record<ScriptLanguage, Dialect> = {
  R: {
    program: "Rscript",
    variable: "PLIM_RSCRIPT",
    requirement: "R 4.0 or newer",
    arguments: [join(GLUE_DIRECTORY, "main.R")],
    environment: { PLIM_GLUE: GLUE_DIRECTORY },
    startupFiles: [".Rprofile", ".Renviron"],
    createSeed: (key) => createSeedWords(key, 6).map((word) => word >>> 1),
    encodeSetting: encodeForR,
  },
  Python: {
    program: "python3",
    variable: "PLIM_PYTHON",
    requirement: "Python 3.9 or newer with numpy",
    arguments: ["-B", "-u", join(GLUE_DIRECTORY, "plim_main.py")],
    // The order of a set would otherwise differ between processes.
    environment: { PYTHONHASHSEED: "0", MPLBACKEND: "Agg" },
    startupFiles: [],
    createSeed: (key) => createSeedWords(key, 8),
    encodeSetting: encodeForPython,
  },
};

/**
 * The nearest directory, from the spec's upward, that has one of the language's startup files, as a project under renv
 * does. The search ends below a directory that anyone can write to, whose files may be a stranger's.
 */
export function findStartupDirectory(language: ScriptLanguage, specDirectory: string): string {
  const { startupFiles } = DIALECTS[language];
  for (let directory = specDirectory; ; directory = dirname(directory)) {
    if (startupFiles.some((file) => existsSync(join(directory, file)))) return directory;
    const parent = dirname(directory);
    if (parent === directory || statSync(parent).mode & WRITABLE_BY_OTHERS) return specDirectory;
  }
}
