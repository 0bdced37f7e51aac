import { readFileSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";
import { mapKeys } from "es-toolkit";
import { stringify } from "yaml";
import type { ParameterValues } from "../model/settings.js";
import type { Study } from "../plan/study.js";
import { listSourceFiles, type UserFunction } from "../user-code/user-code.js";
import { build } from "../util/build-info.js";

export const MANIFEST_FILE = "manifest.json";

export interface RunRecord {
  complete: boolean;
  /** See `Evaluation.ok`. */
  ok: boolean;
  started: Date;
  workers: number;
  /** The number of values that this run computed. The others came from the store. */
  computed: number;
  /** The version of each interpreter and package that computed any value. */
  software: Record<string, string>;
}

/** The fields that plim reads back. Those that 0.1.0 did not write are optional. */
export interface Manifest {
  format: 1;
  complete: boolean;
  /** Set while a run's files are being committed. */
  moving?: true;
  version: string;
  commit: string | null;
  node: string;
  software?: Record<string, string>;
  /** The user's scenarios and source files, as they were run. */
  sources?: { file: string; text: string }[];
  /** The name in `sources` of the file of scenarios. */
  scenarioFile?: string;
  /** 0.2.0 recorded only each function's name, file and export. */
  functions?: UserFunction[];
  seed: number;
  /** Set if --replications overrode the spec. */
  replications?: number;
  /** The spec's path as it was given, its parsed value, and its source text. */
  file: string;
  spec: unknown;
  text?: string;
  /** The spec's path relative to the results directory. */
  owner?: string;
}

/** A setting or a label named `id` or `code` must not replace the cell's own field. */
function qualifyCellColumns(columns: ParameterValues): ParameterValues {
  if (!("id" in columns || "code" in columns)) return columns;
  return mapKeys(columns, (_, name) => (name === "id" || name === "code" ? `setting.${name}` : name));
}

export function createManifest({ name, input, spec, config, groups }: Study, { started, ...run }: RunRecord): Manifest {
  const manifest = {
    format: 1 as const,
    study: name,
    ...run,
    seed: config.seed,
    replications: input.replications,
    version: build.version,
    commit: build.commit,
    node: process.version,
    machine: {
      platform: process.platform,
      architecture: process.arch,
      processor: cpus()[0]?.model,
      cores: cpus().length,
      memory: totalmem(),
    },
    started: started.toISOString(),
    seconds: (Date.now() - started.getTime()) / 1000,
    file: input.file,
    spec,
    text: input.text,
    sources: [...(input.scenarioFile ? [input.scenarioFile] : []), ...listSourceFiles(input)],
    scenarioFile: input.scenarioFile?.file,
    plugins: input.bundles.map(({ file, hash }) => ({ file, hash })),
    functions: input.functions,
    reproducible: groups.every(({ cells }) => cells.every(({ isReproducible }) => isReproducible)),
    revisions: Object.assign({}, ...groups.map(({ revisions }) => revisions)),
    cells: groups.flatMap(({ codeHash, cells }) =>
      cells.map(({ id, columns, isReproducible }) => ({
        id,
        code: codeHash,
        ...(!isReproducible && { reproducible: false }),
        ...qualifyCellColumns(columns),
      })),
    ),
  };
  return manifest;
}

/** Returns the source of the spec that was run. A manifest of 0.1.0 has only its parsed value, without comments. */
export function getSpecText({ text, spec }: Manifest): string {
  return text ?? stringify(spec);
}

/** Returns undefined if `directory` has no manifest that plim wrote. */
export function readManifest(directory: string): Manifest | undefined {
  const manifest = readJson(join(directory, MANIFEST_FILE)) as Partial<Manifest> | undefined;
  return manifest?.format && manifest.spec ? (manifest as Manifest) : undefined;
}

/** Returns undefined if `file` is absent or is not JSON. */
export function readJson(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
