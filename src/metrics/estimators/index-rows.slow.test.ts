import { omit } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { expectClose } from "../../testing/close.js";
import { evaluateSpec } from "../../testing/evaluation.js";
import { createSandbox } from "../../testing/sandbox.js";
import { listReadOutputs } from "./read-outputs.js";

// The oracle of an index is the same estimator with that index as a swept setting, fitted once for each value.

const CODE = `
export const generate = ({ n, theta, random }) => ({ y: Array.from({ length: n }, () => theta + random.normal()) });
function computeFit(y, lambda, offset = 0) {
  const mean = y.reduce((sum, value) => sum + value) / y.length;
  return { estimate: offset + mean / (1 + lambda), se: 1 / Math.sqrt(y.length) / (1 + lambda), size: lambda * y[0] };
}
const OFFSETS = { a: 0, b: 10 };
export const one = ({ data, lambda = 0 }) => computeFit(data.y, lambda);
export const path = ({ data, lambda }) => lambda.toReversed().map((value) => ({ lambda: value, ...computeFit(data.y, value) }));
export const terms = ({ data }) => ({ a: computeFit(data.y, 0), b: computeFit(data.y, 1, 10), unlisted: { estimate: 5 } });
export const crossed = ({ data, lambda }) =>
  ["b", "a"].flatMap((term) => lambda.map((value) => ({ term, lambda: value, ...computeFit(data.y, value, OFFSETS[term]) })));
export const both = ({ data }) => ({ method: ["plain", "shrunk"], estimate: [0, 1].map((value) => computeFit(data.y, value).estimate) });
export const patchy = ({ data }) => ({ a: computeFit(data.y, 0), ...(data.y[0] > 0 && { b: computeFit(data.y, 1) }) });
export const first = ({ data }) => ({ estimate: data.y[0] });
export const sharing = ({ data }) => ({ a: computeFit(data.y, 0), b: computeFit(data.y, 1), df: 3, p: 0 });
export const repeating = () => ({ term: ["a", "a", "b"], estimate: [1, 2, 3] });
export const numbered = () => ({ estimate1: 1, estimate2: 2 });
export const named = ({ index }) => ({ estimate: index });
`;

const BASE = { replications: 60, n: [4, 9], data: { generate: "code.ts#generate", theta: 0.5 }, truth: "theta" };
const LAMBDAS = [0, 0.25, 1, 4];
const TERMS = { term: ["a", "b"] };

function evaluateEntries(methods, spec = {}) {
  return evaluateSpec({ ...BASE, methods, ...spec }, { files: { "code.ts": CODE } });
}

function sortLines(lines) {
  return lines.toSorted((a, b) => a.row_id.localeCompare(b.row_id));
}

describe("a path from one call equals a sweep", () => {
  const spec = {
    measures: ["bias", "rmse", "coverage", "power", "precision_gain", "size", "failure_rate"],
    reference: { lambda: 0 },
    derived: { scaled: "rmse * (1 + lambda)", error: "abs(estimate - truth)" },
    contrasts: [{ measure: "bias", of: { lambda: 1 }, minus: { lambda: 0 } }],
    crossings: [{ measure: "bias", over: "lambda", reaches: -0.2 }],
    claims: [{ says: "Falls", measure: "rmse", where: { lambda: 0 }, slope: { below: 0 } }],
  };
  const evaluateBoth = async (extra) => {
    const entry = { name: "ridge", best: { over: "lambda", by: "rmse" } };
    return {
      swept: await evaluateEntries([{ ...entry, estimate: "code.ts#one", lambda: LAMBDAS }], { ...spec, ...extra }),
      indexed: await evaluateEntries([{ ...entry, estimate: "code.ts#path", index: { lambda: LAMBDAS } }], {
        ...spec,
        ...extra,
      }),
    };
  };

  test.each([[{}], [{ successes: "common" }], [{ confidence: [0.8, 0.95] }]])(
    "in the summary, under %j",
    async (extra) => {
      const { swept, indexed } = await evaluateBoth(extra);
      expect(sortLines(indexed.summary)).toEqual(sortLines(swept.summary));
    },
  );

  test("in contrasts, slopes, crossings and claims", async () => {
    const { swept, indexed } = await evaluateBoth();
    expect(new Set(swept.analysis.map(({ kind }) => kind))).toEqual(
      new Set(["claim", "slope", "contrast", "crossing"]),
    );
    expect(sortLines(indexed.analysis)).toEqual(sortLines(swept.analysis));
  });

  test("with one cell for each n", async () => {
    const { indexed } = await evaluateBoth();
    expect(indexed.study.groups.flatMap(({ cells }) => cells)).toHaveLength(2);
  });
});

describe("a truth", () => {
  test("map matches the first index, as it does estimands", async () => {
    const spec = { truth: { a: "theta", b: "10 + theta" }, measures: ["bias", "coverage"] };
    const byEstimand = await evaluateEntries([{ estimate: "code.ts#terms" }], spec);
    const byTerm = await evaluateEntries([{ estimate: "code.ts#terms", index: TERMS }], spec);
    const omitIdentity = (line) => omit(line, ["columns", "row_id", "term", "estimand"]);
    expect(byTerm.summary.map(omitIdentity)).toEqual(byEstimand.summary.map(omitIdentity));
  });

  test("formula reads the indices", async () => {
    const { row } = await evaluateEntries([{ estimate: "code.ts#crossed", index: { ...TERMS, lambda: LAMBDAS } }], {
      truth: { a: "theta / (1 + lambda)", b: "10 + theta / (1 + lambda)" },
    });
    expect(row("bias", { term: "b", lambda: 4 }).truth).toBe(10.1);
  });

  test("map without a key for a listed value is an error", async () => {
    await expect(evaluateEntries([{ estimate: "code.ts#terms", index: TERMS }], { truth: { a: 0 } })).rejects.toThrow(
      "truth has no key for term = b",
    );
  });
});

test("a null_value map matches the first index", async () => {
  const spec = { null_value: { b: 10 }, measures: "power" };
  const { row } = await evaluateEntries([{ estimate: "code.ts#terms", index: TERMS }], spec);
  expect(row("power", { term: "b" }).null_value).toBe(10);
});

test("best chooses along the path for each term", async () => {
  const entry = {
    estimate: "code.ts#crossed",
    index: { ...TERMS, lambda: LAMBDAS },
    best: { over: "lambda", by: "rmse" },
  };
  const { summary } = await evaluateEntries([entry], { n: 400, truth: { a: 0.5, b: 10.1 }, measures: "rmse" });
  const chosen = summary.filter(({ lambda }) => lambda === "best").map(({ term, chosen }) => `${term} ${chosen}`);
  expect(chosen).toEqual(["a 0", "b 4"]);
});

describe("an index named method", () => {
  const evaluateMethods = () =>
    evaluateEntries([{ estimate: "code.ts#both", index: { method: ["plain", "shrunk"] } }], {
      measures: "precision_gain",
      reference: "plain",
    });

  test("fills that column", async () => {
    const { summary } = await evaluateMethods();
    expect(new Set(summary.map(({ method }) => method))).toEqual(new Set(["plain", "shrunk"]));
  });

  test("can name the reference", async () => {
    // Halving an estimate divides its variance by 4.
    expectClose((await evaluateMethods()).row("precision_gain", { method: "shrunk" }).mean, 300);
  });
});

describe("a row that is sometimes missing", () => {
  const evaluatePatchy = async (spec) => {
    const methods = [{ estimate: "code.ts#patchy", index: TERMS }, { estimate: "code.ts#first" }];
    const result = await evaluateEntries(methods, { n: 4, measures: ["estimate", "failure_rate"], ...spec });
    const missingCount = result.values("estimate", { method: "first" }).filter((y) => y <= 0).length;
    return { ...result, missingCount };
  };

  test("fails in those replications", async () => {
    const { row, missingCount } = await evaluatePatchy();
    expect(missingCount).toBeGreaterThan(0);
    expect(row("estimate", { term: "b" })).toMatchObject({ failed: missingCount, used: 60 - missingCount });
  });

  test("leaves the other rows whole", async () => {
    expect((await evaluatePatchy()).row("estimate", { term: "a" })).toMatchObject({ failed: 0, used: 60 });
  });

  test("counts in its failure rate", async () => {
    const { row, missingCount } = await evaluatePatchy();
    expectClose(row("failure_rate", { term: "b" }).mean, missingCount / 60);
  });

  test("is named in the cause", async () => {
    const { failures } = await evaluatePatchy();
    expect(failures).toMatchObject([{ columns: { term: "b" }, cause: "returned no row for term = b" }]);
  });

  test("does not restrict the complete cases of another term", async () => {
    const { row } = await evaluateEntries([{ estimate: "code.ts#patchy", index: TERMS }], { successes: "common" });
    expect(row("bias", { term: "a" }).used).toBe(60);
  });
});

describe("an output beside the rows' records", () => {
  const evaluateSharing = () => evaluateEntries([{ estimate: "code.ts#sharing", index: TERMS }], { measures: "power" });

  test("is each row's df, but not its p", async () => {
    expect((await evaluateSharing()).row("power", { term: "b" }).interval).toBe("t");
  });

  test("is among the stored outputs that the study reads", async () => {
    const { study, results } = await evaluateSharing();
    const [series] = study.groups[0].cells[0].series;
    expect(listReadOutputs(study, series, results.getOutputs(series).keys())).toEqual(
      new Set(["estimate[a]", "se[a]", "estimate[b]", "se[b]", "df[]"]),
    );
  });
});

test("a repeated row fails the fit", async () => {
  const { failures } = await evaluateEntries([{ estimate: "code.ts#repeating", index: TERMS }]);
  expect(failures[0].cause).toContain("has two rows for term = a");
});

test("numbered outputs without an index fail with a hint", async () => {
  const { failures } = await evaluateEntries([{ estimate: "code.ts#numbered" }]);
  expect(failures[0].cause).toContain("give the entry an index");
});

describe("the key index", () => {
  test("stays a setting of a function that names it", async () => {
    const { row } = await evaluateEntries([{ estimate: "code.ts#named", index: [3, 4] }], { measures: "estimate" });
    expect(row("estimate", { index: 4 }).mean).toBe(4);
  });

  test("passes the value of a formula in n, and shows the formula", async () => {
    const entry = { estimate: "code.ts#path", index: { lambda: ["9 / n", 0] } };
    const { row } = await evaluateEntries([entry], { measures: "se" });
    expectClose(row("se", { n: 9, lambda: "9 / n" }).mean, 1 / 6);
  });

  test("keeps a word as text, although a param has that name", async () => {
    const spec = { params: { a: 1, b: 2 }, truth: { a: "a", b: "b" } };
    const { row } = await evaluateEntries([{ estimate: "code.ts#terms", index: TERMS }], spec);
    expect(row("bias", { term: "b" }).truth).toBe(2);
  });

  test.each([
    [["a", "b"], "index must map each name to its values"],
    [{ term: [] }, "term has no value"],
    [{ term: ["a", "b", "a"] }, "term lists a twice"],
    [{ lambda: [1, 1 + 1e-10] }, "lambda lists 1.0000000001 twice"],
    [{ term: ["a", null] }, "term must be a list of numbers or of text"],
    [{ n: [1, 2] }, "an index cannot be named n"],
    [{ estimate: [1, 2] }, "estimate is both an index and a key of this entry"],
    [{ a: { from: 1, to: 1000, by: 1 }, b: { from: 1, to: 1000, by: 1 } }, "past the limit of 500000"],
  ])("rejects %j", async (index, message) => {
    await expect(evaluateEntries([{ estimate: "code.ts#terms", index }])).rejects.toThrow(message);
  });
});

describe("the command", () => {
  const createSpec = (lambda) => ({
    ...BASE,
    methods: [{ estimate: "code.ts#path", index: { lambda }, best: { over: "lambda", by: "rmse" } }],
    measures: ["rmse", "coverage"],
    figures: [
      { measure: "rmse", x: "lambda" },
      { kind: "zip", measure: "coverage", where: { n: 4, lambda: 1 } },
    ],
    tables: [{ measure: "rmse", columns: "lambda" }],
  });
  const runStudy = async (sandbox, lambda) => {
    sandbox.write("study.yaml", createSpec(lambda));
    await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1);
    return sandbox;
  };
  const createStudy = (lambda) => runStudy(createSandbox({ "code.ts": CODE }), lambda);

  test("writes after a change of the index what a first run writes", async () => {
    const edited = await runStudy(await createStudy([0, 1]), [1, 0.5, 2]);
    const fresh = await createStudy([1, 0.5, 2]);
    for (const file of ["summary.csv", "replications.csv"])
      expect(edited.read(`results/study/${file}`)).toBe(fresh.read(`results/study/${file}`));
  });

  test("lists each row's outputs in replications.csv", async () => {
    const lines = (await createStudy([0, 1])).readCsv("results/study/replications.csv");
    const standardErrors = lines.filter(({ n, lambda, measure }) => n === 4 && lambda === 1 && measure === "se");
    expect(standardErrors.map(({ value }) => value)).toEqual(new Array(60).fill(0.25));
  });

  test("draws the same figures from the files", async () => {
    const sandbox = await createStudy([0, 1]);
    const before = sandbox.takeSnapshot("results/study");
    await sandbox.runCliOrThrow("report", "study.yaml");
    expect(sandbox.takeSnapshot("results/study")).toEqual(before);
  });

  test("checks a baseline of the rows", async () => {
    const sandbox = await createStudy([0, 1]);
    await sandbox.runCliOrThrow("check", "study.yaml", "--update", "--workers", 1);
    sandbox.write("code.ts", CODE.replace("offset + mean", "offset + 3 * lambda + mean"));
    expect((await sandbox.runCli("check", "study.yaml", "--workers", 1)).stdout).toMatch(/lambda = 1/);
  });
});

test("a replay shows the listed row that the result lacks", async () => {
  const spec = { ...BASE, n: 4, methods: [{ estimate: "code.ts#terms", index: { term: ["a", "c"] } }] };
  const sandbox = createSandbox({ "code.ts": CODE, "study.yaml": spec });
  await sandbox.runCli("run", "study.yaml", "--no-report", "--workers", 1);
  const [{ replay }] = sandbox.readCsv("results/study/failures.csv");
  const { stdout } = await sandbox.runCli(...replay.split(" ").slice(1));
  expect(stdout).toMatch(/\[c\] +the result has no such row/);
});
