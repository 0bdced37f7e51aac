import { test } from "vitest";
import { expectNear } from "../../testing/statistics.js";
import { fitUniformMixture } from "../library.js";

test("one point has the evidence 1/2 under every prior, including the extreme settings", () => {
  const means = [1e-6, 3e-6, 1e-5, 1e-4, 1e-2, 1e3, 1e15];
  const priors = [
    ...means.flatMap((mean) => [1e-3, 0.1, 1, 30, 1e6].map((size) => ({ family: "negative-binomial", mean, size }))),
    ...[1e-3, 10, 20, 35, 50].map((tail) => ({ family: "power-law", tail })),
    ...[0.05, 0.95, 1].flatMap((shape) =>
      [0.1, 1e9].map((scale) => ({ family: "stretched-exponential", shape, scale })),
    ),
  ];
  for (const nu of priors)
    expectNear(fitUniformMixture({ x: [0.5], y: [1] }, { nu }).logEvidence, -Math.LN2, 1e-9, JSON.stringify(nu));
});
