import { growObliqueTree, growTree } from "../../dist/index.js";
import { generateRegressionData } from "./data.js";
import { formatSeconds, printMemoryTarget, printRatioTarget, printTarget, printTargetHeader } from "./markdown.js";
import { readSummary, runPeer, timeReplication, writeBinaryArrays } from "./processes.js";
import { timeInterleaved, timeMedian } from "./timing.js";

const K = 30;

const WORST_CASE_TRANSFORMS = {
  sorted: (column, axis) => (axis === 0 ? column.toSorted() : column),
  "all sorted": (column) => column.toSorted(),
  tied: (column) => column.map((value) => Math.floor(10 * value)),
  skewed: (column) => column.map((value) => Math.exp(40 * value)),
  constant: (column, axis) => (axis === 0 ? column : column.map(() => 1)),
};

function createSpec(n, d, method) {
  return { n, data: { model: "regression", d, h: "smooth" }, methods: [{ method, k: K, measures: ["leaves"] }] };
}

/** `fit` and `peerFit` each have `seconds` and `leaves`. `peerFit` is undefined if the peer is not installed. */
function printPeerTarget(label, fit, peerFit, atLeast) {
  if (!peerFit) return;
  const detail = [fit, peerFit].map(({ seconds, leaves }) => `${formatSeconds(seconds)}, ${leaves} leaves`).join("; ");
  printTarget(label, detail, peerFit.seconds / fit.seconds, { atLeast });
}

function compareWithPeers(data, nestedFit) {
  const d = data.columns.length;
  const file = writeBinaryArrays("regression.bin", [...data.columns, data.y]);
  const { seconds } = timeReplication(createSpec(1e6, d, "refit-tree"), 3);
  const refit = { seconds, leaves: Math.round(readSummary()[0].mean) };
  const lightGbmFit = runPeer("python", "peers.py", "lightgbm", file, d, K, nestedFit.leaves);
  printPeerTarget(`growTree at n = 1e6, d = ${d}, against one LightGBM tree`, nestedFit, lightGbmFit, 2);
  for (const [name, peerFit, atLeast] of [
    ["scikit-learn", runPeer("python", "peers.py", "tree", file, d, K), 10],
    ["rpart", runPeer("Rscript", "peers.R", "tree", file, d, K), 2],
  ]) {
    printPeerTarget(`growTree at n = 1e6, d = ${d}, against ${name}`, nestedFit, peerFit, atLeast);
    printPeerTarget(`refit-tree with its data's generation, d = ${d}, against ${name}`, refit, peerFit, 2);
  }
}

function measureObliqueOverhead(d) {
  const ridge = (x) => 2 * Math.sin((2 * Math.PI * x.reduce((sum, value) => sum + value)) / d);
  const data = generateRegressionData(1e5, d, ridge);
  const [obliqueSeconds, nestedSeconds] = timeInterleaved([() => growObliqueTree(data), () => growTree(data)], 15);
  const label = `growObliqueTree over growTree on a ridge, n = 1e5, d = ${d}`;
  printRatioTarget(label, obliqueSeconds, nestedSeconds, { atMost: 4 });
}

function measureWorstCases({ columns, y }, uniformSeconds) {
  const timings = Object.entries(WORST_CASE_TRANSFORMS).map(([name, transform]) => {
    const data = { columns: columns.map(transform), y };
    return { name, seconds: timeMedian(() => growTree(data, { k: K }), 3) };
  });
  const label = `the slowest worst-case columns over uniform ones, d = ${columns.length}`;
  const detail = timings.map(({ name, seconds }) => `${name} ${formatSeconds(seconds)}`).join(", ");
  printTarget(label, detail, Math.max(...timings.map(({ seconds }) => seconds)) / uniformSeconds, { atMost: 3 });
}

function measureScaling() {
  const datasets = [1e6, 1e7].map((n) => generateRegressionData(n, 5));
  for (const k of [K, "3*ceil(n^0.4)"]) {
    const jobs = datasets.map((data) => () => growTree(data, { k }));
    const [smallSeconds, largeSeconds] = timeInterleaved(jobs, 3);
    const label = `growTree at d = 5, k = ${String(k).replace("*", "·")}, n = 1e7 over 1e6`;
    printRatioTarget(label, largeSeconds, smallSeconds, { atMost: 14 });
  }
  const small = timeReplication(createSpec(1e6, 5, "nested-tree"), 8);
  const large = timeReplication(createSpec(1e7, 5, "nested-tree"), 2);
  printRatioTarget(`a replication at d = 5, k = ${K}, n = 1e7 over 1e6`, large.seconds, small.seconds, { atMost: 14 });
  printMemoryTarget("its peak memory at n = 1e7", large.megabytes, 1000, "the whole process, over three replications");
}

export function benchmarkTree() {
  printTargetHeader("The tree");
  for (const d of [2, 5]) {
    const data = generateRegressionData(1e6, d);
    const seconds = timeMedian(() => growTree(data, { k: K }), 9);
    compareWithPeers(data, { seconds, leaves: growTree(data, { k: K }).leafCount });
    measureObliqueOverhead(d);
    measureWorstCases(data, seconds);
  }
  measureScaling();
}
