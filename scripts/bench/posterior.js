import { resolve } from "node:path";
import { fitUniformMixture } from "../../dist/index.js";
import { computeQuadraticLogEvidence } from "../../src/testing/quadratic-evidence-oracle.js";
import { generateBinaryData } from "./data.js";
import {
  formatTimes,
  printMemoryTarget,
  printRatioTarget,
  printSkippedTarget,
  printSpeedupTarget,
  printTarget,
  printTargetHeader,
} from "./markdown.js";
import { readSummary, runPeer, runSpec, timeReplication, writeBinaryArrays } from "./processes.js";
import { timeCall, timeInterleaved, timeMedian } from "./timing.js";

const GEOMETRIC = { family: "geometric", mean: 5 };
const POWER_LAW = { family: "power-law", tail: 0.5 };
const SIX_PRIORS = [
  { family: "poisson", mean: 10 },
  GEOMETRIC,
  { family: "negative-binomial", mean: 10, size: 2 },
  POWER_LAW,
  { family: "stretched-exponential", shape: 0.5, scale: 3 },
  { family: "log-tail" },
];
const TRUE_FUNCTIONS = { smooth: "0.15 + 0.7*x^2*(3 - 2*x)", step: "if(x < 0.29, 0.6, if(x < 0.71, 0.2, 0.45))" };
/** A chain's time is scaled to this effective sample size, which is the exact sampler's number of draws. */
const EFFECTIVE_DRAW_COUNT = 1000;

const formatSize = (n) => `n = ${n.toExponential().replace("+", "")}`;
const fitPoisson = (data, mean) => fitUniformMixture(data, { nu: { family: "poisson", mean } });

function createSpec(n, settings, f0 = "sine") {
  return { n, data: { model: "binary", f0 }, methods: [{ method: "uniform-mixture", ...settings }] };
}

/** Times one pass of the filter. The fits are created first, so that sorting is excluded. */
function timeFilterPass(data, mean, repeatCount) {
  const fits = Array.from({ length: repeatCount + 1 }, () => fitPoisson(data, mean));
  return timeMedian(() => fits.pop().logEvidence, repeatCount);
}

function compareWithQuadraticRecursion() {
  const data = generateBinaryData(1e5);
  let expected;
  const quadraticSeconds = timeCall(() => (expected = computeQuadraticLogEvidence(data, 5)));
  const seconds = timeMedian(() => fitPoisson(data, 5).logEvidence);
  const error = Math.abs(fitPoisson(data, 5).logEvidence - expected);
  printTarget(
    "one log Z* at n = 1e5, with sorting, against the O(n²) recursion",
    `${formatTimes(seconds, quadraticSeconds)}; they differ by ${error.toExponential(0)}`,
    error < 1e-8 ? quadraticSeconds / seconds : 0,
    { atLeast: 150 },
  );
}

function compareWithNumba() {
  for (const n of [1e4, 1e5, 1e6]) {
    const data = generateBinaryData(n);
    const numba = runPeer("python", "peers.py", "filter", writeBinaryArrays("binary.bin", [data.x, data.y]), 5);
    if (!numba) continue;
    const seconds = timeFilterPass(data, 5, n > 1e5 ? 5 : 21);
    const label = `one pass at ${formatSize(n)}, over the one-rule loop in numba`;
    printRatioTarget(label, seconds, numba.seconds, { atMost: 1.5 });
  }
}

function measureFilterOverhead() {
  const prepareFit = () => fitPoisson(generateBinaryData(1e6), 1e6);
  const [preparationSeconds, totalSeconds] = timeInterleaved([prepareFit, () => prepareFit().logEvidence], 9);
  const label = "drawing, sorting and ψ(1) at n = 1e6, over drawing and sorting";
  printRatioTarget(label, totalSeconds, preparationSeconds, { atMost: 2 });
}

/** Returns the time that metropolis needs for EFFECTIVE_DRAW_COUNT effective draws under each of `priors`, in total. */
function timeChains(n, priors, steps, measure, f0) {
  const settings = { method: "metropolis", nu: priors, steps, burn_in: 1e4, measures: [measure, "effective_draws"] };
  const secondsPerChain = timeReplication(createSpec(n, settings, f0), 4).seconds / priors.length;
  return readSummary()
    .filter((row) => row.measure === "effective_draws")
    .reduce((total, { mean }) => total + (secondsPerChain * EFFECTIVE_DRAW_COUNT) / mean, 0);
}

function measureSharedWork() {
  const exactSeconds = timeReplication(createSpec(1e4, { nu: SIX_PRIORS, measures: ["l1_radius"] }), 24).seconds;
  const drawLabel = "six priors with 1,000 draws each at n = 1e4, over metropolis for 1,000 effective draws";
  printRatioTarget(drawLabel, exactSeconds, timeChains(1e4, SIX_PRIORS, 2e6, "l1_radius"), { atMost: 0.5 });

  const timeEvidence = (nu) => timeReplication(createSpec(3e4, { nu, measures: ["log_evidence"] }), 16).seconds;
  const evidenceLabel = "the evidence of six priors at n = 3e4, over that of the slowest one";
  printRatioTarget(evidenceLabel, timeEvidence(SIX_PRIORS), Math.max(...SIX_PRIORS.map(timeEvidence)), { atMost: 1.5 });
}

function compareWithMetropolis() {
  for (const [name, f0] of Object.entries(TRUE_FUNCTIONS)) {
    for (const { n, extraCount, atLeast } of [
      { n: 1e3, extraCount: 48, atLeast: 2 },
      { n: 1e4, extraCount: 32, atLeast: 2 },
      { n: 1e5, extraCount: 8, atLeast: 0.5 },
    ]) {
      const { seconds } = timeReplication(createSpec(n, { nu: GEOMETRIC, measures: ["l1_mass"] }, f0), extraCount);
      const label = `1,000 draws and l1_mass under a geometric prior, ${name} f0, ${formatSize(n)}, against the chain`;
      printSpeedupTarget(label, seconds, timeChains(n, [GEOMETRIC], 1e6, "l1_mass", f0), atLeast);
    }
  }
}

/** PLIM_PREVIOUS is the directory of an earlier release, which must be built. */
function compareWithPreviousRelease() {
  if (!process.env.PLIM_PREVIOUS) {
    printSkippedTarget("an earlier release", "PLIM_PREVIOUS is not set");
    return;
  }
  const cli = resolve(process.env.PLIM_PREVIOUS, "dist/cli.js");
  for (const [name, f0] of Object.entries(TRUE_FUNCTIONS)) {
    const spec = createSpec(1e5, { nu: POWER_LAW }, f0);
    const label = `a whole replication, ${name} f0, n = 1e5, against the earlier release`;
    printSpeedupTarget(label, timeReplication(spec, 4).seconds, timeReplication(spec, 2, { cli }).seconds, 3);
  }
}

/** Measures the priors that are not Poisson mixtures, whose evidence is a sum over the number of jumps. */
function measureCountPriors() {
  const priors = [
    { name: "super-exponential", nu: { family: "super-exponential", rate: 0.5 } },
    { name: "a table of 30", nu: { family: "table", weights: new Array(30).fill(1) } },
    { name: "fixed 10", nu: { family: "fixed", m: 10 } },
    { name: "fixed 100", nu: { family: "fixed", m: 100 } },
    { name: "fixed 1000", nu: { family: "fixed", m: 1000 }, countFactor: 0.5 },
  ];
  for (const { n, extraCount, truthName } of [
    { n: 1e4, extraCount: 8, truthName: "step" },
    { n: 1e5, extraCount: 2, truthName: "smooth" },
  ]) {
    const timePrior = (nu, count) => timeReplication(createSpec(n, { nu }, TRUE_FUNCTIONS[truthName]), count).seconds;
    const powerLawSeconds = timePrior(POWER_LAW, 2 * extraCount);
    for (const { name, nu, countFactor = 1 } of priors) {
      const label = `a whole replication under ${name}, ${truthName} f0, ${formatSize(n)}, over a power law`;
      printRatioTarget(label, timePrior(nu, countFactor * extraCount), powerLawSeconds, { atMost: 3 });
    }
  }
}

/** Measures priors from a survival formula: one that is log-convex, one that is not, and one that reaches 0. */
function measureFormulaPriors() {
  const formulas = ["(m + 1)^(-1/4) / log(m + 3)", "1 / (1 + (m / 20)^2)", "max(0, 1 - m / 500)"];
  for (const { n, extraCount, f0 } of [
    { n: 1e3, extraCount: 24, f0: "sine" },
    { n: 1e4, extraCount: 8, f0: "half" },
    { n: 1e5, extraCount: 3, f0: "sine" },
  ]) {
    const timePrior = (nu) => timeReplication(createSpec(n, { nu }, f0), extraCount).cpuSeconds;
    const powerLawSeconds = timePrior(POWER_LAW);
    for (const survival of formulas) {
      const label = `CPU time of a whole replication under ${survival}, f0 = ${f0}, ${formatSize(n)}, over a power law`;
      printRatioTarget(label, timePrior({ family: "formula", survival }), powerLawSeconds, { atMost: 5 });
    }
  }
}

function measureFixedSplits() {
  const timeCurve = (splits, extraCount) =>
    timeReplication(createSpec(1e6, { method: "rate-function", alpha: [0.01, 1, 100], splits }), extraCount).seconds;
  const label = "rate-function at α = 0.01, 1 and 100, n = 1e6, fixed splits over Poisson ones";
  printRatioTarget(label, timeCurve("fixed", 1), timeCurve("poisson", 4), { atMost: 20 });
}

const runGeometricOnce = (n, settings) =>
  runSpec({ ...createSpec(n, { nu: GEOMETRIC, ...settings }), replications: 1 });

function measureBandMemory() {
  const { megabytes } = runGeometricOnce(100, { draws: 300_000, measures: ["band_width"] });
  printMemoryTarget("peak memory with bands from 300,000 draws, n = 100", megabytes, 400);
}

function measureSmallMass() {
  const { seconds, megabytes } = runGeometricOnce(1e5, { measures: ["log_l1_mass"] });
  printTarget("log_l1_mass at ε = 0.1, n = 1e5", "the whole command", seconds, { atMost: 16, unit: " s" });
  printMemoryTarget("its peak memory", megabytes, 1000);
}

export function benchmarkPosterior() {
  printTargetHeader("The posterior");
  compareWithQuadraticRecursion();
  compareWithNumba();
  measureFilterOverhead();
  measureSharedWork();
  compareWithMetropolis();
  compareWithPreviousRelease();
  measureCountPriors();
  measureFormulaPriors();
  measureFixedSplits();
  measureBandMemory();
  measureSmallMass();
}

export function benchmarkPosteriorScaling() {
  printTargetHeader("The posterior up to its limit");
  const createPowerLawSpec = (n) => createSpec(n, { nu: POWER_LAW });
  const runs = [
    timeReplication(createPowerLawSpec(1e4), 24),
    timeReplication(createPowerLawSpec(1e5), 4),
    timeReplication(createPowerLawSpec(1e6), 1),
    runSpec({ ...createPowerLawSpec(1e7), replications: 1 }),
  ];
  for (const [i, atMost] of [15, 15, 13].entries()) {
    const label = `a whole replication, n = 1e${i + 5} over 1e${i + 4}`;
    printRatioTarget(label, runs[i + 1].seconds, runs[i].seconds, { atMost });
  }
  printMemoryTarget("its peak memory at n = 1e6", runs[2].megabytes, 1000);
  printMemoryTarget("its peak memory at n = 1e7", runs[3].megabytes, 4000);
}
