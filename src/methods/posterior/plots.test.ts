import { range, sum } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { TaskExecutor } from "../../execution/task-executor.js";
import { createTask, createTaskCell } from "../../execution/task-queue.js";
import { expectClose } from "../../testing/close.js";
import { createHeightPosterior } from "../../testing/known-values/closed-forms.js";
import { computeSpec } from "../../testing/planning.js";
import { CRITICAL_Z, expectNear } from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";
import { createFitLayers } from "../fit-plots.js";

/** Plots replication 1. Returns its sample, and accessors for the plot's layers. */
async function createPlot(view, n, methodEntry, data = { f0: "x^2" }) {
  const { study, sample } = await computeSpec({
    n,
    data: { model: "binary", ...data },
    methods: [{ method: "uniform-mixture", measures: "l1_error", ...methodEntry }],
  });
  const [group] = study.groups;
  const cell = createTaskCell(group.cells[0], [view]);
  const [{ pictures }] = await new TaskExecutor(study.catalog).run(createTask(study, group, [cell], [1]));
  const [[, layers]] = pictures;
  return {
    sample: sample(1),
    getLayer: (label) => layers.find((layer) => layer.label === label),
    listLayers: (kind) => layers.filter((layer) => layer.kind === kind),
  };
}

function createFixedPrior(m) {
  return { family: "fixed", m };
}

describe.each(["uniform-mixture", "dyadic", "metropolis"])("the %s plot of one step", (method) => {
  const DRAW_COUNT = 2000;
  const isChain = method === "metropolis";
  const getPlot = lazy(() =>
    createPlot("fit", 60, {
      method,
      nu: createFixedPrior(0),
      draws: DRAW_COUNT,
      ...(isChain && { steps: 100, burn_in: 0 }),
    }),
  );

  test("has a band between the Beta posterior's quantiles", async () => {
    const { sample, getLayer } = await getPlot();
    const { cdf } = createHeightPosterior(sample);
    const { lower, upper } = getLayer("95% band");
    for (const tail of [cdf(lower[7]), 1 - cdf(upper[7])])
      expectNear(tail, 0.025, CRITICAL_Z * Math.sqrt(0.025 / DRAW_COUNT));
  });

  test("has one point of the band in each of 200 cells", async () => {
    const { x } = (await getPlot()).getLayer("95% band");
    expect(x.map((position) => Math.floor(200 * position))).toEqual(range(200));
  });

  test("has the Beta posterior's mean", async () => {
    const { sample, getLayer } = await getPlot();
    expectNear(
      getLayer("posterior mean").y[7],
      createHeightPosterior(sample).mean,
      isChain ? (CRITICAL_Z * 0.07) / Math.sqrt(DRAW_COUNT) : 1e-4,
    );
  });

  test("has the truth", async () => {
    const grid = range(500).map((i) => (i + 0.5) / 500);
    expectClose((await getPlot()).getLayer("truth"), { x: grid, y: grid.map((x) => x * x) }, 4);
  });

  test("has the data", async () => {
    const { sample, getLayer } = await getPlot();
    expectClose(getLayer("data"), { x: [...sample.x], y: [...sample.y] }, 4);
  });
});

test.each([
  [1, []],
  [9, ["80% band"]],
  [38, ["94% band"]],
  [39, ["95% band"]],
])("with %d draws, the plot's bands are %j", async (draws, expected) => {
  const { listLayers } = await createPlot("fit", 10, { nu: createFixedPrior(0), draws });
  expect(listLayers("band").map(({ label }) => label)).toEqual(expected);
});

test("three different draws with few jumps are plotted as step functions", async () => {
  const draws = (await createPlot("fit", 301, { nu: createFixedPrior(1), draws: 9 })).listLayers("draw");
  expect(new Set(draws.map(({ y }) => y[0])).size).toBe(3);
  for (const { x, y } of draws) {
    expect(x).toEqual([0, x[1], x[1], 1]);
    expect(y).toEqual([y[0], y[0], y[2], y[2]]);
  }
});

test("draws with more than 300 jumps are plotted on the band's grid", async () => {
  const draws = (await createPlot("fit", 301, { nu: createFixedPrior(301), draws: 9 })).listLayers("draw");
  expect(draws).toMatchObject(new Array(3).fill({ x: { length: 200 }, y: { length: 200 } }));
});

describe("a plot of 301 points under discrete covariates", () => {
  const covariates = { family: "discrete", values: [0.2, 0.5] };
  const getPlot = lazy(() => createPlot("fit", 301, { nu: createFixedPrior(0), draws: 3 }, { f0: "x^2", covariates }));

  test("has only the first 300 points", async () => {
    expect((await getPlot()).getLayer("data (first 300)").x).toHaveLength(300);
  });

  test("has the truth at the atoms", async () => {
    expectClose((await getPlot()).getLayer("truth"), { x: [0.2, 0.5], y: [0.04, 0.25] });
  });
});

test("for one point, the histogram of M is the prior's, with edges at powers of 2 up to 1000 n²", async () => {
  const [{ x, y }] = (await createPlot("jumps", 1, { nu: { family: "power-law", tail: 0.2 } })).listLayers("line");
  expect(x).toEqual(range(11).map((k) => 2 ** k));
  expectClose(y, [...range(10).map((k) => 2 ** (-0.2 * k) * (1 - 2 ** -0.2)), 0.25], 4);
});

test.each(["dyadic", "metropolis"])(
  "with no jumps, the %s histogram has all its mass in the first bin",
  async (method) => {
    const [{ x, y }] = (await createPlot("jumps", 4, { method, nu: createFixedPrior(0) })).listLayers("line");
    expect(x.at(-1)).toBe(16_384);
    expect(y[0]).toBe(1);
    expect(sum(y)).toBe(1);
  },
);

const picture = () => [{ kind: "line" }];
const views = { jumps: () => [{ kind: "line", label: "jumps", x: [1], y: [1] }] };

test.each([
  ["both views", 2, { picture, views }],
  ["only the fit", 0, { picture }],
  ["only the jumps", 0, { views }],
])("if two views are requested, a method with %s gives %d layers", (_, expected, method) => {
  expect(createFitLayers(method, {}, ["fit", "jumps"])).toHaveLength(expected);
});
