import { once, range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { stream } from "../../numerics/random.js";
import { normalCdf, normalQuantile } from "../../numerics/special.js";
import { expectClose } from "../../testing/close.js";
import { evaluateProbe } from "../../testing/evaluation.js";
import { CRITICAL_Z, expectNear, summarizeValues } from "../../testing/statistics.js";
import { createSyntheticContext, planCurves } from "../../testing/synthetic.js";

const random = stream("crossings");

test("the n for 80% power is found on a coarse grid, with an error and an interval that match its spread", async () => {
  const study = await planCurves(
    { replications: 1000, n: [10, 20, 40, 80], crossings: [{ measure: "l1_error", over: "n", reaches: 0.8 }] },
    { q: 0.6, proportion: true },
  );
  const truth = ((1.96 + normalQuantile(0.8)) / 0.5) ** 2;
  const crossings = Array.from({ length: 400 }, () => {
    const context = createSyntheticContext(
      study,
      ({ columns }) => +(random() < normalCdf(0.5 * Math.sqrt(columns.n) - 1.96)),
    );
    return study.analyses.at(-1).evaluate(context)[0].estimate;
  });
  const { mean, sd } = summarizeValues(crossings.map(({ value }) => value));
  expectNear(mean / truth, 1, 0.02);
  // The error takes the curve's steepness from the chord.
  expectNear(summarizeValues(crossings.map(({ se }) => se)).mean / sd, 1, 0.1 + CRITICAL_Z / Math.sqrt(800));
  const covering = crossings
    .map((one) => one.getInterval(0.05))
    .filter(([lower, upper]) => lower < truth && truth < upper);
  expect(covering.length / 400).toBeGreaterThan(0.95 - CRITICAL_Z * Math.sqrt(0.05 / 400));
});

describe("the crossing of a power of n", () => {
  const evaluateCrossing = (reaches) =>
    evaluateProbe(({ random, n }) => (1 + (random(n)() - 0.5) / 10) / Math.sqrt(n), {
      n: [10, 100, 1000],
      crossings: [{ measure: "score", over: "n", reaches }],
    });
  const evaluateInteriorCrossing = once(() => evaluateCrossing(0.05));

  test("is interpolated between the swept values", async () => {
    const [crossing] = (await evaluateInteriorCrossing()).lines("crossing");
    expectNear(crossing.estimate, 400, CRITICAL_Z * crossing.se);
    expect(crossing.upper - crossing.lower).toBeLessThan(40);
  });

  test("is NaN if the level is not reached", async () => {
    const [crossing] = (await evaluateCrossing(9)).lines("crossing");
    expect(crossing).toMatchObject({ estimate: Number.NaN, note: "the mean does not reach 9 within the sweep" });
  });

  test("has a lower limit of 0 if its interval extends below the sweep", async () => {
    const [{ mean }] = (await evaluateInteriorCrossing()).summary;
    const [crossing] = (await evaluateCrossing(mean * 0.9999)).lines("crossing");
    expect(crossing.lower).toBe(0);
    expect(crossing.upper).toBeGreaterThan(10);
  });
});

/** Has mean 0 and a standard error of 1 over 30 replications. */
const getNoise = (j) => (j % 2 ? 1 : -1) * Math.sqrt(29);

test("slopes cross 0 on the line between them, with the error of the delta method", async () => {
  // The slopes are −1 + 0.02 e and 3 + 0.05 e, for one error e.
  const slopes = { 2: (j) => -1 + 0.02 * getNoise(j), 5: (j) => 3 + 0.05 * getNoise(j), 1: () => -4 };
  const { lines } = await evaluateProbe(
    ({ mode, n, j }) => slopes[mode](j) * Math.log(n) + getNoise(j),
    { n: [10, 100], crossings: [{ measure: "score", over: "mode" }] },
    { mode: [5, 1, 2] },
    { signed: true },
  );
  const computeRoot = (e) => 2 + (3 * (1 - 0.02 * e)) / (4 + 0.03 * e);
  expectClose(
    lines("crossing"),
    [{ estimate: 2.75, se: (computeRoot(-1e-3) - computeRoot(1e-3)) / 2e-3, note: "" }],
    8,
  );
  expect(lines("crossing")[0].columns).not.toHaveProperty("mode");
});

/** The crossings of a level by some means, each of which has a standard error of `se`. */
async function findCrossingLines(means, crossing, { se = 0.01, info = { signed: true } } = {}) {
  const getValue = ({ mode, j }) => means[mode] + (se[mode] ?? se) * getNoise(j);
  const spec = { crossings: [{ measure: "score", over: "mode", ...crossing }] };
  const mode = Object.keys(means).map((name) => (name === "other" ? name : Number(name)));
  const { lines, summary } = await evaluateProbe(getValue, spec, { mode }, info);
  return { found: lines("crossing"), margin: summary[0].mean_upper - summary[0].mean };
}

test.each([2, -2])("a line of slope %d crosses a level where its band does", async (slope) => {
  const means = Object.fromEntries([1, 2, 4, 5, 7, 8].map((x) => [x, 200 + slope * x]));
  for (const se of [0.01, 1.3]) {
    const { found: crossings, margin } = await findCrossingLines(
      { ...means, other: 0 },
      { reaches: 200 + slope * 4.25 },
      { se },
    );
    const interval = { lower: 4.25 - margin / 2, upper: 4.25 + margin / 2 };
    expectClose(crossings, [{ estimate: 4.25, se: se / 2, ...interval }]);
  }
  const { found: crossings } = await findCrossingLines(means, { reaches: 200 + slope * 4.25 }, { se: 5 });
  expect(crossings).toMatchObject([{ lower: -Infinity, upper: Infinity }]);
});

test("a crossing's standard error weights each end of its step by proximity", async () => {
  const { found: crossings, margin } = await findCrossingLines(
    { 1: 2, 3: 6 },
    { reaches: 3 },
    { se: { 1: 0.01, 3: 0.05 } },
  );
  expectClose(crossings, [{ estimate: 1.5, se: (0.75 * 0.01 + 0.25 * 0.05) / 2 }]);
  expectClose(crossings[0].lower, 1 + (2 * (1 - margin)) / (4 + 4 * margin));
});

test("a point with no interval leaves a crossing none only if it is at the band's end", async () => {
  const means = { 1: 1, 2: 2, 3: 3, 4: 4 };
  const lowerWithout = async (flat) => {
    const se = { 1: 0.01, 2: 0.01, 3: 0.01, 4: 0.01, [flat]: 0 };
    return (await findCrossingLines(means, { reaches: 2.5 }, { se })).found[0].lower;
  };
  for (const flat of [1, 4]) expectNear(await lowerWithout(flat), 2.475, 0.005);
  for (const flat of [2, 3]) expect(await lowerWithout(flat)).toBeNaN();
});

test.each([
  ["logs for a positive measure", {}, {}, [1, 16], 4, 2.5],
  ["logs of both, if asked", {}, { x_scale: "log" }, [1, 16], 4, 2],
  ["no logs for a signed one", { signed: true }, {}, [1, 16], 4, 1.6],
  ["no logs for a bounded one", { bounds: [0, 20] }, {}, [1, 16], 4, 1.6],
  ["no logs if a mean is 0", {}, {}, [0, 16], 4, 1.75],
])("a level is interpolated with %s", async (_, info, crossing, [low, high], reaches, expected) => {
  const { found: crossings } = await findCrossingLines({ 1: low, 4: high }, { reaches, ...crossing }, { se: 0, info });
  expectClose(crossings, [{ estimate: expected }]);
});

test("on log scales, a power's crossing has the error that scaling it would give", async () => {
  const { found: crossings } = await findCrossingLines(
    { 1: 1, 4: 16 },
    { reaches: 4, x_scale: "log" },
    { se: { 1: 0.01, 4: 0.16 }, info: {} },
  );
  expectClose(crossings, [{ estimate: 2, se: 0.01 }]);
});

test.each([
  [[0, 1, 2], [0]],
  [[-1, 0, 1], [1]],
  [[1, 0, 1], [1]],
  [[2, 1, 0], [2]],
  [[0, 0, 1], [Number.NaN]],
  [
    [-1, 1, -1, 1],
    [expect.any(Number), 1.5, expect.any(Number)],
  ],
])("the means %j reach 0 at %j", async (means, places) => {
  const { found: crossings } = await findCrossingLines({ ...means }, { reaches: 0 }, { se: 0 });
  expectClose(
    crossings.map(({ estimate }) => estimate),
    places,
    6,
  );
  const suffixes = places.length > 1 ? range(1, 4).map((i) => ` (${i} of 3)`) : [""];
  expect(crossings.map(({ detail }) => detail)).toEqual(
    suffixes.map((end) => `the mode at which the mean reaches 0${end}`),
  );
});

test("with no Monte Carlo error, the interval reaches as far as the chord's root on either side", async () => {
  const { found: crossings } = await findCrossingLines({ 1: 1, 2: 4, 3: 9, 4: 16 }, { reaches: 6 }, { se: 1e-9 });
  const [{ estimate, lower, upper }] = crossings;
  expectNear(estimate, Math.sqrt(6), 0.01);
  expectClose({ lower, upper }, { lower: 2.4, upper: 2 * estimate - 2.4 }, 6);
});
