import { describe, expect, test } from "vitest";
import { stream } from "../numerics/random.js";
import { computeSpec, planSpec } from "../testing/planning.js";
import { createSandbox } from "../testing/sandbox.js";
import { expectMean } from "../testing/statistics.js";
import { lazy } from "../util/memo.js";
import { uniformCovariates } from "./covariates.js";
import { prior } from "./prior.js";
import { getProfile } from "./profile.js";

describe("a true function drawn from the prior", () => {
  const getDraws = lazy(() => {
    const random = stream("prior");
    const settings = { prior: { family: "geometric", mean: 3 }, heights: { a: 3, b: 1 } };
    return Array.from({ length: 4000 }, () => prior.make(settings, random));
  });

  test.each([
    ["the mean number of jumps", ({ jumps }) => jumps.length, 3],
    ["the probability of no jumps", ({ jumps }) => +(jumps.length === 0), 1 / 4],
    ["the mean height", (f0) => f0([0.3]), 3 / 4],
  ])("has %s of its prior", (_, computeStatistic, expected) => {
    expectMean(getDraws().map(computeStatistic), expected);
  });

  test("gives a Bayes risk of 16/81 for one uniform height and one label", async () => {
    // After a success the posterior density is 2w and its mean is 2/3, and ∫ |w − 2/3| 2w dw = 16/81.
    const nu = { family: "fixed", m: 0 };
    const { values } = await computeSpec({
      replications: 500,
      n: 1,
      data: { model: "binary", f0: { prior: nu } },
      methods: [{ method: "uniform-mixture", nu, measures: ["l1_error"] }],
    });
    expectMean(values("l1_error"), 16 / 81);
  });

  test("has each of its 5,001 steps in its profile", () => {
    const f0 = prior.make({ prior: { family: "fixed", m: 5000 } }, stream("narrow"));
    const { y } = getProfile({ mean: f0, jumps: f0.jumps, covariates: uniformCovariates });
    expect(new Set(y).size).toBe(5001);
  });

  test("is rejected, with its location, if it may have too many jumps", async () => {
    const f0 = { prior: { family: "power-law", tail: 1 } };
    await expect(planSpec({ n: 9, data: { model: "binary", f0 }, methods: "nested-tree" })).rejects.toThrow(
      /^study.yaml:\d+:\d+: .*too large to build/,
    );
  });
});

describe("a plugin's drawn true function", () => {
  const REPLICATIONS = 60;
  const PLUGIN = `import { defineFunction, defineMethod, z } from "plim";
export const constant = defineFunction({
  name: "constant",
  settings: z.object({}),
  drawn: true,
  make(_, random) {
    const height = random() + Math.random();
    return () => (height > 1.6 ? Number.NaN : height);
  },
});
export const probe = defineMethod({
  name: "probe",
  settings: z.object({}),
  start: ({ truth, sample }) => (_, n) => ({ truth, ...sample(n) }),
  measures: {
    height: { value: ({ truth }) => truth.mean([0]) },
    residual: { value: ({ truth, y }) => y[0] - truth.mean([0]) },
  },
});`;
  const getResults = lazy(async () => {
    const spec = {
      plugins: "plugin.js",
      replications: REPLICATIONS,
      n: [20, 40],
      data: { model: "regression", h: "constant", noise_scale: 0 },
      methods: ["probe", { method: "nested-tree", measures: "l1_error" }],
    };
    const workspace = createSandbox({ "study.yaml": spec, "plugin.js": PLUGIN });
    await workspace.runCli("run", "study.yaml", "--no-report");
    return {
      summary: workspace.readCsv("results/study/summary.csv"),
      replications: workspace.readCsv("results/study/replications.csv"),
      failures: workspace.read("results/study/failures.csv"),
    };
  });
  const listHeights = async (n) =>
    (await getResults()).replications
      .filter((row) => row.measure === "height" && row.n === n && row.value)
      .map(({ value }) => value);

  test("is the same at each n", async () => {
    expect(await listHeights(20)).toEqual(await listHeights(40));
  });

  test("differs between replications", async () => {
    expect(new Set(await listHeights(20)).size).toBe((await getResults()).summary[0].used);
  });

  test("is the same function in the data and in each method's score", async () => {
    const errorRows = (await getResults()).summary.filter(({ measure }) => measure !== "height");
    expect(errorRows).toHaveLength(4);
    for (const { mean } of errorRows) expect(mean).toBeCloseTo(0, 12);
  });

  test("fails only the replications in which it is invalid", async () => {
    const { summary, failures } = await getResults();
    for (const { failed } of summary) expect(failed).toBe(REPLICATIONS - (await listHeights(20)).length);
    expect(failures).toContain("must be finite, but is NaN");
  });
});
