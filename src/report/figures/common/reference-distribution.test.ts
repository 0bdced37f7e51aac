import { describe, expect, test } from "vitest";
import { findReferenceDistribution } from "./reference-distribution.js";

const findUniform = (sorted, bounds?) => findReferenceDistribution({ sorted, row: { bounds } }, "uniform");

describe("the uniform reference distribution", () => {
  test.each([
    { name: "ranks from 0", sorted: [0, 3, 9], expected: { first: 0, step: 1, count: 10 } },
    { name: "ranks from 1", sorted: [1, 3, 9], expected: { first: 1, step: 1, count: 9 } },
    { name: "ranks that miss the low end", sorted: [5, 6, 9], expected: { first: 0, step: 1, count: 10 } },
    { name: "ranks with bounds", sorted: [1, 3, 9], bounds: [0, 99], expected: { first: 0, step: 1, count: 100 } },
    { name: "rank / draws", sorted: [0, 0.25, 0.5, 1], expected: { first: 0, step: 0.25, count: 5 } },
    { name: "permutation p-values", sorted: [0.25, 0.5, 1], expected: { first: 0.25, step: 0.25, count: 4 } },
    { name: "mid-ranks", sorted: [0.375, 0.625, 0.875], expected: { first: 0.125, step: 0.25, count: 4 } },
  ])("of $name is discrete", ({ sorted, bounds, expected }) => {
    expect(findUniform(sorted, bounds).lattice).toEqual(expected);
  });

  test("of irregular values in [0, 1] is continuous on that interval", () => {
    expect(findUniform([0.1234, 0.31, 0.77]).getProbability(0.4)).toBe(0.4);
  });

  test("has the measure's bounds as its support", () => {
    expect(findUniform([0.1234, 0.31, 0.77], [-1, 3]).getQuantile(0.75)).toBe(2);
  });

  test("is undefined for fractions outside [0, 1] without bounds", () => {
    expect(findUniform([0.5, 1.7, 2.2])).toBeUndefined();
  });
});

test("no normal distribution is fitted to equal values", () => {
  expect(findReferenceDistribution({ sorted: [2, 2, 2, 2, 2] }, "normal")).toBeUndefined();
});
