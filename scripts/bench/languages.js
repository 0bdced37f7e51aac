import { spawnSync } from "node:child_process";
import { join } from "node:path";
import {
  formatRate,
  formatSeconds,
  printMemoryTarget,
  printRatioTarget,
  printSpeedupTarget,
  printTarget,
  printTargetHeader,
} from "./markdown.js";
import { runPeer, runSpec, WORK_DIRECTORY, writeWorkFile } from "./processes.js";
import { timeCall, timeMedian } from "./timing.js";

/** These match the functions that peers.R passes to SimDesign. */
const TRIVIAL_SCRIPT = `generate <- function(n, shift) runif(n)
analyse <- function(data) c(mean = mean(data) + 1)
`;

/** Each fit takes about a millisecond. `createLoop` returns code that repeats it without plim. */
export const FITS = {
  R: {
    file: "fit.R",
    program: "Rscript",
    source: `generate <- function(n) data.frame(x = rnorm(n), z = rnorm(n), y = rnorm(n))
analyse <- function(data) {
  row <- coef(summary(lm(y ~ x + z, data)))["x", ]
  c(estimate = row[[1]], se = row[[2]])
}
`,
    createLoop: (count) => `results <- vector("list", ${count})
for (j in seq_len(${count})) results[[j]] <- analyse(generate(500))`,
  },
  Python: {
    file: "fit.py",
    program: "python",
    source: `import numpy as np
def generate(n, rng):
    return {"y": rng.normal(size=n)}
def analyse(data, rng):
    medians = np.median(rng.choice(data["y"], (150, len(data["y"]))), axis=1)
    return {"estimate": np.median(data["y"]), "se": medians.std()}
`,
    createLoop: (count) => `rng = np.random.default_rng(1)
results = [analyse(generate(500, rng), rng) for _ in range(${count})]`,
  },
};
const FIT_REPLICATIONS = 16_000;

export function resolveProgram(name) {
  if (process.env.PLIM_PEERS) return join(process.env.PLIM_PEERS, "bin", name);
  return name === "python" ? "python3" : name;
}

function createTrivialSpec(replications, shift) {
  writeWorkFile("trivial.R", TRIVIAL_SCRIPT);
  return {
    replications,
    n: 100,
    data: { generate: "trivial.R#generate", shift },
    methods: [{ estimate: "trivial.R#analyse", measures: "mean" }],
  };
}

function compareWithSimDesign() {
  const simDesign = runPeer("Rscript", "peers.R", "simdesign", 20_000);
  if (!simDesign) return;
  const tenValues = { from: 1, to: 10, by: 1 };
  const rateFunctionSpec = {
    replications: 20_000,
    n: 20,
    data: { model: "binary", f0: 0.5 },
    methods: [{ method: "rate-function", alpha: tenValues, measures: "psi" }],
  };
  for (const [name, spec, atLeast] of [
    ["the same trivial R functions", createTrivialSpec(20_000, tenValues), 2.5],
    ["rate-function at n = 20", rateFunctionSpec, 5],
  ]) {
    const seconds = timeMedian(() => runSpec(spec), 3);
    const label = `${name}, 10 cells × 20,000 replications, against SimDesign`;
    const rates = `${formatRate(2e5, seconds)}; ${formatRate(2e5, simDesign.seconds)}`;
    printTarget(label, rates, simDesign.seconds / seconds, { atLeast });
  }
}

function compareWithPlainLoop(language, { file, program, source, createLoop }) {
  writeWorkFile(file, source);
  const script = writeWorkFile(`loop-${file}`, source + createLoop(FIT_REPLICATIONS));
  const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
  const loopSeconds = timeCall(() => {
    const { status } = spawnSync(resolveProgram(program), [script], { cwd: WORK_DIRECTORY, env });
    if (status !== 0) throw new Error(`${script} exited with status ${status}`);
  });
  const spec = {
    replications: FIT_REPLICATIONS,
    n: 500,
    data: { generate: `${file}#generate` },
    methods: [{ estimate: `${file}#analyse`, measures: "estimate" }],
  };
  const [oneWorkerSeconds, twoWorkerSeconds] = [1, 2].map((workers) => timeCall(() => runSpec(spec, { workers })));
  const label = `${FIT_REPLICATIONS} fits of ${formatSeconds(loopSeconds / FIT_REPLICATIONS)} in ${language}`;
  printRatioTarget(`${label}, over a bare loop`, oneWorkerSeconds, loopSeconds, { atMost: 1.15 });
  printSpeedupTarget("the same, two workers against one", twoWorkerSeconds, oneWorkerSeconds, 1.7);
}

export function benchmarkLanguages() {
  printTargetHeader("R and Python");
  process.env.PLIM_RSCRIPT = resolveProgram("Rscript");
  process.env.PLIM_PYTHON = resolveProgram("python");
  compareWithSimDesign();
  for (const [language, fit] of Object.entries(FITS)) compareWithPlainLoop(language, fit);
  const { seconds, megabytes } = runSpec(createTrivialSpec(1e6, 0));
  const detail = `plim's process, in ${formatSeconds(seconds)}`;
  printMemoryTarget("peak memory at 1e6 replications through R", megabytes, 500, detail);
}
