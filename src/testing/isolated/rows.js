import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect } from "vitest";
import { TaskExecutor } from "../../execution/task-executor.js";
import { createTask, createTaskCell } from "../../execution/task-queue.js";
import { lazy } from "../../util/memo.js";
import { planSpec } from "../planning.js";
import { createSandbox } from "../sandbox.js";

const PRIORS = [
  { family: "power-law", tail: [0.2, 1] },
  { family: "negative-binomial", mean: 4, size: 3 },
  { family: "super-exponential", rate: 0.5 },
  { family: "fixed", m: 80 },
];
const POSTERIOR_SWEEP = { draws: 39, epsilon: [0.1, 0.2], n: [30, 120] };
const TREE_SWEEP = {
  k: [2, "log(n)"],
  r: [1, 2.5],
  n: [100, 150, 900],
  data: { model: "regression", d: 2, h: "smooth", correlation: 0.5 },
};

/** For each method, a sweep whose cells share intermediate results. */
export const SWEEPS = {
  "uniform-mixture": { ...POSTERIOR_SWEEP, nu: PRIORS },
  dyadic: { ...POSTERIOR_SWEEP, nu: PRIORS.slice(0, 1), level: ["direct", "from-jumps"], probability: 0.3 },
  metropolis: { ...POSTERIOR_SWEEP, nu: PRIORS.slice(1, 3), steps: 2000, burn_in: 100 },
  "rate-function": { alpha: [0.1, 3], splits: ["poisson", "urn"], sample_size: ["fixed", "poisson"], n: [1, 300, 310] },
  "nested-tree": TREE_SWEEP,
  "refit-tree": TREE_SWEEP,
  "oblique-tree": { ...TREE_SWEEP, directions: [1, 4] },
};

/** Computes every measure of a method over a sweep. Each row has its value in replication 2, and a task for only that. */
export async function computeSweepRows({ name, measures }, sweep) {
  const study = await planSpec({
    data: { model: "binary", f0: "0.45 + 0.1*x" },
    methods: [{ method: name, measures: Object.keys(measures), ...sweep }],
  });
  const [group] = study.groups;
  const cells = group.cells.map((cell) => createTaskCell(cell, ["fit"]));
  const [batch] = await new TaskExecutor(study.catalog).run(createTask(study, group, cells, [1, 2]));
  // Under a fixed M, one zone has probability 1, so the log odds are infinite.
  const fixedCount = cells.filter(({ settings }) => settings.nu?.family === "fixed").length;
  expect(batch.failures.map(([, { cause }]) => cause)).toEqual(
    new Array(2 * fixedCount).fill(expect.stringContaining("odds are infinite")),
  );
  expect(batch.pictures.every(([, layers]) => layers.length > 0)).toBe(name !== "rate-function");
  return group.cells
    .flatMap((cell) => cell.series.map((series) => ({ cell, series })))
    .map(({ cell, series }, i) => ({
      cell,
      measure: series.measure,
      value: batch.values[2 * i + 1],
      task: createTask(study, group, [{ ...createTaskCell(cell), series: [series] }], [2]),
    }));
}

const getBundledScript = lazy(() => {
  const { outputFiles } = buildSync({
    entryPoints: [fileURLToPath(new URL("./main.js", import.meta.url))],
    bundle: true,
    platform: "node",
    format: "esm",
    external: ["esbuild"],
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
    write: false,
  });
  return outputFiles[0].text;
});

/** Asserts that each row has the same bits when it is computed separately in a new process, whose caches start empty. */
export function expectSameInIsolation(rows) {
  const file = createSandbox({ "isolated.mjs": getBundledScript() }).getPath("isolated.mjs");
  const input = JSON.stringify(rows.map(({ task }) => task));
  const isolatedValues = JSON.parse(execFileSync(process.execPath, [file], { input, encoding: "utf8" }));
  expect(isolatedValues).toHaveLength(rows.length);
  for (const [i, { measure, value }] of rows.entries()) expect(Number(isolatedValues[i]), measure).toBe(value);
}
