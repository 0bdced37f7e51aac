import { spawnSync } from "node:child_process";
import {
  formatRate,
  printMemoryTarget,
  printRatioTarget,
  printSpeedupTarget,
  printTarget,
  printTargetHeader,
} from "./markdown.js";
import { CLI, runPeer, runPlim, runSpec, writeWorkFile } from "./processes.js";
import { timeInterleaved, timeMedian } from "./timing.js";

const TRIVIAL_PLUGIN = `import { defineMethod, z } from "plim";
export default defineMethod({
  name: "mean",
  settings: z.object({ shift: z.number() }),
  start: ({ sample }) => ({ shift }, n) => {
    const { x } = sample(n);
    let sum = 0;
    for (let i = 0; i < n; i++) sum += x[i];
    return sum / n + shift;
  },
  measures: { value_of_mean: { value: (mean) => mean } },
});`;

function createTrivialSpec(replications, shift) {
  writeWorkFile("mean.js", TRIVIAL_PLUGIN);
  return {
    plugins: ["mean.js"],
    replications,
    n: 100,
    data: { model: "binary", f0: 0.5 },
    methods: [{ method: "mean", shift }],
  };
}

function measureThroughput() {
  const spec = createTrivialSpec(20_000, { from: 1, to: 10, by: 1 });
  const seconds = timeMedian(() => runSpec(spec), 3);
  const cachedSeconds = timeMedian(() => runPlim("run", "study.yaml", "--no-report"));
  const simDesign = runPeer("Rscript", "peers.R", "simdesign", 20_000);
  if (simDesign) {
    const label = "10 cells × 20,000 replications of a trivial plugin, start to finish, against SimDesign";
    const rates = `${formatRate(2e5, seconds)}; ${formatRate(2e5, simDesign.seconds)}`;
    printTarget(label, rates, simDesign.seconds / seconds, { atLeast: 10 });
  }
  const label = "the same study again, all stored, with --no-report";
  printTarget(label, "200,000 values", cachedSeconds, { atMost: 1, unit: " s" });
}

function measureReplicationScaling() {
  const small = runSpec(createTrivialSpec(1e5, 0));
  const large = runSpec(createTrivialSpec(1e6, 0));
  printRatioTarget("1e6 replications over 1e5", large.seconds, small.seconds, { atMost: 11 });
  printMemoryTarget("peak memory at 1e6 replications", large.megabytes, 500);
}

function measureStartup() {
  const jobs = [() => spawnSync(process.execPath, ["-e", "0"]), () => spawnSync(process.execPath, [CLI, "--help"])];
  const [nodeSeconds, helpSeconds] = timeInterleaved(jobs, 41);
  printRatioTarget("plim --help over node -e 0", helpSeconds, nodeSeconds, { atMost: 2 });
}

function measureParallelSpeedup() {
  const spec = {
    n: 1e4,
    data: { model: "binary", f0: "sine" },
    methods: [{ method: "uniform-mixture", nu: { family: "power-law", tail: 0.5 } }],
  };
  for (const replications of [130, 400]) {
    const [oneWorker, twoWorkers] = [1, 2].map((workers) => runSpec({ ...spec, replications }, { workers }));
    const label = `two workers against one, ${replications} posterior replications at n = 1e4`;
    printSpeedupTarget(label, twoWorkers.seconds, oneWorker.seconds, 1.8);
  }
}

export function benchmarkHarness() {
  printTargetHeader("The harness");
  measureThroughput();
  measureReplicationScaling();
  measureStartup();
  measureParallelSpeedup();
}
