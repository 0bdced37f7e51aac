import { meanBy, sumBy } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { extractTextLayer } from "../../report/figures/output/text-layer.js";
import { createSandbox } from "../../testing/sandbox.js";
import { expectNear } from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";

/** Uses the shoelace formula. */
function computeArea({ corners }) {
  return sumBy(corners, ([x, y], i) => (corners.at(i - 1)[0] * y - x * corners.at(i - 1)[1]) / 2);
}

describe.each([2, 3])("the oblique tree's polygons at d = %d", (d) => {
  const getPlot = lazy(async () => {
    const data = { model: "regression", d, h: "x1 + 2*x2 + 4*xd", noise: { family: "normal", sd: 0.01 } };
    const workspace = createSandbox({
      "study.yaml": { replications: 1, n: 4000, data, methods: [{ method: "oblique-tree", k: 8, measures: "leaves" }] },
    });
    await workspace.runCliOrThrow("run", "study.yaml");
    const [{ polygons }] = Object.values(JSON.parse(workspace.read("results/study/fits.json"))).flat();
    return { polygons, svg: workspace.read("results/study/figures/fit-oblique-tree.svg") };
  });

  test("have a total area of 1", async () => {
    expectNear(sumBy((await getPlot()).polygons, computeArea), 1, 1e-4);
  });

  test("have values close to h on the plotted slice", async () => {
    const evaluateH = ([x, y]) => x + 2 * y + 4 * (d === 2 ? y : 0.5);
    const computeError = ({ corners, value }) => Math.abs(value - meanBy(corners, evaluateH));
    expect(sumBy((await getPlot()).polygons, (polygon) => computeArea(polygon) * computeError(polygon))).toBeLessThan(
      0.05,
    );
  });

  test("are drawn in the figure", async () => {
    const { polygons, svg } = await getPlot();
    expect(svg.match(/<path/g).length).toBeGreaterThan(polygons.length);
  });
});

test.each([[["nested-tree", "oblique-tree"]], [["nested-tree", "refit-tree"]]])(
  "panels of %j share a colour scale that spans their estimates",
  async (names) => {
    const data = { model: "regression", d: 2, h: "100 + 40*x1 + 40*x2" };
    const methods = names.map((method) => ({ method, k: 8, measures: "leaves" }));
    const workspace = createSandbox({
      "study.yaml": { replications: 1, n: 1000, data, methods, figures: [{ kind: "fit" }] },
    });
    await workspace.runCliOrThrow("run", "study.yaml");
    const svg = workspace.read("results/study/figures/fit.svg");
    // The axis labels are at most 1, so larger numbers belong to the legend.
    const labels = extractTextLayer(svg).textLines.map(({ text }) => Number(text));
    const legendLabels = labels.filter((value) => value > 1);
    expectNear(Math.min(...legendLabels), 110, 10);
    expectNear(Math.max(...legendLabels), 170, 10);
    expect(new Set(svg.match(/fill="rgb[^"]*"/g)).size).toBeGreaterThan(20);
  },
);
