// Times common commands at a typical size and at ten times that size. A ratio far above 10 indicates a scaling bug.
import { stream } from "../../dist/index.js";
import { formatSeconds, printRow, printTableHeader } from "./markdown.js";
import { removeWorkPath, runPlim, runSpec, writeWorkFile } from "./processes.js";

const SCRIPTS = {
  "mean.R": `generate <- function(n) data.frame(y = rexp(n))
analyse <- function(data) list(estimate = mean(data$y), se = sd(data$y) / sqrt(nrow(data)))
`,
  "mean.py": `def generate(n, rng):
    return {"y": rng.exponential(size=n)}
def analyse(data):
    return {"estimate": data["y"].mean(), "se": data["y"].std(ddof=1) / len(data["y"]) ** 0.5}
`,
  "mean.js": `export const generate = ({ n, random }) => ({ y: Float64Array.from({ length: n }, () => random.exponential(1)) });
export function analyse({ data: { y } }) {
  const estimate = y.reduce((total, value) => total + value, 0) / y.length;
  return { estimate, se: estimate / Math.sqrt(y.length) };
}
`,
};
const PERFORMANCE_MEASURES = [
  "bias",
  "empirical_se",
  "model_se",
  "rmse",
  "coverage",
  "bias_eliminated_coverage",
  "power",
];

const runWithReport = (spec) => runSpec(spec, { args: [] });

const createMeanSpec = (file, replications, n = [30, 100, 300]) => ({
  replications,
  n,
  data: { generate: `${file}#generate` },
  truth: 1,
  methods: [{ estimate: `${file}#analyse` }],
  measures: PERFORMANCE_MEASURES,
});

const runSingleReplication = (n, data, method) => runSpec({ n, replications: 1, data, methods: [method] });
const RAMP = { model: "binary", f0: "0.2 + 0.5*x^1.5" };
const RIDGE = { model: "regression", d: 3, h: "abs(x1 - x2) + x3^2" };

/** Ages have three decimals, so ties increase with `rowCount`. The ward is a category with five levels. */
function writePatientFile(rowCount) {
  const random = stream("patients", rowCount);
  const lines = Array.from({ length: rowCount }, () => {
    const age = 20 + 60 * random() ** 1.3;
    const ward = Math.floor(5 * random());
    const sick = +(random() < 1 / (1 + Math.exp((55 - age) / 9)));
    return [age.toFixed(3), "ABCDE"[ward], sick, (age / 20 + ward + random()).toFixed(4)].join(",");
  });
  return writeWorkFile("patients.csv", `age,ward,sick,stay\n${lines.join("\n")}\n`);
}

function runFit(estimator, rowCount, ...args) {
  removeWorkPath("fitted");
  return runPlim("fit", estimator, writePatientFile(rowCount), ...args);
}

/** Times only `plim report`. Each true function has 20 cells. */
function runReport(cellCount) {
  runSpec({
    replications: 20,
    n: [20, 40, 80, 160, 320],
    params: { p: { from: 0.1, to: 0.9, points: cellCount / 20 } },
    data: { model: "binary", f0: "p" },
    methods: [{ method: "rate-function", alpha: [0.1, 1, 10, 100] }],
  });
  return runPlim("report", "study.yaml");
}

const CASES = [
  [
    "seven performance measures in R, replications at 3 n",
    2000,
    (count) => runWithReport(createMeanSpec("mean.R", count)),
  ],
  ["the same in Python", 2000, (count) => runWithReport(createMeanSpec("mean.py", count))],
  ["the same in JavaScript", 20_000, (count) => runWithReport(createMeanSpec("mean.js", count))],
  ["20 replications in R, n", 1e5, (n) => runWithReport(createMeanSpec("mean.R", 20, n))],
  [
    "coverage to a precision, replications needed",
    10_000,
    (count) => runWithReport(createMeanSpec("mean.js", { most: 1e6, until: { coverage: Math.sqrt(0.0475 / count) } })),
  ],
  [
    "a claim that stays undecided, most replications",
    10_000,
    (most) =>
      runWithReport({
        ...createMeanSpec("mean.js", { most, until: "decided" }),
        claims: [{ says: "No bias", measure: "bias", value: { above: 0 }, conjecture: true }],
      }),
  ],
  [
    "log_l1_mass, n",
    1e4,
    (n) =>
      runSingleReplication(n, RAMP, {
        method: "uniform-mixture",
        nu: { family: "power-law", tail: 1 },
        measures: "log_l1_mass",
      }),
  ],
  ["oblique-tree, n", 1e5, (n) => runSingleReplication(n, RIDGE, { method: "oblique-tree" })],
  ["fit posterior, rows", 4e5, (rowCount) => runFit("posterior", rowCount, "--x", "age", "--y", "sick")],
  [
    "the same with --out",
    4e5,
    (rowCount) => runFit("posterior", rowCount, "--x", "age", "--y", "sick", "--out", "fitted"),
  ],
  ["fit tree with cross-validation, rows", 2e5, (rowCount) => runFit("tree", rowCount, "--y", "stay")],
  ["report with its page, cells", 200, runReport],
];

export function benchmarkTenfoldSizes() {
  for (const [name, source] of Object.entries(SCRIPTS)) writeWorkFile(name, source);
  printTableHeader("Ten times the work", "what", "usual size", "time", "at ten times it", "peak memory there");
  for (const [label, size, runAtSize] of CASES) {
    const typical = runAtSize(size);
    const large = runAtSize(10 * size);
    const times = [typical.seconds, large.seconds].map(formatSeconds);
    printRow(label, size.toLocaleString("en"), ...times, `${large.megabytes.toFixed(0)} MB`);
  }
}
