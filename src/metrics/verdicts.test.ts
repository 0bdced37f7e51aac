import { describe, expect, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";

const CODE = `
export const generate = ({ n, random }) => ({ y: Array.from({ length: n }, () => random.normal()) });
const average = (values) => values.reduce((sum, value) => sum + value) / values.length;

export const shifted = ({ data, shift }) => ({ estimate: data.y[0] + shift });
export const ratio = ({ data }) => ({ estimate: data.y[0] / data.y[1] });
export function repeated({ data }) {
  const error = Math.abs(average(data.y));
  return { a: error, b: error, c: error, d: error };
}
export function refusing({ data, limit, scale }) {
  if (Math.abs(data.y[0]) > limit) throw new Error("no convergence");
  return { estimate: scale * data.y[0] };
}
`;

async function runStudy(spec, ...flags) {
  const defaults = { replications: 400, n: 1, data: { generate: "code.ts#generate" }, truth: 0 };
  const directory = createSandbox({ "code.ts": CODE, "study.yaml": { ...defaults, ...spec } });
  const { status, stdout, stderr } = await directory.runCli("run", "study.yaml", "--workers", 1, ...flags);
  const readLines = (file) => directory.readCsv(`results/study/${file}.csv`);
  return { directory, status, stderr, output: stdout.replace(/\s+/g, " "), readLines };
}

describe("a best row", () => {
  test("has no value and no verdict if the halves choose biases of opposite sign", async () => {
    const { output, readLines } = await runStudy({
      seed: 2,
      methods: [{ estimate: "code.ts#shifted", shift: [-0.2, 0.2], best: { over: "shift", by: "bias" } }],
      measures: "bias",
      claims: [{ says: "Small", measure: "bias", where: { shift: "best" }, value: { above: -0.19, below: 0.19 } }],
    });
    expect(readLines("summary").at(-1)).toMatchObject({ shift: "best", mean: null, mcse: null, used: 400 });
    expect(output).toMatch(/claim undecided: Small .* choices lie on opposite sides of 0/);
  });

  test("does not choose a candidate that fails past allow_failures", async () => {
    const methods = [{ estimate: "code.ts#refusing", scale: 1, limit: [0.5, 9], best: { over: "limit", by: "rmse" } }];
    const { readLines } = await runStudy({ methods, measures: "rmse", allow_failures: 0.2 }, "--no-report");
    const [failing, reliable] = readLines("summary");
    expect(failing.mean).toBeLessThan(reliable.mean);
    expect(readLines("summary").at(-1)).toMatchObject({ limit: "best", chosen: 9, failed: 0 });
  });
});

describe("a slope claim on a derived measure", () => {
  const runSlopeClaim = (formula, axes) =>
    runStudy(
      {
        n: [4, 16, 64],
        methods: [{ estimate: "code.ts#repeated" }],
        measures: ["a", "b", "c", "d"],
        derived: { error: formula },
        claims: [{ says: "Root n", measure: "error", slope: { above: -0.7, below: -0.3, ...axes } }],
      },
      "--no-report",
    );

  test("prints a log scale if the formula is nonnegative", async () => {
    expect((await runSlopeClaim("(a + b + c + d)/4")).output).toMatch(
      /claim held: Root n .*; scale: log mean against log n/,
    );
  });

  test("prints a linear scale if the formula can be negative", async () => {
    expect((await runSlopeClaim("log(a * b * c * d)/4")).output).toMatch(
      /claim held: Root n .*; scale: mean against log n/,
    );
  });

  test("is an error if the formula does not show its sign", async () => {
    const { status, stderr } = await runSlopeClaim("max(2*a, b) - b");
    expect(status).toBe(2);
    expect(stderr).toMatch(/the formula of error does not show whether it can be negative.*y_scale/);
  });

  test("takes y_scale if the formula does not show its sign", async () => {
    expect((await runSlopeClaim("max(2*a, b) - b", { y_scale: "log" })).output).toContain("claim held: Root n");
  });
});

describe.each(["mse", "rmse"])("a contrast of %s with failures within allow_failures", (measure) => {
  const runContrast = (scale) =>
    runStudy(
      {
        allow_failures: 0.2,
        methods: [
          { estimate: "code.ts#refusing", limit: 1.645, scale },
          { estimate: "code.ts#refusing", limit: 99, scale: 1 },
        ],
        measures: measure,
        claims: [
          {
            says: "Better",
            measure,
            contrast: { of: { limit: 1.645, scale }, minus: { limit: 99, scale: 1 }, below: 0 },
          },
        ],
      },
      "--no-report",
    );

  test("is undecided if the methods are equal where both succeed", async () => {
    expect((await runContrast(1)).output).toMatch(
      /claim undecided: Better .* that both sides completed, the contrast is 0;/,
    );
  });

  test("is printed as held, with its failure counts, if it also holds on the complete cases", async () => {
    const { output, readLines } = await runContrast(0.5);
    const [{ failed }] = readLines("summary");
    expect(failed).toBeGreaterThan(0);
    expect(output).toMatch(
      new RegExp(`claim held: Better .* ${failed} of 400 for limit = 1.645.* and 0 of 400 for limit = 99`),
    );
  });
});

test("every output marks only the RMSE of a Cauchy estimate as unreliable", async () => {
  const { directory, output, readLines } = await runStudy({
    n: 2,
    methods: [{ estimate: "code.ts#ratio" }, { estimate: "code.ts#shifted", shift: 0 }],
    measures: "rmse",
    tables: [{ measure: "rmse" }],
    figures: [{ measure: "rmse", note: false }],
    numbers: { cauchy: { measure: "rmse", where: { method: "ratio" } } },
  });
  const [cauchy, normal] = readLines("summary");
  expect(cauchy.note).toMatch(/^unreliable: /);
  expect(normal.note).toBeNull();
  expect(output).toMatch(/\d\); unreliable/);
  const expectMarks = () => {
    const readResult = (file) => directory.read(`results/study/${file}`);
    for (const file of ["tables/rmse.md", "tables/rmse.tex", "report.html"])
      expect(readResult(file), file).toMatch(/\d\); unreliable/);
    expect(readResult("numbers.tex")).toMatch(/\\cauchy\}.*\\mbox\{ \(unreliable\)\}/);
    expect(readResult("figures/rmse.svg")).toMatch(/unreliable \(ratio/);
  };
  expectMarks();
  await directory.runCliOrThrow("report", "study.yaml");
  expectMarks();
});
