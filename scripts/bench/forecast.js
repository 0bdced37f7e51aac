// Compares the dry run's forecasts with real runs. It takes about an hour of one core, so it runs only on request.
//   PLIM_STUDIES=noise,tiny   selects these cases
//   PLIM_OUT=directory        keeps the shipped studies' results and stores there; it must have no store of them yet
//   PLIM_WORKERS=1            sets the number of workers; the default is one for each core
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { printRow, printTableHeader } from "./markdown.js";
import {
  CLI,
  MEGABYTES_PER_KIBIBYTE,
  PEAK_MEMORY_OPTIONS,
  parsePeakMegabytes,
  ROOT,
  WORK_DIRECTORY,
  writeWorkFile,
} from "./processes.js";

const SECONDS_PER_UNIT = { s: 1, min: 60, h: 3600 };
const SAMPLING_INTERVAL_MS = 250;

const createPsiMethods = (alpha) => [{ method: "rate-function", alpha, measures: "psi" }];
const createSweep = (points) => ({ from: 0.1, to: 0.9, points });
const NO_FIGURES_OR_TABLES = { figures: [], tables: [] };
const SYNTHETIC_SPECS = {
  tiny: { replications: 2e6, n: 10, data: { model: "binary", f0: 0.5 }, methods: createPsiMethods(1) },
  "many-fits": {
    replications: 10,
    n: 50,
    data: { model: "binary", f0: 0.5 },
    methods: createPsiMethods(createSweep(20_000)),
    ...NO_FIGURES_OR_TABLES,
  },
  "many-data": {
    replications: 10,
    n: 50,
    params: { p: createSweep(5000) },
    data: { model: "binary", f0: "p" },
    methods: createPsiMethods(1),
    ...NO_FIGURES_OR_TABLES,
  },
};

/** Returns each case's name, spec file and output directory. */
function listCases() {
  const temporaryOutput = join(WORK_DIRECTORY, "results");
  const shippedOutput = process.env.PLIM_OUT ? resolve(process.env.PLIM_OUT) : temporaryOutput;
  const listSpecs = (directory) =>
    globSync("*.yaml", { cwd: directory })
      .sort()
      .map((file) => join(directory, file));
  const createCases = (files, outputDirectory) =>
    files.map((file) => ({ name: basename(file, ".yaml"), file, outputDirectory }));
  const syntheticFiles = Object.entries(SYNTHETIC_SPECS).map(([name, spec]) =>
    writeWorkFile(`${name}.yaml`, JSON.stringify(spec)),
  );
  return [
    ...createCases(syntheticFiles, temporaryOutput),
    ...createCases(listSpecs(join(ROOT, "experiments/languages")), temporaryOutput),
    ...createCases(listSpecs(join(ROOT, "experiments")), shippedOutput),
  ];
}

function selectCases() {
  const cases = listCases();
  const caseNames = cases.map(({ name }) => name);
  return (process.env.PLIM_STUDIES?.split(",") ?? caseNames).map((name) => {
    const selected = cases.find((candidate) => candidate.name === name);
    if (!selected) throw new Error(`PLIM_STUDIES must list some of ${caseNames.join(", ")}, but has "${name}".`);
    if (existsSync(join(selected.outputDirectory, ".store", name)))
      throw new Error(`PLIM_OUT must have no store of ${name}, but ${selected.outputDirectory} has one.`);
    return selected;
  });
}

/** Returns the dry run's forecast, or its `error`. Under a stopping rule, `seconds` has both limits of a range. */
function readForecast(args) {
  const { stdout, stderr } = spawnSync(process.execPath, [...args, "--dry-run"], { encoding: "utf8", maxBuffer: 1e9 });
  const [, time, gigabytes] = /^Time on .*?: (.*)\. Memory: about ([\d.]+) GB/m.exec(stdout) ?? [];
  if (!time) return { error: stderr.trim().split("\n")[0] };
  const seconds = [...time.matchAll(/([\d.]+) (s|min|h)\b/g)].map(
    ([, amount, unit]) => amount * SECONDS_PER_UNIT[unit],
  );
  return { seconds, megabytes: 1000 * gigabytes };
}

/** Returns undefined if the process has exited. */
function readProcessStatus(pid) {
  try {
    const text = readFileSync(`/proc/${pid}/status`, "utf8");
    const readField = (name) => Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(text)?.[1] ?? 0);
    return { pid, parentPid: readField("PPid"), megabytes: readField("VmRSS") * MEGABYTES_PER_KIBIBYTE };
  } catch {
    return undefined;
  }
}

/** Returns the resident memory of a process and its descendants, such as R and Python. */
function measureResidentMegabytes(rootPid) {
  const processes = readdirSync("/proc").map(Number).filter(Boolean).map(readProcessStatus).filter(Boolean);
  const childrenByPid = Map.groupBy(processes, ({ parentPid }) => parentPid);
  const sumSubtree = ({ pid, megabytes }) =>
    (childrenByPid.get(pid) ?? []).reduce((total, child) => total + sumSubtree(child), megabytes);
  return sumSubtree(processes.find(({ pid }) => pid === rootPid) ?? { megabytes: 0 });
}

/** The peak memory is the larger of the sampled peak of the process tree, and the exact peak of plim's process. */
async function measureRun(args) {
  const start = performance.now();
  const child = spawn(process.execPath, [...PEAK_MEMORY_OPTIONS, ...args], { stdio: ["ignore", "ignore", "pipe"] });
  let stderr = "";
  let sampledPeak = 0;
  child.stderr.on("data", (text) => (stderr += text));
  const timer = setInterval(() => {
    sampledPeak = Math.max(sampledPeak, measureResidentMegabytes(child.pid));
  }, SAMPLING_INTERVAL_MS);
  const [status] = await once(child, "close");
  clearInterval(timer);
  const megabytes = Math.max(parsePeakMegabytes(stderr) || 0, sampledPeak);
  return { status, seconds: (performance.now() - start) / 1000, megabytes };
}

/** Formats predicted / measured, using the nearest value in the predicted range. It is bold beyond a factor of 2. */
function formatRatio(predictedRange, measured) {
  const nearest = Math.min(predictedRange.at(-1), Math.max(predictedRange[0], measured));
  const ratio = nearest / measured;
  return Math.abs(Math.log2(ratio)) <= 1 ? ratio.toFixed(2) : `**${ratio.toFixed(2)}**`;
}

export async function benchmarkForecast() {
  const cases = selectCases();
  const workerArgs = process.env.PLIM_WORKERS ? ["--workers", process.env.PLIM_WORKERS] : [];
  printTableHeader(
    "The dry run",
    "study",
    "predicted s",
    "measured s",
    "ratio",
    "predicted MB",
    "measured MB",
    "ratio",
  );
  for (const { name, file, outputDirectory } of cases) {
    const args = [CLI, "run", file, "--out", outputDirectory, ...workerArgs];
    const predicted = readForecast(args);
    if (predicted.error !== undefined) {
      printRow(name, `not measured: ${predicted.error}`, "", "", "", "", "");
      continue;
    }
    const { status, seconds, megabytes } = await measureRun(args);
    printRow(
      status === 0 ? name : `${name} (exit status ${status})`,
      predicted.seconds.join(" to "),
      seconds.toFixed(1),
      formatRatio(predicted.seconds, seconds),
      predicted.megabytes.toFixed(0),
      megabytes.toFixed(0),
      formatRatio([predicted.megabytes], megabytes),
    );
  }
}
