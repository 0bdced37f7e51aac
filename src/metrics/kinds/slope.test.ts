import { linearRegression } from "simple-statistics";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineMethod } from "../../methods/method.js";
import { expectClose } from "../../testing/close.js";
import { evaluateProbe, evaluateSpec } from "../../testing/evaluation.js";
import { expectNear, summarizeValues } from "../../testing/statistics.js";
import { InputError } from "../../util/errors.js";

const POWER = defineMethod({
  name: "power",
  settings: z.object({ rate: z.number(), noise: z.number().default(0.02) }),
  start:
    ({ random }) =>
    ({ rate, noise }, n) =>
      (n / Math.log(n)) ** rate * (1 + noise * (random(n)() - 0.5)),
  measures: { error: { value: (fit) => fit } },
});

function evaluateSlopes(spec, method = {}) {
  const study = {
    replications: 20,
    n: [10, 100, 1000, 10_000],
    params: { s: [0.5, 1] },
    data: { model: "binary", f0: 0.5 },
    methods: [{ method: "power", rate: "-s/(2*s + 1)", ...method }],
    ...spec,
  };
  return evaluateSpec(study, { method: POWER });
}

test("one claim bounds the slope against n / log n for every smoothness", async () => {
  const near = { above: "-s/(2*s + 1) - 0.01", below: "-s/(2*s + 1) + 0.01" };
  const { lines, verdicts } = await evaluateSlopes({
    claims: [
      { says: "Minimax up to a log", measure: "error", slope: { against: "n/log(n)", ...near } },
      { says: "Minimax", measure: "error", slope: near, conjecture: true },
      { says: "Level", measure: "error", value: { below: "1.02 * (n/log(n))^rate" } },
    ],
  });
  const claims = lines("claim");
  expect(claims).toMatchObject([
    { verdict: "held" },
    { verdict: "contradicted", conjecture: true },
    { verdict: "held" },
  ]);
  expect(verdicts).toContain("slope above -s/(2*s + 1) - 0.01 and below -s/(2*s + 1) + 0.01: 2 held");
});

test("slopes are of the chosen range, on the chosen scales", async () => {
  const { summary, analysis } = await evaluateSlopes({
    slopes: [
      { measure: "error", against: "n^s", x_scale: "linear", where: { s: 0.5, n: { from: 100 } } },
      { measure: "error", y_scale: "linear", where: { s: 0.5, n: [100, 1000, 1e4] } },
    ],
  });
  const rows = summary.filter(({ s, n }) => s === 0.5 && n >= 100);
  const [first, second, ...others] = analysis;
  expect(first).toMatchObject({ detail: "log mean against n^s, n = 100 to 10000", against: "n^s", requested: true });
  expectNear(first.estimate, linearRegression(rows.map(({ n, mean }) => [Math.sqrt(n), Math.log(mean)])).m, 1e-12);
  expectNear(second.estimate, linearRegression(rows.map(({ n, mean }) => [Math.log(n), mean])).m, 1e-12);
  expect(others).toMatchObject([{ requested: false }, { requested: false }]);
});

test.each([
  [{ against: "log(n) - 3", below: 0 }, "is not positive and finite at n = 10"],
  [{ against: "s", below: 0 }, "does not change with n"],
  [{ below: "-t" }, 'unknown name "t"'],
  [{ below: "1/n" }, 'unknown name "n"'],
  [{ above: "s", below: 0.7 }, "above must be less than below"],
])("the slope %o is an error at its location", async (slope, message) => {
  const refusal = await evaluateSlopes({ claims: [{ says: "It", measure: "error", slope }] }).catch((error) => error);
  expect(refusal).toBeInstanceOf(InputError);
  expect(refusal.message).toMatch(/study.yaml:\d+:\d+/);
  expect(refusal.message).toContain(message);
});

test("a slope of exactly 0 is a crossing", async () => {
  const { lines } = await evaluateSlopes(
    { params: undefined, n: [10, 100], crossings: [{ measure: "error", over: "rate" }] },
    { rate: [-1, 0, 1], noise: 0 },
  );
  expect(lines("crossing")).toMatchObject([{ estimate: 0 }]);
});

test("a slope's error is that of the replications' own slopes", async () => {
  const getValue = (n, j) => Math.sin(n * j) + Math.log(n) * j;
  const sizes = [2, 3, 10];
  const { lines } = await evaluateProbe(
    ({ n, j }) => getValue(n, j),
    { replications: 8, n: sizes },
    {},
    { signed: true },
  );
  const replicationSlopes = Array.from(
    { length: 8 },
    (_, i) => linearRegression(sizes.map((n) => [Math.log(n), getValue(n, i + 1)])).m,
  );
  const { mean, se } = summarizeValues(replicationSlopes);
  expectClose(lines("slope"), [{ estimate: mean, se, detail: "mean against log n, n = 2 to 10", against: "n" }]);
  expect(lines("slope")[0].columns).not.toHaveProperty("n");
});

test("a log slope needs every mean to be positive", async () => {
  const slopes = [{ measure: "score", y_scale: "log", against: "n + 1" }];
  const { lines } = await evaluateProbe(({ n }) => 3 - n, { n: [1, 3], slopes }, {}, { signed: true });
  expectClose(lines("slope"), [
    {
      estimate: Number.NaN,
      note: "the mean is not positive at every n",
      detail: "log mean against log(n + 1), n = 1 to 3",
    },
    { estimate: -2 / Math.log(3) },
  ]);
});
