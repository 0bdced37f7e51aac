import { describe, expect, test } from "vitest";
import { expectClose } from "../testing/close.js";
import { computeSpec, planSpec } from "../testing/planning.js";
import { lazy } from "../util/memo.js";
import { METHODS } from "./registry.js";

// A method's declarations determine its measures' intervals, the scale of their slopes, and which cells are rejected.

const NU = { family: "geometric", mean: 5 };
const BINARY = { model: "binary", f0: 0.3 };
const withRegression = (settings) => ({ model: "regression", h: "x1", ...settings });
const planMethod = (method, entry, data, n = 100) => planSpec({ n, data, methods: [{ method, ...entry }] });

test.each(METHODS)("$name: each measure declares the range that its name implies", ({ measures }) => {
  for (const [name, { bounds, proportion = false, signed = false }] of Object.entries(measures)) {
    const isLog = /log_|_rate$|^psi/.test(name);
    const isIndicator = ["l1_exceeds", "unmixed", "point_coverage"].includes(name);
    expect({ bounds, proportion, signed }, name).toEqual({
      bounds: !isLog && !isIndicator && /_mass$|_coverage$/.test(name) ? [0, 1] : undefined,
      proportion: isIndicator,
      signed: isLog,
    });
  }
});

test.each([
  [6.1, []],
  [6, ["lr_error", "lr_error_sup", "truncation_term"]],
  [2.1, ["lr_error", "lr_error_sup", "truncation_term"]],
  [2, ["l1_error", "lr_error", "lr_error_sup", "max_box_error", "point_error", "point_error_sup", "truncation_term"]],
])("at r = 3 and a tail index of %d, the heavy-tailed tree measures are %j", (moments, expected) => {
  const { measures } = METHODS.find(({ name }) => name === "nested-tree");
  const heavyTailed = Object.keys(measures).filter((name) => measures[name].heavyTailed?.({ moments }, { r: 3 }));
  expect(heavyTailed.sort()).toEqual(expected);
});

describe("in a plan of posterior measures", () => {
  const measures = ["jumps_median", "jumps_quantile", "l1_radius", "l1_error", "end_zone_mass"];
  const getRows = lazy(async () => (await planMethod("uniform-mixture", { nu: NU, measures }, BINARY)).metrics);
  const listMeasures = async (predicate) => (await getRows()).filter(predicate).map(({ measure }) => measure);

  test("only the quantiles of M are heavy-tailed", async () => {
    expect(await listMeasures(({ info }) => info.heavyTailed)).toEqual(["jumps_median", "jumps_quantile"]);
  });

  test("only the measures that use draws have the exact sampler's revision", async () => {
    const { revision } = (await getRows()).find(({ measure }) => measure === "l1_radius").subject.series;
    // jumps_quantile uses draws too, but has a later revision of its own.
    const sameRevision = await listMeasures(({ subject }) => subject.series.revision === revision);
    expect(sameRevision).toEqual(["jumps_median", "l1_radius"]);
  });
});

describe("the reference lines at f0 = 0.3", () => {
  const entropy = -0.3 * Math.log(0.3) - 0.7 * Math.log(0.7);
  const computeDivergence = (g) => 0.3 * Math.log(0.3 / g) + 0.7 * Math.log(0.7 / (1 - g));

  async function getReferenceValues(method, measure, settings, data = BINARY) {
    const { catalog, groups } = await planMethod("rate-function", { alpha: 1 }, data);
    const model = catalog.getModel("binary");
    const truth = model.truth(catalog.parseSettings(model, groups[0].data));
    const lines = catalog.getMethod(method).measures[measure].reference(truth, settings);
    return lines.map(({ value }) => value);
  }

  test("of psi are −H(f0) and −log 2", async () => {
    expectClose(await getReferenceValues("rate-function", "psi"), [-entropy, -Math.LN2], 6);
  });

  test("of psi_gap are a single line at 0", async () => {
    expect(await getReferenceValues("rate-function", "psi_gap")).toEqual([0]);
  });

  test.each([
    [0.1, "the Kullback–Leibler bound", [-computeDivergence(0.4)]],
    [0.3, "the Kullback–Leibler bound and the end zone's rate", [-computeDivergence(0.6), entropy - Math.LN2]],
    [0.8, "the end zone's rate", [entropy - Math.LN2]],
  ])("of l1_mass_rate at epsilon = %d are %s", async (epsilon, _, expected) => {
    expectClose(await getReferenceValues("dyadic", "l1_mass_rate", { epsilon }), expected, 6);
  });

  test("of l1_mass_rate omit the end zone's rate if X is one atom", async () => {
    const data = { ...BINARY, f0: "x", covariates: { family: "discrete", values: [0.3] } };
    expectClose(
      await getReferenceValues("dyadic", "l1_mass_rate", { epsilon: 0.3 }, data),
      [-computeDivergence(0.6)],
      6,
    );
  });
});

const ATOMS = { covariates: { family: "discrete", values: [0.2, 0.7] } };
const NORMAL = { covariates: { family: "normal" } };
const withTablePrior = (weights) => ({ nu: { family: "table", weights } });
/** The tail index of h(X) is 4. */
const HEAVY_TAILED = withRegression({ covariates: { family: "student-t", df: 4 } });

test.each([
  ["dyadic", { nu: NU }, withRegression(), 100, "needs binary data"],
  ["dyadic", { nu: NU }, BINARY, 2e7, "n must be at most 10000000"],
  ["dyadic", { nu: NU }, { ...BINARY, ...NORMAL }, 100, "covariates within [0, 1]"],
  ["uniform-mixture", { nu: NU }, { ...BINARY, ...NORMAL }, 100, "needs covariates within [0, 1]"],
  ["uniform-mixture", { nu: NU, measures: ["l1_error", "log_l1_mass"] }, BINARY, 2e6, "for log_l1_mass"],
  ["dyadic", { nu: NU, measures: "l1_mass_rate" }, BINARY, 2e6, "for l1_mass_rate"],
  [
    "metropolis",
    { nu: { family: "fixed", m: 3 }, start: 2 },
    BINARY,
    100,
    "start must have positive probability under nu, but is 2",
  ],
  ["metropolis", { nu: NU, start: 200_000 }, BINARY, 100, "but is 200000 × 1000"],
  ["metropolis", { nu: NU, measures: "point_error", at: 1.5 }, BINARY, 100, "0 to 1, but is 1.5"],
  ["dyadic", { nu: NU, measures: "point_mass", at: [[0.1, 0.2]] }, BINARY, 100, "`at` must have d = 1 coordinate(s)"],
  ["dyadic", { nu: NU, measures: "point_coverage", draws: 38 }, BINARY, 100, "at least 39 for point_coverage"],
  ["metropolis", withTablePrior([1, 0, 1]), BINARY, 100, "must not have a weight of 0"],
  ["rate-function", { alpha: 1, splits: "fixed", measures: ["psi", "psi_integral"] }, BINARY, 100, "needs splits"],
  ["rate-function", { alpha: 1, measures: "psi_integral" }, { ...BINARY, ...ATOMS }, 100, "needs a density"],
  ["nested-tree", { k: "200 - n" }, withRegression(), 100, "must not decrease"],
  [
    "nested-tree",
    { measures: "point_error", at: [[0.1, 0.2]] },
    withRegression(),
    100,
    "`at` must have d = 1 coordinate(s)",
  ],
  [
    "nested-tree",
    { measures: "point_error", at: [[0.1, 1.2]] },
    withRegression({ d: 2 }),
    100,
    "0 to 1, but is [0.1, 1.2]",
  ],
  ["nested-tree", { measures: "point_error", at: -0.1 }, withRegression(), 100, "0 to 1, but is -0.1"],
  ["nested-tree", { measures: "uncapped_diameter" }, withRegression(NORMAL), 100, "uncapped_diameter is infinite"],
  [
    "refit-tree",
    { measures: "uncapped_diameter" },
    withRegression({ d: 2, correlation: -1 }),
    100,
    "lies on a surface",
  ],
  ["nested-tree", { measures: "diameter" }, withRegression({ d: 3, correlation: -0.5 }), 100, "lies on a surface"],
  ["nested-tree", { measures: "lr_error", r: 4 }, HEAVY_TAILED, 100, "lr_error at r = 4 is infinite"],
  [
    "nested-tree",
    { measures: "lr_error", r: 3.4 },
    HEAVY_TAILED,
    100,
    "lr_error at r = 3.4 cannot be integrated accurately",
  ],
  ["oblique-tree", { measures: "lr_error" }, HEAVY_TAILED, 100, "the power of the error must be below 2"],
  [
    "nested-tree",
    { measures: "l1_error" },
    withRegression({ covariates: { family: "student-t", df: 1 } }),
    100,
    "l1_error is infinite",
  ],
])("%s with %j is rejected on %j at n = %d", (method, entry, data, n, message) =>
  expect(planMethod(method, entry, data, n)).rejects.toThrow(message),
);

test.each([
  ["uniform-mixture", { nu: NU }, BINARY, 2e6],
  ["metropolis", withTablePrior([0, 1, 1, 0, 0]), BINARY, 100],
  ["rate-function", { alpha: 1, splits: "fixed" }, { ...BINARY, ...ATOMS }, 100],
  ["nested-tree", { measures: "point_error", at: [0, 1] }, withRegression(), 100],
  ["nested-tree", { measures: ["lr_error", "diameter"], r: 3.3 }, HEAVY_TAILED, 100],
  ["nested-tree", { measures: "leaves" }, withRegression({ d: 3, correlation: -0.5 }), 100],
])("%s with %j is accepted on %j at n = %d", async (method, entry, data, n) =>
  expect((await planMethod(method, entry, data, n)).metrics.length).toBeGreaterThan(0),
);

test.each([
  ["end_zone_log_odds", { family: "fixed", m: 0 }, "the log odds are infinite"],
  ["jumps_quantile", { family: "power-law", tail: 0.2 }, "exceeds 1e308"],
])("%s fails the replication, with a cause, if it is infinite", async (measures, nu, cause) => {
  const methods = [{ method: "dyadic", nu, measures, draws: 100 }];
  const { study, results } = await computeSpec({ n: 1, data: BINARY, methods });
  expect(results.getFailures(study.metrics[0].subject.series).get(1).cause).toContain(cause);
});
