import { describe, expect, test } from "vitest";
import { stream } from "../numerics/random.js";
import { expectNear } from "../testing/statistics.js";
import { fitDyadic, fitUniformMixture } from "./library.js";

const OPTIONS = { nu: { family: "geometric", mean: 3 } };
const EMPTY_DATA = { x: [], y: [] };

describe.each([
  ["fitUniformMixture", fitUniformMixture],
  ["fitDyadic", fitDyadic],
])("%s", (_, fitPosterior) => {
  const tinyX = Array.from({ length: 60 }, (_, i) => i * 1e-100);

  test.each([
    ["x[1] is 1.5", { x: [0.1, 1.5], y: [0, 1] }],
    ["x[0] is NaN", { x: [Number.NaN], y: [0] }],
    ["y[2] is 2", { x: [0, 1, 0.5], y: [0, 1, 2] }],
    ["the same length, but have 2 and 1 values", { x: [0, 1], y: [0] }],
    ["too close to resolve", { x: tinyX, y: tinyX.map(() => 1) }],
  ])("rejects invalid data with the message %j", (message, data) => {
    expect(() => fitPosterior(data, OPTIONS)).toThrow(message);
  });

  test("names an invalid option", () => {
    expect(() => fitPosterior(EMPTY_DATA, { nu: { family: "geometric", mean: -1 } })).toThrow("options.nu.mean");
  });

  test("gives empty data the evidence 1", () => {
    expectNear(fitPosterior(EMPTY_DATA, OPTIONS).logEvidence, 0, 1e-15);
  });

  test("gives the prior mean for empty data", () => {
    expect(fitPosterior(EMPTY_DATA, OPTIONS).mean([0.9, 0])).toEqual([0.5, 0.5]);
  });

  test("gives the prior of M for empty data", () => {
    expectNear(fitPosterior(EMPTY_DATA, OPTIONS).jumpProbability(1), 3 / 16, 1e-15);
  });

  test("samples from the prior for empty data", () => {
    expect(fitPosterior(EMPTY_DATA, OPTIONS).draw(() => 0.4)).toMatchObject({
      jumps: { length: 1 },
      heights: { length: 2 },
    });
  });
});

test.each([
  ["f0 as a function", [0.5, 0.1, stream(1)]],
  ["not a number in [0, 1]", [(x) => 2 * x, 0.1, stream(1)]],
  ["epsilon is 0", [(x) => x, 0, stream(1)]],
  ["uniform numbers", [(x) => x, 0.1]],
])("logMass rejects an invalid argument with the message %j", (message, logMassArguments) => {
  const posterior = fitDyadic({ x: [0.5], y: [1] }, OPTIONS);
  expect(() => posterior.logMass(...logMassArguments)).toThrow(message);
});

test("a gap of the smallest double gives the evidence of a tie", () => {
  const options = { nu: { family: "power-law", tail: 2 } };
  const computeLogEvidence = (gap) => fitUniformMixture({ x: [0, gap, 0.5], y: [1, 0, 1] }, options).logEvidence;
  expectNear(computeLogEvidence(Number.MIN_VALUE), computeLogEvidence(0), 1e-9);
});
