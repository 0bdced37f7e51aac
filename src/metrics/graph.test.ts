import { describe, expect, test } from "vitest";
import { planCurves } from "../testing/synthetic.js";
import { createDependencyTest, findConnectedComponents, walkGraph } from "./graph.js";

const createNode = (inputs = [], cells = []) => ({ inputs, sources: cells.map((cell) => ({ cell })) });

test("walkGraph yields a shared input once", () => {
  const shared = createNode();
  expect([...walkGraph([createNode([shared]), createNode([shared])])]).toHaveLength(3);
});

test("a dependency test follows indirect inputs", () => {
  const leaf = createNode();
  expect(createDependencyTest((node) => node === leaf)(createNode([createNode([leaf])]))).toBe(true);
});

test("a dependency test does not follow an edge from an input to its reader", () => {
  const leaf = createNode();
  const reader = createNode([leaf]);
  expect(createDependencyTest((node) => node === reader)(leaf)).toBe(false);
});

test("cells are connected through the nodes that read them", () => {
  const [a, b, c, d] = ["a", "b", "c", "d"].map((id) => ({ id }));
  const roots = [createNode([createNode([], [a]), createNode([], [c])]), createNode([], [d, c]), createNode([], [b])];
  expect(findConnectedComponents([a, b, c, d], roots)).toEqual([[a, c, d], [b]]);
});

describe("the id of an analysis metric", () => {
  const listIds = async (spec) => (await planCurves(spec, { q: 0.6 })).analyses.map(({ id }) => id);

  test("depends neither on the seed nor on the number of replications", async () => {
    expect(await listIds({ seed: 2, replications: 7 })).toEqual(await listIds({}));
  });

  test("is the same whether or not the default options are written", async () => {
    const slopes = [{ measure: "l1_error", statistic: "mean", against: "n", x_scale: "log", y_scale: "log" }];
    expect(await listIds({ slopes })).toEqual(await listIds({}));
  });

  test("distinguishes two slopes that have the same description", async () => {
    const slopes = [{ measure: "l1_error", where: { n: [100, 10_000] } }];
    const [endpoints, whole] = (await planCurves({ slopes }, { q: 0.6 })).analyses;
    expect(endpoints.labels.detail).toBe(whole.labels.detail);
    expect(endpoints.id).not.toBe(whole.id);
  });
});

describe("a plan in a test", () => {
  test("rejects a change to a series", async () => {
    const { metrics } = await planCurves();
    expect(() => Object.assign(metrics[0].subject.series, { replications: 1 })).toThrow(TypeError);
  });

  test("rejects a change to a collection", async () => {
    const { timedCellIds } = await planCurves();
    expect(() => timedCellIds.add("cell")).toThrow(TypeError);
  });
});
