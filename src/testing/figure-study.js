import { createSandbox } from "./sandbox.js";

/** Estimators of `mu` from normal data, and a sampler whose ranks are uniform on 0 to 19 if `spread` is 1. */
export const FIGURE_FUNCTIONS = `
export function generate({ n, mu, random }) {
  return { y: Array.from({ length: n }, () => mu + random.normal()) };
}
const computeMean = (y) => y.reduce((total, value) => total + value) / y.length;
export function estimateMean({ data: { y }, shift }) {
  return { estimate: computeMean(y) + shift, se: 1 / Math.sqrt(y.length), p: 1 / (1 + Math.abs(y[0])) };
}
export function estimateFirst({ data: { y } }) {
  return { estimate: y[0], se: 1 };
}
export function shrink({ data: { y }, lambda }) {
  const countAbove = (threshold) => y.filter((value) => value > threshold).length / y.length;
  return { estimate: computeMean(y) / (1 + lambda), tpr: countAbove(lambda), fdr: countAbove(1 + 2 * lambda) };
}
export function sample({ random, spread }) {
  const truth = random.normal();
  const draws = Array.from({ length: 19 }, () => spread * random.normal());
  return { rank: draws.filter((draw) => draw < truth).length, estimate: truth / random.normal() };
}`;

export const FIGURE_FILES = { "sim.ts": FIGURE_FUNCTIONS };
export const LAMBDAS = [0.01, 0.04, 0.15, 0.6, 2];

export const MEAN_METHODS = [
  { name: "mean", estimate: "sim.ts#estimateMean", shift: 0 },
  { name: "shifted", estimate: "sim.ts#estimateMean", shift: 0.5 },
  { name: "first", estimate: "sim.ts#estimateFirst" },
];

/** Three estimators of a normal mean, with `keys` added to the spec. */
export function createMeansStudy(keys = {}) {
  return {
    replications: 150,
    n: 10,
    data: { generate: "sim.ts#generate", mu: [1, 2] },
    truth: "mu",
    methods: MEAN_METHODS,
    measures: ["bias", "coverage"],
    ...keys,
  };
}

/** A study that can have every kind of figure that draws estimators. */
export function createAllKindsStudy(figures) {
  const tuned = { name: "shrink", estimate: "sim.ts#shrink", lambda: LAMBDAS, best: { over: "lambda", by: "mse" } };
  return createMeansStudy({
    n: [2, 10, 50],
    data: { generate: "sim.ts#generate", mu: 1 },
    methods: [
      ...MEAN_METHODS,
      { ...tuned, measures: ["mse", "tpr", "fdr"] },
      { name: "sampler", estimate: "sim.ts#sample", spread: [1, 0.4], n: 10, measures: ["rank"] },
    ],
    figures,
  });
}

const MEANS = { method: ["mean", "shifted", "first"] };

/** One figure of each kind and variant, for `createAllKindsStudy`. */
export const ALL_KINDS = [
  { name: "histogram", kind: "histogram", where: { ...MEANS, n: 10 } },
  { name: "ranks", kind: "histogram", measure: "rank" },
  { name: "box", kind: "box", where: MEANS },
  { name: "vertical", kind: "box", x: "n", where: MEANS },
  { name: "qq", kind: "qq", where: { method: ["mean", "sampler"], n: 10 } },
  { name: "ecdf", kind: "ecdf", where: { ...MEANS, n: 10 }, colour: "method" },
  { name: "calibration", kind: "ecdf", measure: "rank", against: "uniform" },
  { name: "difference", kind: "ecdf", measure: "rank", against: "uniform", difference: true },
  { name: "path", measure: "tpr", x: { measure: "fdr" }, along: "lambda", colour: "n" },
  { name: "chosen", kind: "chosen" },
  { name: "comparison", kind: "comparison", where: MEANS },
  { name: "lollipop", kind: "lollipop", measure: "bias", colour: "n" },
  { name: "theory", measure: "bias", x: "method", lines: [{ label: "bound", formula: "1/n" }] },
];

/** Runs `study` in a new sandbox, and returns the sandbox. */
export async function runFigureStudy(study, ...flags) {
  const sandbox = createSandbox({ "study.yaml": study, ...FIGURE_FILES });
  await sandbox.runCliOrThrow("run", "study.yaml", ...flags);
  return sandbox;
}

/** The values of `measure` in the lines of replications.csv that have the settings in `where`, in the file's order. */
export function readReplicationValues({ files }, measure, where) {
  const [header, ...lines] = files["replications.csv"]
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const conditions = Object.entries({ ...where, measure }).map(([name, value]) => [
    header.indexOf(name),
    String(value),
  ]);
  return lines
    .filter((line) => conditions.every(([index, value]) => line[index] === value))
    .map((line) => Number(line[header.indexOf("value")]));
}
