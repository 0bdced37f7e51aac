import { describe, expect, test } from "vitest";
import { CHAIN_CASES } from "../testing/known-values/chain.js";
import { findUndetectedDistortions } from "../testing/known-values/distortions.js";
import { POSTERIOR_CASES } from "../testing/known-values/posterior.js";
import { RATE_CASES } from "../testing/known-values/rate.js";
import { TREE_CASES } from "../testing/known-values/tree.js";
import { computeSpec } from "../testing/planning.js";
import { lazy } from "../util/memo.js";
import { METHODS } from "./registry.js";

const CASES = [...POSTERIOR_CASES, ...CHAIN_CASES, ...RATE_CASES, ...TREE_CASES];

/** Runs a case. Returns, for each of its measures, the values by replication and the check that they must pass. */
async function runTrials({ method, spec, settings, oracle, checks }) {
  const run = await computeSpec({ ...spec, methods: [{ method, measures: Object.keys(checks), ...settings }] });
  const expected = await oracle?.(run);
  return Object.entries(checks).map(([measure, check]) => ({
    measure,
    values: run.values(measure),
    check: (values) => check(values, expected),
  }));
}

describe.each(METHODS)("$name", (method) => {
  const methodCases = CASES.filter((testCase) => testCase.method === method.name).map((testCase) => ({
    title: testCase.title,
    getTrials: lazy(() => runTrials(testCase)),
  }));

  for (const { title, getTrials } of methodCases) {
    test(title, async () => {
      for (const { measure, values, check } of await getTrials()) expect(() => check(values), measure).not.toThrow();
    });
  }

  test("the known values detect each distortion of each measure", async () => {
    const trials = [];
    for (const { getTrials } of methodCases) trials.push(...(await getTrials()));
    expect(findUndetectedDistortions(Object.keys(method.measures), trials)).toEqual([]);
  });
});

describe("the distortion check", () => {
  const trials = [{ measure: "loose", values: [0.4], check: ([value]) => expect(value).toBeLessThan(0.55) }];

  test("reports the distortions that pass a loose check", () => {
    expect(findUndetectedDistortions(["loose"], trials)).toEqual([
      "loose times 5/4",
      "loose times 4/5",
      "loose negated",
    ]);
  });

  test("reports every distortion of a measure that has no check", () => {
    expect(findUndetectedDistortions(["unchecked"], trials)).toHaveLength(5);
  });
});
