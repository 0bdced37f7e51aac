import { range } from "es-toolkit";
import { test } from "vitest";
import { stream } from "../numerics/random.js";
import { expectNear } from "../testing/statistics.js";
import { findMonotoneRoot } from "./monotone.js";

/** Steffen (1990), equations (8), (11) and (24) to (27). */
function computeSteffenSlopes(xs, ys) {
  const h = xs.slice(1).map((x, i) => x - xs[i]);
  const s = h.map((width, i) => (ys[i + 1] - ys[i]) / width);
  const computeEndSlope = (near, far) => {
    const weight = h[near] / (h[near] + h[far]);
    const p = s[near] * (1 + weight) - s[far] * weight;
    if (p * s[near] <= 0) return 0;
    return Math.abs(p) > 2 * Math.abs(s[near]) ? 2 * s[near] : p;
  };
  const interior = range(1, h.length).map((i) => {
    const p = (s[i - 1] * h[i] + s[i] * h[i - 1]) / (h[i - 1] + h[i]);
    return (Math.sign(s[i - 1]) + Math.sign(s[i])) * Math.min(Math.abs(s[i - 1]), Math.abs(s[i]), Math.abs(p) / 2);
  });
  return [computeEndSlope(0, 1), ...interior, computeEndSlope(h.length - 1, h.length - 2)];
}

test("the result is a root of Hermite's cubic with Steffen's slopes", () => {
  const random = stream("monotone");
  for (let trial = 0; trial < 100; trial++) {
    const xs = range(3 + (trial % 3)).map((i) => i + 0.9 * random());
    const ys = xs.map(() => random() - 0.5);
    const slopes = computeSteffenSlopes(xs, ys);
    for (const i of range(xs.length - 1).filter((k) => ys[k] * ys[k + 1] < 0)) {
      const width = xs[i + 1] - xs[i];
      const t = (findMonotoneRoot(xs, ys, i) - xs[i]) / width;
      const valueTerms = ys[i] * (1 + 2 * t) * (1 - t) ** 2 + ys[i + 1] * t * t * (3 - 2 * t);
      expectNear(valueTerms + width * t * (1 - t) * (slopes[i] * (1 - t) - slopes[i + 1] * t), 0, 1e-12);
      expectNear(t, 0.5, 0.5);
    }
  }
});

test("two points give the root of their line", () => {
  expectNear(findMonotoneRoot([1, 3], [-1, 3], 0), 1.5, 1e-14);
});

test("points on a parabola give its root", () => {
  const xs = [1, 1.5, 3, 4];
  expectNear(
    findMonotoneRoot(
      xs,
      xs.map((x) => x * x - 5),
      1,
    ),
    Math.sqrt(5),
    1e-14,
  );
});
