import { expect } from "vitest";
import { lazy } from "../../util/memo.js";
import { CLI, createSandbox } from "../sandbox.js";

export const RSCRIPT = process.env.PLIM_RSCRIPT ?? "Rscript";
export const PYTHON = process.env.PLIM_PYTHON ?? "python3";

export type Files = Record<string, string>;
export type Spec = Record<string, unknown>;
export type Environment = Record<string, string | undefined>;
export type CsvRow = Record<string, string | number | boolean | null>;
export type Project = ReturnType<typeof createProject>;

export interface CommandResult {
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  workers?: number;
  /** The argument of `--out`. */
  out?: string;
  flags?: string[];
  /** Added to the project's environment. An undefined value unsets the variable. */
  env?: Environment;
}

const DEFAULT_SPEC = { replications: 6, n: 4, measures: ["estimate"] };

/** A temporary directory with a user's files and the spec `specFile`, in which the built command runs. */
export function createProject(files: Files, spec: Spec, specFile = "study.yaml") {
  const directory = createSandbox({ ...files, [specFile]: { ...DEFAULT_SPEC, ...spec } });
  const environment: Environment = {};

  function runCommand(words: (string | number)[], env: Environment = {}): CommandResult {
    return directory.exec(process.execPath, [CLI, ...words.map(String)], { ...environment, ...env });
  }

  function tryRun({ workers = 1, out = "results", flags = [], env }: RunOptions = {}): CommandResult {
    const options = ["--no-report", "--workers", workers, "--out", out, ...flags];
    return runCommand(["run", specFile, ...options], env);
  }

  function run(options: RunOptions = {}): CommandResult {
    return expectSuccess(tryRun(options));
  }

  function tryMerge(...flags: string[]): CommandResult {
    return runCommand(["merge", specFile, "--no-report", ...flags]);
  }

  function readRows(file: string, where: CsvRow, out: string): CsvRow[] {
    const conditions = Object.entries(where);
    const rows: CsvRow[] = directory.readCsv(`${out}/study/${file}`);
    return rows.filter((row) => conditions.every(([column, value]) => row[column] === value));
  }

  return {
    ...directory,
    /** The variables that every later command receives. */
    environment,
    runCommand,
    tryRun,
    run,
    tryMerge,

    /** Runs every shard in turn with the store in `out`, and merges them. */
    runShards(shardCount: number, { out = "results", workers }: RunOptions = {}): void {
      for (let shard = 1; shard <= shardCount; shard++)
        run({ out, workers, flags: ["--shard", `${shard}/${shardCount}`] });
      expectSuccess(tryMerge("--out", out));
    },

    /** Starts from the spec that the project was created with. */
    writeSpec: (overrides: Spec): void => directory.write(specFile, { ...DEFAULT_SPEC, ...spec, ...overrides }),

    writeFiles(contents: Files): void {
      for (const [file, text] of Object.entries(contents)) directory.write(file, text);
    },

    replaceText(file: string, before: string, after: string): void {
      expect(directory.read(file)).toContain(before);
      directory.write(file, directory.read(file).replaceAll(before, after));
    },

    readReplications: (out = "results"): CsvRow[] => readRows("replications.csv", {}, out),

    readValues: (where: CsvRow = {}, out = "results"): number[] =>
      selectValues(readRows("replications.csv", {}, out), where),

    /** The only row of summary.csv that matches `where`. */
    readSummary(where: CsvRow = {}, out = "results"): CsvRow {
      const rows = readRows("summary.csv", where, out);
      expect(rows).toHaveLength(1);
      return rows[0];
    },

    /** Sources `file` in plain Rscript, and returns the number that `expression` evaluates to. */
    evaluateInR(file: string, expression: string, env: Environment = {}): number {
      const program = `source("${file}"); cat(sprintf("%.17g", as.numeric(${expression})))`;
      return Number(expectSuccess(directory.exec(RSCRIPT, ["-e", program], { ...environment, ...env })).stdout);
    },

    /** Runs `imports` in plain Python, and returns the number that `expression` evaluates to. */
    evaluateInPython(imports: string, expression: string): number {
      const program = `${imports}; print(float(${expression}))`;
      return Number(expectSuccess(directory.exec(PYTHON, ["-c", program], environment)).stdout);
    },
  };
}

/** The values of the rows of replications.csv that match `where`, whose `measure` defaults to `estimate`. */
export function selectValues(rows: CsvRow[], where: CsvRow = {}): number[] {
  const conditions = Object.entries({ measure: "estimate", ...where });
  const matching = rows.filter((row) => conditions.every(([column, value]) => row[column] === value));
  expect(matching.length, `the number of values for ${JSON.stringify(where)}`).toBeGreaterThan(0);
  return matching.map(({ value }) => value as number);
}

export function expectSuccess(result: CommandResult): CommandResult {
  expect(result.status, result.stdout + result.stderr).toBe(0);
  return result;
}

/** Expects exit status 2, and a message that matches every pattern. */
export function expectError(result: CommandResult, ...patterns: (string | RegExp)[]): void {
  expect(result.status, result.stdout + result.stderr).toBe(2);
  for (const pattern of patterns) expect(result.stderr).toMatch(pattern);
}

export function expectDistinct(values: number[], expectedCount: number): void {
  expect(new Set(values).size).toBe(expectedCount);
}

export function expectAllCloseTo(values: number[], expected: number): void {
  for (const value of values) expect(value).toBeCloseTo(expected, 10);
}

/** Installs an R package that exports `get_offset()` into the project's directory `library`. */
export function installRPackage(project: Project, library: string, version: string, offset: number): void {
  project.writeFiles({
    [`${library}/.keep`]: "",
    "offsets/DESCRIPTION": `Package: offsets\nVersion: ${version}\n`,
    "offsets/NAMESPACE": "export(get_offset)\n",
    "offsets/R/offsets.R": `get_offset <- function() ${offset}\n`,
  });
  const flags = ["--no-test-load", "--no-byte-compile", "--no-docs", "-l", library, "offsets"];
  expectSuccess(project.exec(RSCRIPT.replace(/Rscript$/, "R"), ["CMD", "INSTALL", ...flags]));
}

/** The words of a command that runs study.yaml, as string literals that R, Python and TypeScript all parse. */
export const RUN_COMMAND_LITERALS = [process.execPath, CLI, "run", "study.yaml", "--no-report"].map((word) =>
  JSON.stringify(word),
);

/** Shares one study between tests: the first call runs it, and later calls repeat its result or its error. */
export function runOnce<Result>(runStudy: () => Result): () => Result {
  const getOutcome = lazy(() => {
    try {
      return { result: runStudy() };
    } catch (error) {
      return { error };
    }
  });
  return () => {
    const outcome = getOutcome();
    if ("error" in outcome) throw outcome.error;
    return outcome.result;
  };
}
