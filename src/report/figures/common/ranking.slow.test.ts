import { describe, expect, test } from "vitest";
import { stream, Variates } from "../../../numerics/random.js";
import { ALPHA, estimateMean } from "../../../statistics/estimate.js";
import { expectRateAtMost, formatPercent, measureRate } from "../../../testing/calibration.js";
import { compareWithBest } from "./ranking.js";

function createRow(values: Float64Array, isPaired = true) {
  const estimate = estimateMean(values);
  const [lower, upper] = estimate.getInterval(ALPHA);
  const summary = {
    statistic: "mean",
    note: "",
    mean: estimate.value,
    mcse: estimate.se,
    mean_lower: lower,
    mean_upper: upper,
  };
  return { summary, getEstimate: () => (isPaired ? estimate : undefined) };
}

/** Returns each method's errors. They share a component of standard deviation 1, and have one of their own. */
function drawErrors({ normal }: Variates, biases: number[], replicationCount: number, ownSd: number): Float64Array[] {
  const shared = Float64Array.from({ length: replicationCount }, normal);
  return biases.map((bias) => shared.map((value) => value + bias + ownSd * normal()));
}

describe("a method that is as good as any other is found worse in at most 5% of studies", () => {
  test.each([
    { name: "squared errors", biases: [0, 0, 0, 0], replicationCount: 200, ideal: -Infinity },
    { name: "few squared errors", biases: [0, 0, 0, 0], replicationCount: 20, ideal: -Infinity },
    { name: "two squared errors", biases: [0, 0], replicationCount: 200, ideal: -Infinity },
    { name: "opposite biases", biases: [0.1, -0.1, 0.1], replicationCount: 200, ideal: 0 },
  ])("for $name", ({ name, biases, replicationCount, ideal }) => {
    const variates = new Variates(stream("ranking", name));
    const rate = measureRate(() => {
      const errors = drawErrors(variates, biases, replicationCount, 0.5);
      const losses = ideal === 0 ? errors : errors.map((values) => values.map((value) => value * value));
      return (
        compareWithBest(
          losses.map((values) => createRow(values)),
          "mean",
          ideal,
        )[0] === "worse"
      );
    });
    if (process.env.PLIM_TRIALS) console.log(`${name}: ${formatPercent(rate)}%`);
    expectRateAtMost(rate, 0.05, name);
  });
});

describe("a difference far below the spread that the methods share", () => {
  const errors = drawErrors(new Variates(stream("ranking")), [0, 0.02], 200, 0.01);
  const compare = (isPaired: boolean) =>
    compareWithBest(
      errors.map((values) => createRow(values, isPaired)),
      "mean",
      -Infinity,
    );

  test("is significant if the replications are paired", () => {
    expect(compare(true)).toEqual(["best", "worse"]);
  });

  test("is not significant from the two confidence intervals alone", () => {
    expect(compare(false)).toEqual(["best", "tied"]);
  });
});

test("a row without values is not tested", () => {
  const rows = [[Number.NaN], [1, 2, 3]].map((values) => createRow(Float64Array.from(values)));
  expect(compareWithBest(rows, "mean", -Infinity)).toEqual(["untested", "best"]);
});
