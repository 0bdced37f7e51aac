// Runs plim and its peers as separate processes, in a temporary directory.
import { spawnSync } from "node:child_process";
import { mkdtempDisposableSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Papa from "papaparse";
import { printSkippedTarget } from "./markdown.js";

export const ROOT = join(import.meta.dirname, "../..");
export const CLI = join(ROOT, "dist/cli.js");
export const PEAK_MEMORY_OPTIONS = ["--require", join(import.meta.dirname, "report-peak-memory.cjs")];
export const MEGABYTES_PER_KIBIBYTE = 1.024e-3;

const temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), "plim-bench-"));
process.on("exit", () => temporaryDirectory.remove());
export const WORK_DIRECTORY = temporaryDirectory.path;

/** Returns the path of the file. */
export function writeWorkFile(name, content) {
  const path = join(WORK_DIRECTORY, name);
  writeFileSync(path, content);
  return path;
}

export function writeBinaryArrays(name, arrays) {
  return writeWorkFile(name, Buffer.concat(arrays.map((values) => Buffer.from(values.buffer))));
}

export function removeWorkPath(name) {
  rmSync(join(WORK_DIRECTORY, name), { recursive: true, force: true });
}

export function readWorkCsv(name) {
  const text = readFileSync(join(WORK_DIRECTORY, name), "utf8");
  return Papa.parse(text, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
}

/** Returns the rows of summary.csv from the last `runSpec`. */
export function readSummary() {
  return readWorkCsv("results/study/summary.csv");
}

/** Reads what report-peak-memory.cjs printed. The result is NaN if the process was killed first. */
export function parsePeakMegabytes(stderr) {
  return Number(/peak (\d+)/.exec(stderr)?.[1]) * MEGABYTES_PER_KIBIBYTE;
}

function runCli(cli, args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, [...PEAK_MEMORY_OPTIONS, cli, ...args], {
    cwd: WORK_DIRECTORY,
    encoding: "utf8",
    maxBuffer: 1e9,
  });
  if (status !== 0) throw new Error(`plim ${args.join(" ")} failed:\n${stderr}`);
  const cpuSeconds = Number(/cpu microseconds (\d+)/.exec(stderr)?.[1]) / 1e6;
  return { seconds: (performance.now() - start) / 1000, cpuSeconds, megabytes: parsePeakMegabytes(stderr), stdout };
}

/** Runs the built command. Returns its wall time in `seconds`, its `cpuSeconds`, its peak memory in `megabytes`, and its `stdout`. */
export function runPlim(...args) {
  return runCli(CLI, args);
}

/** Writes `spec` to study.yaml, and runs it with an empty store. */
export function runSpec(spec, { workers = 1, args = ["--no-report"], cli = CLI } = {}) {
  removeWorkPath("results");
  const file = writeWorkFile("study.yaml", JSON.stringify(spec));
  return runCli(cli, ["run", file, "--workers", String(workers), ...args]);
}

/** Returns the marginal time of a replication, from two runs that differ by `extraCount` replications. */
export function timeReplication(spec, extraCount, options) {
  const baseCount = 1 + (extraCount >> 2);
  const shortRun = runSpec({ ...spec, replications: baseCount }, options);
  const longRun = runSpec({ ...spec, replications: baseCount + extraCount }, options);
  return {
    seconds: (longRun.seconds - shortRun.seconds) / extraCount,
    cpuSeconds: (longRun.cpuSeconds - shortRun.cpuSeconds) / extraCount,
    megabytes: longRun.megabytes,
  };
}

/** Runs a peer's script with `program` from PLIM_PEERS/bin or the PATH. Returns the JSON on its last line of output. */
export function runPeer(program, script, ...args) {
  const executable = process.env.PLIM_PEERS ? join(process.env.PLIM_PEERS, "bin", program) : program;
  const env = { ...process.env, OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined, OMP_NUM_THREADS: "1" };
  const { status, stdout } = spawnSync(executable, [join(import.meta.dirname, script), ...args.map(String)], {
    cwd: WORK_DIRECTORY,
    encoding: "utf8",
    env,
  });
  if (status === 0) return JSON.parse(stdout.trim().split("\n").at(-1));
  printSkippedTarget(`${script} ${args[0]}`, "the peer is not installed");
  return undefined;
}
