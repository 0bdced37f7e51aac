import { describe, expect, test } from "vitest";
import { planSpec } from "../../testing/planning.js";
import { createSandbox } from "../../testing/sandbox.js";
import { expectNear } from "../../testing/statistics.js";
import { fitDyadic, fitUniformMixture } from "../library.js";
import { getJumpPrior } from "./nu.js";

const toNu = (survival) => ({ family: "formula", survival });
const DATA = { x: [0, 0.25, 0.5, 1], y: [0, 0, 1, 1] };

test.each([
  ["k / m", 'unknown name "k"'],
  ["m", "must be positive and finite at m = 0, but is 0"],
  ["m^-0.5", "must be positive and finite at m = 0, but is Infinity"],
  ["1 - m / 50", "but is -0.02 at m = 51"],
  ["sqrt(1 - m / 50)", "but is NaN at m = 51"],
  ["(2 + sin(m)) / (m + 1)", "increases from 0.173513 at m = 5 to 0.245798 at m = 6"],
  ["1 / (m + 1) + 1e-9 * (m > 1e12)", "must not increase"],
  ["exp(-m + m^2 / 1e12)", "must not increase"],
  ["0.5 + 1 / (m + 1)", "must tend to 0 as m grows, but tends to 0.5"],
  ["1 - pnorm(m / 10)", "relative rounding error"],
])("the formula %s is not a survival function", (survival, message) => {
  for (const fit of [fitUniformMixture, fitDyadic]) expect(() => fit(DATA, { nu: toNu(survival) })).toThrow(message);
});

describe.each([
  "2^-floor(log2(m + 1))",
  "0.999^floor(m / 2)",
  "1 / (m + 2 - (mod(m, 2) == 1))",
  "if(m < 1e12, 1 / log(m + 2), 0)",
])("%s", (survival) => {
  test("is too irregular for the uniform mixture", () => {
    expect(() => fitUniformMixture(DATA, { nu: toNu(survival) })).toThrow(/options.nu.survival: .* is too irregular/);
  });

  test("is accepted by the dyadic prior", () => {
    expect(fitDyadic(DATA, { nu: toNu(survival) }).logEvidence).toBeLessThan(0);
  });
});

test("the dyadic level ⌊log₂(M + 1)⌋ is geometric if M has the survival function 2^-ceil(log2(m + 1))", () => {
  const { logEvidence } = fitDyadic(DATA, { nu: toNu("2^-ceil(log2(m + 1))"), level: "from-jumps" });
  expectNear(logEvidence, fitDyadic(DATA, { nu: { family: "geometric", mean: 1 } }).logEvidence, 1e-12);
});

test.each(["(m + 1)^(-1/4) / log(m + 3)", "pnorm(-log(m + 1))", "exp(-(m / 1e4)^2)", "1 / cosh(m / 7)"])(
  "under %s, the Poisson mixture has the prior's masses inside its range",
  (survival) => {
    const prior = getJumpPrior(toNu(survival));
    const [piece] = prior.getDecomposition(0).pieces;
    for (let m = piece.interior.from; m < 1e6; m = Math.ceil(1.3 * m))
      expectNear(piece.computeMixtureMass(m).logMass, prior.logMass(m), 1e-9);
  },
);

describe("in a spec", () => {
  const createSpec = (method, survival, otherKeys = {}) => ({
    replications: 2,
    n: 40,
    data: { model: "binary", f0: 0.5 },
    methods: [{ method, nu: toNu(survival), measures: ["end_zone_mass"] }],
    ...otherKeys,
  });

  test("a swept param gives the rows of the family's sweep", async () => {
    const spec = createSpec("uniform-mixture", "(m + 1)^-a", { params: { a: [0.2, 1] } });
    spec.methods.push({ ...spec.methods[0], nu: { family: "power-law", tail: "a" } });
    const sandbox = createSandbox({ "study.yaml": JSON.stringify(spec) });
    await sandbox.runCliOrThrow("run", "study.yaml", "--no-report");
    const rows = sandbox.readCsv("results/study/summary.csv");
    const getMean = (nu, a) => rows.find((row) => row.nu === nu && row.a === a).mean;
    for (const a of [0.2, 1]) expectNear(getMean("formula", a), getMean("power-law", a), 1e-6);
  });

  test("an invalid value of a param is reported at the formula", async () => {
    const spec = createSpec("dyadic", "(m + 1)^-a", { params: { a: [1, -1] } });
    await expect(planSpec(spec)).rejects.toThrow(
      /:\d+:\d+: nu.survival is \(m \+ 1\) \^ \(-\(-1\)\): .* must not increase/,
    );
  });

  test("an irregular formula is reported at the formula", async () => {
    const spec = createSpec("uniform-mixture", "0.999^floor(m / 2)");
    await expect(planSpec(spec)).rejects.toThrow(/:\d+:\d+: survival = .* is too irregular/);
  });

  test("a param named m is rejected", async () => {
    const spec = createSpec("dyadic", "1 / (m + 1)", { params: { m: [1, 2] } });
    await expect(planSpec(spec)).rejects.toThrow("m is the variable of this formula");
  });

  test("metropolis rejects a formula with a count of mass 0 between two others", async () => {
    await expect(planSpec(createSpec("metropolis", "2^-floor(m / 2)"))).rejects.toThrow("a weight of 0 between");
  });

  test("metropolis agrees with the exact posterior", async () => {
    const spec = createSpec("metropolis", "exp(-(m / 3)^2)", { n: 10 });
    spec.methods[0].end_from = 3;
    spec.methods.push({ ...spec.methods[0], method: "uniform-mixture" });
    const sandbox = createSandbox({ "study.yaml": JSON.stringify(spec) });
    await sandbox.runCliOrThrow("run", "study.yaml", "--no-report");
    const [chainRow, exactRow] = sandbox
      .readCsv("results/study/summary.csv")
      .filter(({ measure }) => measure === "end_zone_mass");
    // The trace has 40,000 nearly independent states, so the standard error is below 0.003.
    expectNear(chainRow.mean, exactRow.mean, 0.015);
  });
});

test("plim fit takes a formula", async () => {
  const sandbox = createSandbox({ "data.csv": `x,y\n${DATA.x.map((x, i) => `${x},${DATA.y[i]}\n`).join("")}` });
  const options = ["--x", "x", "--y", "y", "--json", "--nu", "{ family: formula, survival: 1 / (m + 1) }"];
  const { stdout } = await sandbox.runCliOrThrow("fit", "posterior", "data.csv", ...options);
  const expected = fitUniformMixture(DATA, { nu: { family: "power-law", tail: 1 } }).logEvidence;
  expectNear(JSON.parse(stdout).logEvidence, expected, 1e-8);
});
