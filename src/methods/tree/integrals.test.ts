import { describe, expect, test } from "vitest";
import { createCovariateDistribution } from "../../data/covariates.js";
import { stream } from "../../numerics/random.js";
import { expectNear } from "../../testing/statistics.js";
import type { TreeEstimate } from "../../tree/estimate.js";
import { BoxIntegrator } from "./integrals.js";

describe("the quadrature points of eight intervals under a normal covariate", () => {
  const edges = [-Infinity, -3, -2, -1, 0, 1, 2, 3, Infinity];
  const leaves = edges.slice(1).map((_, i) => i);
  const estimate: Partial<TreeEstimate> = {
    leaves,
    getLimits: (leaf) => Float64Array.of(edges[leaf], edges[leaf + 1]),
  };
  const truth = { d: 1, mean: ([x]) => x * x, covariates: createCovariateDistribution({ family: "normal" }) };
  const createPoints = () => new BoxIntegrator(estimate, truth).createQuadraturePoints(stream("points"));

  test("are more numerous in the two unbounded intervals", () => {
    const { boxIndices, weights } = createPoints();
    const counts = leaves.map((leaf) => boxIndices.filter((boxIndex, i) => boxIndex === leaf && weights[i] > 0).length);
    expect(counts).toEqual([8192, 2048, 2048, 2048, 2048, 2048, 2048, 8192]);
  });

  test("integrate x² to 1", () => {
    const { weights, trueValues } = createPoints();
    const integral = trueValues.reduce((total, value, i) => total + weights[i] * value, 0);
    expectNear(integral, 1, 1e-5);
  });
});
