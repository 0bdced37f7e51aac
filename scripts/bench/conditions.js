import { resolve } from "node:path";
import { printRatioTarget, printSkippedTarget, printTarget, printTargetHeader } from "./markdown.js";
import { runSpec, writeWorkFile } from "./processes.js";

const MEANS = Array.from({ length: 100 }, (_, index) => index / 10);
const WIDTHS = Array.from({ length: 50 }, (_, index) => (index + 1) / 10);

/** The functions are trivial, so that the time is plim's own. */
const SCRIPT = `export function generate({ mu, width, random }) {
  return { y: Float64Array.from({ length: 10 }, () => mu + width * (random() - 0.5)) };
}
export function fit({ data, weight }) {
  let sum = 0;
  for (const y of data.y) sum += y;
  return { estimate: (weight * sum) / data.y.length, se: 0.1 };
}`;

const COMMON_KEYS = {
  replications: 100,
  truth: "mu",
  measures: ["bias", "rmse", "coverage"],
  methods: [5, 6, 7, 8, 9, 10].map((tenths) => ({ name: `m${tenths}`, estimate: "mean.ts#fit", weight: tenths / 10 })),
};

function runScenarios() {
  const rows = MEANS.flatMap((mu) => WIDTHS.map((width) => `${mu},${width}\n`));
  writeWorkFile("scenarios.csv", `mu,width\n${rows.join("")}`);
  return runSpec({ ...COMMON_KEYS, scenarios: "scenarios.csv", data: { generate: "mean.ts#generate" } });
}

/** PLIM_PREVIOUS is the built directory of 0.2.0, which has no scenarios and requires n. */
function runPreviousGrid() {
  const data = { generate: "mean.ts#generate", mu: MEANS, width: WIDTHS };
  return runSpec({ ...COMMON_KEYS, n: 10, data }, { cli: resolve(process.env.PLIM_PREVIOUS, "dist/cli.js") });
}

export function benchmarkConditions() {
  const label = "5,000 scenarios × 6 methods × 100 replications, over the same grid in 0.2.0";
  printTargetHeader("Conditions");
  if (!process.env.PLIM_PREVIOUS) {
    printSkippedTarget(label, "PLIM_PREVIOUS is not set");
    return;
  }
  writeWorkFile("mean.ts", SCRIPT);
  const [scenarios, grid] = [runScenarios(), runPreviousGrid()];
  printRatioTarget(label, scenarios.seconds, grid.seconds, { atMost: 1 });
  const memory = [scenarios, grid].map(({ megabytes }) => `${Math.round(megabytes)} MB`).join("; ");
  printTarget("the same ratio of peak memory", memory, scenarios.megabytes / grid.megabytes, { atMost: 1 });
}
