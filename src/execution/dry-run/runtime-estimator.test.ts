import { describe, expect, test } from "vitest";
import { stream } from "../../numerics/random.js";
import { loadStudy } from "../../plan/load.js";
import { lazy } from "../../util/memo.js";
import { RuntimeEstimator } from "./runtime-estimator.js";

/** A pool that returns each task's time without running it. The first task includes 0.3 s of compilation. */
function createMockPool(getSeconds) {
  const pool = { elapsedSeconds: 0 };
  pool.run = async ({ jobs, replications }) => {
    const seconds = replications.length * getSeconds(jobs[0].cells) + (pool.elapsedSeconds === 0 ? 0.3 : 0);
    pool.elapsedSeconds += seconds;
    return { batches: [], sharedTimings: [], seconds };
  };
  return pool;
}

const sumCosts = (cells, getCost) => cells.reduce((sum, { n }) => sum + getCost(n), 0);
const listSampleSizes = (cells) => [...new Set(cells.map(({ n }) => n))].map((n) => ({ n }));

describe.each([
  ["tiny replications", 1, (cells) => 1e-6 * cells.length],
  ["a cost that ignores n", 2, (cells) => 0.05 * cells.length],
  ["a constant and a linear cost", 2, (cells) => sumCosts(cells, (n) => 0.02 + 1e-5 * n)],
  ["a cost of n^1.5", 2, (cells) => sumCosts(cells, (n) => 1e-8 * n ** 1.5)],
  ["very many cells", 3000, (cells) => sumCosts(cells, (n) => 1e-3 + 1e-8 * n)],
  [
    "very many cells that share a pass",
    3000,
    (cells) => sumCosts(listSampleSizes(cells), (n) => 1e-6 * n) + 1e-5 * cells.length,
  ],
])("the estimate for %s", (_, points, getSeconds) => {
  const getEstimate = lazy(async () => {
    const spec = {
      replications: 10,
      n: [1e4, 1e5, 3e6],
      data: { model: "binary", f0: 0.5 },
      methods: [{ method: "rate-function", alpha: { from: 1, to: 2, points }, measures: "psi" }],
    };
    const study = await loadStudy({ file: "study.yaml", text: JSON.stringify(spec) });
    const pool = createMockPool(getSeconds);
    const seconds = await new RuntimeEstimator(
      study,
      study.groups,
      pool,
      5,
      new AbortController().signal,
    ).estimateSeconds();
    return { seconds, expectedSeconds: getSeconds(study.groups[0].cells), elapsedSeconds: pool.elapsedSeconds };
  });

  test("is within a factor of two", async () => {
    const { seconds, expectedSeconds } = await getEstimate();
    expect(Math.abs(Math.log2(seconds / expectedSeconds))).toBeLessThan(1);
  });

  test("is computed within its time budget", async () => {
    expect((await getEstimate()).elapsedSeconds).toBeLessThan(7);
  });
});

test("noise in a cost that is mostly constant is not extrapolated", async () => {
  const spec = { replications: 10, n: 1e6, data: { model: "binary", f0: 0.5 }, methods: "nested-tree" };
  const study = await loadStudy({ file: "study.yaml", text: JSON.stringify(spec) });
  const getCost = (n) => 0.2 + 5e-7 * n;
  const random = stream("noisy pilot");
  for (let trial = 0; trial < 100; trial++) {
    const pool = createMockPool((cells) => sumCosts(cells, getCost) * (0.75 + 0.5 * random()));
    const seconds = await new RuntimeEstimator(
      study,
      study.groups,
      pool,
      1,
      new AbortController().signal,
    ).estimateSeconds();
    expect(Math.abs(Math.log2(seconds / getCost(1e6)))).toBeLessThan(1);
  }
});
