// What isolation, the record of dependencies and the checks of repeatability cost.
import { resolve } from "node:path";
import { FITS, resolveProgram } from "./languages.js";
import { printRatioTarget, printRow, printSkippedTarget, printTableHeader, printTargetHeader } from "./markdown.js";
import { CLI, runPlim, runSpec, writeWorkFile } from "./processes.js";
import { timeInterleaved } from "./timing.js";

const REPLICATIONS = 6000;
const ROUND_COUNT = 3;
const TYPESCRIPT_FIT = {
  file: "fit.ts",
  source: `export const generate = ({ n, random }) => ({ y: Array.from({ length: n }, () => random.normal()) });
const median = (values) => Float64Array.from(values).sort()[values.length >> 1];
export function analyse({ data: { y }, random }) {
  const medians = Array.from({ length: 25 }, () => median(y.map(() => y[random.integer(0, y.length - 1)])));
  return { estimate: median(medians) };
}
`,
};

function createSpec(generatorFile, methodFiles, replications) {
  const methods = methodFiles.map((file) => ({ name: file, estimate: `${file}#analyse`, measures: "estimate" }));
  return { replications, n: 500, data: { generate: `${generatorFile}#generate` }, methods };
}

/** PLIM_PREVIOUS is the built directory of a release without the guards. */
function compareWithUnguarded(language, { file, source }) {
  writeWorkFile(file, source);
  const spec = createSpec(file, [file], REPLICATIONS);
  const commands = [CLI, resolve(process.env.PLIM_PREVIOUS, "dist/cli.js")];
  const runs = commands.map((cli) => () => runSpec(spec, { cli }));
  const [seconds, unguardedSeconds] = timeInterleaved(runs, ROUND_COUNT);
  printRatioTarget(`${REPLICATIONS} fits in ${language}, over the unguarded release`, seconds, unguardedSeconds, {
    atMost: 1.05,
  });
}

/** The dry run measures what the interpreters of its pilot hold. */
function measureMegabytes(generatorFile, methodFiles) {
  const file = writeWorkFile("study.yaml", JSON.stringify(createSpec(generatorFile, methodFiles, 100)));
  const { stdout } = runPlim("run", file, "--dry-run", "--workers", "1");
  return 1000 * Number(/Memory: about ([\d.]+) GB/.exec(stdout)[1]);
}

export function benchmarkGuards() {
  process.env.PLIM_RSCRIPT = resolveProgram("Rscript");
  process.env.PLIM_PYTHON = resolveProgram("python");
  printTargetHeader("The guards");
  if (!process.env.PLIM_PREVIOUS) printSkippedTarget("the guards' time", "PLIM_PREVIOUS is not set");
  else
    for (const [language, fit] of Object.entries({ ...FITS, TypeScript: TYPESCRIPT_FIT }))
      compareWithUnguarded(language, fit);

  printTableHeader("Isolation", "language", "MB that each further script adds to a worker");
  for (const [language, { file, source }] of Object.entries(FITS)) {
    const copies = ["a", "b", "c", "d"].map((prefix) => `${prefix}_${file}`);
    for (const name of [file, ...copies]) writeWorkFile(name, source);
    const addedMegabytes = measureMegabytes(file, [file, ...copies]) - measureMegabytes(file, [file]);
    printRow(language, Math.round(addedMegabytes / copies.length));
  }
}
