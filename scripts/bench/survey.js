import { fitDyadic, fitUniformMixture, growTree, stream } from "../../dist/index.js";
import { generateBinaryData, generateRegressionData, SINE } from "./data.js";
import { formatSeconds, printRow, printTableHeader } from "./markdown.js";
import { runPlim, runSpec, writeWorkFile } from "./processes.js";
import { timeMedian } from "./timing.js";

const GEOMETRIC = { family: "geometric", mean: 5 };
const POWER_LAW = { family: "power-law", tail: 0.25 };
const PRIORS = [
  { family: "poisson", mean: 20 },
  GEOMETRIC,
  { family: "negative-binomial", mean: 10, size: 2 },
  POWER_LAW,
  { family: "log-tail" },
  { family: "stretched-exponential", shape: 0.5, scale: 3 },
  { family: "super-exponential", rate: 0.5 },
  { family: "fixed", m: 10 },
  { family: "fixed", m: 200 },
  { family: "table", weights: [1, 1, 1, 1, 1, 1] },
];
/** Each true function is given as a function for the library, and as a formula for a spec. */
const SINE_TRUTH = { name: "sine", f0: SINE, formula: "sine" };
const OTHER_TRUTHS = [
  { name: "noise", f0: () => 0.5, formula: 0.5 },
  { name: "near 0", f0: () => 0.001, formula: 0.001 },
  { name: "near 1", f0: () => 0.999, formula: 0.999 },
  { name: "step", f0: (x) => (x < 0.37 ? 0.25 : 0.75), formula: "step" },
];
const FIT_FUNCTIONS = { "uniform-mixture": fitUniformMixture, dyadic: fitDyadic };
const LIBRARY_SIZES = [10, 1e3, 1e5];
const COMMAND_SIZES = [10, 1e4];
const GRID = Array.from({ length: 100 }, (_, i) => i / 99);

function formatPrior(nu) {
  const scalars = Object.values(nu).filter((value) => !Array.isArray(value));
  return scalars.join(" ");
}

function timeLibraryFit(method, data, nu) {
  const fitAndDraw = () => {
    const posterior = FIT_FUNCTIONS[method](data, { nu });
    const random = stream("bench");
    posterior.mean(GRID);
    for (let i = 0; i < 100; i++) posterior.draw(random);
  };
  return timeMedian(fitAndDraw, data.x.length > 1e4 ? 1 : 3);
}

function timeSingleReplication(n, data, settings) {
  return runSpec({ n, replications: 1, data, methods: [settings] }).seconds;
}

function printTimes(label, times) {
  printRow(label, ...times.map(formatSeconds));
}

function measurePrior(method, nu, { name, f0, formula }) {
  const libraryTimes = LIBRARY_SIZES.map((n) => timeLibraryFit(method, generateBinaryData(n, f0), nu));
  const commandTimes = COMMAND_SIZES.map((n) =>
    timeSingleReplication(n, { model: "binary", f0: formula }, { method, nu }),
  );
  const prefix = method === "dyadic" ? "dyadic, " : "";
  printTimes(`${prefix}${formatPrior(nu)}, ${name}`, [...libraryTimes, ...commandTimes]);
}

export function benchmarkPriors() {
  printTableHeader(
    "Posteriors: the library (evidence, mean at 100 points, 100 draws), then a whole `plim run` of one replication",
    "prior, f₀",
    ...LIBRARY_SIZES.map((n) => `library, n = ${n}`),
    ...COMMAND_SIZES.map((n) => `command, n = ${n}`),
  );
  for (const nu of PRIORS) measurePrior("uniform-mixture", nu, SINE_TRUTH);
  for (const truth of OTHER_TRUTHS) measurePrior("uniform-mixture", POWER_LAW, truth);
  measurePrior("dyadic", GEOMETRIC, SINE_TRUTH);
}

export function benchmarkMethods() {
  const sizes = [10, 1e4, 1e5, 1e6];
  printTableHeader("Other methods: a whole `plim run` of one replication", "method", ...sizes.map((n) => `n = ${n}`));
  const binary = { model: "binary", f0: "sine" };
  const regression = { model: "regression", d: 5, h: "friedman" };
  const cases = [
    ["dyadic", binary, { method: "dyadic", nu: GEOMETRIC }],
    ["metropolis", binary, { method: "metropolis", nu: GEOMETRIC }],
    ...["poisson", "urn", "fixed"].map((splits) => [
      `rate-function, ${splits}, α = 0.01, 1, 100`,
      binary,
      { method: "rate-function", splits, alpha: [0.01, 1, 100] },
    ]),
    ["nested-tree, d = 5", regression, { method: "nested-tree" }],
    ["refit-tree, d = 5", regression, { method: "refit-tree" }],
  ];
  for (const [label, data, settings] of cases) {
    const times = sizes.map((n) => timeSingleReplication(n, data, settings));
    printTimes(label, times);
  }
  const libraryTimes = sizes.map((n) => {
    const data = generateRegressionData(n, 5);
    return timeMedian(() => growTree(data));
  });
  printTimes("growTree, d = 5, by the library", libraryTimes);
}

function measureCommand(label, ...args) {
  printTimes(label, [runPlim(...args).seconds]);
}

/** `columns` maps each column's name to its values. */
function writeCsv(name, columns) {
  const arrays = Object.values(columns);
  const lines = Array.from(arrays[0], (_, i) => arrays.map((values) => values[i]).join(","));
  return writeWorkFile(name, `${Object.keys(columns).join(",")}\n${lines.join("\n")}\n`);
}

export function benchmarkCommands() {
  printTableHeader("Commands", "what", "time");
  const spec = {
    replications: 20,
    n: { from: 10, to: 49, by: 1 },
    data: { model: "binary", f0: 0.3 },
    methods: [{ method: "rate-function", alpha: { from: 0.1, to: 10, points: 50, scale: "log" } }],
  };
  printTimes("2,000 tiny cells × 20 replications, with --no-report", [runSpec(spec).seconds]);
  measureCommand("the same, all stored: spec, store, summary and analysis", "run", "study.yaml", "--no-report");
  measureCommand("its check --update", "check", "study.yaml", "--update");
  measureCommand("its check --quick", "check", "study.yaml", "--quick");
  measureCommand("its report", "report", "study.yaml");
  for (const n of [100, 1e5]) {
    const file = writeCsv("binary.csv", generateBinaryData(n));
    measureCommand(`fit posterior, ${n} rows`, "fit", "posterior", file, "--x", "x", "--y", "y");
  }
  for (const n of [100, 1e6]) {
    const { columns, y } = generateRegressionData(n, 2);
    const file = writeCsv("regression.csv", { a: columns[0], b: columns[1], y });
    measureCommand(`fit tree, ${n} rows`, "fit", "tree", file, "--y", "y");
    measureCommand(`fit tree --out, ${n} rows`, "fit", "tree", file, "--y", "y", "--out", "fitted");
  }
}
