import { describe, expect, test } from "vitest";
import { DESIGNS, defineFilterSuite } from "../../testing/filter-suite.js";
import { createEvidence, createSingleRuleEvidence } from "../../testing/posterior.js";
import { computeQuadraticLogEvidence } from "../../testing/quadratic-evidence-oracle.js";
import { expectNear, generateBinaryData, TRUE_FUNCTIONS } from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";
import { COLUMN_COUNT } from "../assembly/layout.js";
import { computeLogRunEvidence, groupData, UNIFORM_HEIGHTS } from "../groups.js";
import { scale } from "./complex.js";
import { Filter } from "./filter.js";
import { Workspace } from "./workspace.js";

// filter.slow.test.ts runs the suite on the other truths.
describe.each(["sine", "plateaus"])("on %s data", defineFilterSuite);

test.each([150, 2500])("on 120,000 points in %d ties, the multilevel filter equals a single Gauss rule", (tieCount) => {
  const { x, y } = generateBinaryData(120_000, TRUE_FUNCTIONS.sine);
  const data = { x: x.map((position) => Math.round(position * position * tieCount) / tieCount), y };
  const [multilevel, singleRule] = [createEvidence(data), createSingleRuleEvidence(data)];
  for (const rate of [1e-4, 20])
    expectNear(multilevel.getLogRateEvidence(rate), singleRule.getLogRateEvidence(rate), 2e-9, rate);
});

test("two large ties that conflict with the heights' prior can share a step at high rates", () => {
  const data = { x: Array.from({ length: 4000 }, (_, i) => (i < 2000 ? 0.25 : 0.75)), y: new Array(4000).fill(0) };
  const heights = { a: 20, b: 1 };
  for (const rate of [150, 200, 1e4])
    expectNear(
      createEvidence(data, heights).getLogRateEvidence(rate),
      computeQuadraticLogEvidence(data, rate, heights),
      1e-8,
      rate,
    );
});

describe.each([
  ["a jump", (x) => (x < 0.37 ? 0.25 : 0.75)],
  ["a short bump", (x) => (Math.abs(x - 0.6) < 0.002 ? 0.98 : 0.3)],
  ["a weak jump", (x) => (x < 0.5 ? 0.45 : 0.53)],
  ["three successes", (x) => +(x > 0.5 && x < 0.50015)],
])("on %s, at rates so low that blocks are checked, the multilevel filter", (_, f0) => {
  const getMultilevel = lazy(() => createEvidence(generateBinaryData(20_000, f0)));
  const getSingleRule = lazy(() => createSingleRuleEvidence(generateBinaryData(20_000, f0)));

  test("gives the evidence of a single Gauss rule", () => {
    for (const rate of [1e-40, 1e-12, 1e-6, 1e-3, 0.02])
      expectNear(getMultilevel().getLogRateEvidence(rate), getSingleRule().getLogRateEvidence(rate), 2e-9, rate);
  });

  test("gives the characteristic function of a single Gauss rule", () => {
    for (const rate of [1e-12, 1e-3]) {
      const [actual, expected] = [getMultilevel(), getSingleRule()].map(({ filter }) => {
        const { logScale, value } = filter.computeCharacteristic(rate, 2);
        return scale(value, Math.exp(logScale - getMultilevel().getLogRateEvidence(rate)));
      });
      expectNear(Math.hypot(actual.re - expected.re, actual.im - expected.im), 0, 2e-9, rate);
    }
  });
});

describe("the upper bound at a rate", () => {
  const { x, y } = generateBinaryData(500, TRUE_FUNCTIONS.plateaus);
  const evidence = createEvidence({ x: x.map(DESIGNS.tied), y }, { a: 0.2, b: 3 });

  test("exceeds Z* at that rate and all higher rates", () => {
    const rates = [1, 500, 3000, 2e4, 1e8];
    for (const [i, rate] of rates.entries())
      for (const higherRate of rates.slice(i))
        expect(evidence.getLogUpperBound(rate)).toBeGreaterThan(evidence.getLogRateEvidence(higherRate));
  });

  test("converges to Z* divided by the first group's evidence", () => {
    const logFirstGroup = computeLogRunEvidence(evidence.groups, evidence.heights, 0, 1);
    expectNear(evidence.getLogUpperBound(1e8), evidence.getLogRateEvidence(1e8) - logFirstGroup, 1e-9);
  });
});

test.each([7280, 11_600, 29_100, 116_000])(
  "the finest rule integrates a run of %d points, at the limit of its range",
  (n) => {
    const x = Float64Array.from({ length: n }, (_, i) => (i + 0.5) / n);
    for (const successes of [0, 1, 3, 7, 14, 30, n / 2]) {
      const y = x.map((_, i) => +((i * successes) % n < successes));
      const evidence = createEvidence({ x, y });
      expectNear(evidence.getLogRateEvidence(1e-15), evidence.getLogCountEvidence(0), 1e-9, successes);
    }
  },
);

describe("after a workspace loads successively larger data sets", () => {
  const getState = lazy(() => {
    const workspace = new Workspace();
    const filter = new Filter(groupData(generateBinaryData(5000, TRUE_FUNCTIONS.sine)), UNIFORM_HEIGHTS, workspace);
    const logEvidenceBefore = filter.computeLogEvidence(7);
    for (let n = 100_000; n <= 200_000; n += 10_000)
      workspace.loadData(groupData(generateBinaryData(n, TRUE_FUNCTIONS.noise)));
    return { filter, logEvidenceBefore, heapBytes: workspace.heap.byteLength };
  });

  test("its memory holds only the last one", () => {
    expect(getState().heapBytes).toBeLessThan(1.1 * 8 * COLUMN_COUNT * 200_000);
  });

  test("an earlier filter gives the same result", () => {
    const { filter, logEvidenceBefore } = getState();
    expect(filter.computeLogEvidence(7)).toBe(logEvidenceBefore);
  });
});

test("the layered filter throws above its size limit", () => {
  const { layers } = createEvidence(generateBinaryData(1e5, TRUE_FUNCTIONS.noise));
  expect(() => layers.computeLogEvidence(5000)).toThrow("exactly 5000 jumps in 100000 gaps exceeds the limit");
});
