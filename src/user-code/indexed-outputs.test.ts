import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createIndexedOutputs } from "./indexed-outputs.js";
import { formatIndexedName, formatRowKey, type IndexDefinition, splitIndexedName } from "./output-index.js";
import type { PortableValue } from "./portable-value.js";

const LAMBDA: IndexDefinition = [["lambda", [0.1, 0.5, 2]]];
const TERM: IndexDefinition = [["term", ["x1", "x2"]]];
const TERM_BY_LAMBDA: IndexDefinition = [...TERM, ["lambda", [0.1, 2]]];

function createVector(...values: number[]): Float64Array {
  return Float64Array.from(values);
}

function createRecord(entries: Record<string, PortableValue>): PortableValue {
  return { type: "record", entries };
}

function createTable(columns: Record<string, number[] | string[]>, rowNames?: string[]): PortableValue {
  const converted = Object.entries(columns).map(([name, items]) => [
    name,
    typeof items[0] === "string" ? items : createVector(...(items as number[])),
  ]);
  return { type: "table", columns: Object.fromEntries(converted), rowNames };
}

function createMatrix(rows: number[][], names: { rowNames?: string[]; columnNames?: string[] }): PortableValue {
  const values = createVector(...rows[0].flatMap((_, column) => rows.map((row) => row[column])));
  return { type: "matrix", rowCount: rows.length, columnCount: rows[0].length, values, ...names };
}

describe("every shape of the same two terms gives the same outputs", () => {
  const x1 = { estimate: 1, se: 3 };
  const x2 = { estimate: 2, se: 4 };
  test.each<[string, PortableValue]>([
    ["a table", createTable({ term: ["x2", "x9", "x1"], estimate: [2, 9, 1], se: [4, 9, 3], note: ["a", "b", "c"] })],
    ["a table with row names", createTable({ estimate: [9, 2, 1], se: [9, 4, 3] }, ["(Intercept)", "x2", "x1"])],
    ["a table with no index column", createTable({ estimate: [1, 2], se: [3, 4] })],
    ["a table with row numbers", createTable({ estimate: [1, 2], se: [3, 4] }, ["0", "1"])],
    [
      "a table with a factor",
      {
        type: "table",
        columns: {
          term: { type: "factor", values: createVector(2, 1), levels: ["x2", "x1"] },
          estimate: createVector(1, 2),
          se: Int32Array.of(3, 4),
        },
      },
    ],
    ["vectors", createRecord({ estimate: createVector(1, 2), se: createVector(3, 4) })],
    [
      "vectors with the index",
      createRecord({ term: ["x2", "x1"], estimate: createVector(2, 1), se: createVector(4, 3) }),
    ],
    [
      "named vectors",
      createRecord({ estimate: createRecord({ x2: 2, x0: 9, x1: 1 }), se: createRecord({ x1: 3, x2: 4 }) }),
    ],
    ["a record for each row", createRecord({ x2: createRecord(x2), x0: createRecord(x2), x1: createRecord(x1) })],
    ["joined names", createRecord({ "estimate.x0": 9, "estimate.x1": 1, "estimate.x2": 2, "x1.se": 3, "x2.se": 4 })],
    [
      "a list of rows",
      { type: "list", items: [createRecord({ term: "x2", ...x2 }), createRecord({ term: "x1", ...x1 })] },
    ],
    ["a list in the index's order", { type: "list", items: [createRecord(x1), createRecord(x2)] }],
    [
      "a matrix with a row for each term",
      createMatrix(
        [
          [2, 4],
          [1, 3],
        ],
        { rowNames: ["x2", "x1"], columnNames: ["estimate", "se"] },
      ),
    ],
    [
      "a matrix with a column for each term",
      createMatrix(
        [
          [2, 1],
          [4, 3],
        ],
        { rowNames: ["estimate", "se"], columnNames: ["x2", "x1"] },
      ),
    ],
    [
      "matrices of one column",
      createRecord({
        estimate: createMatrix([[2], [1]], { rowNames: ["x2", "x1"], columnNames: ["s0"] }),
        se: createMatrix([[3], [4]], {}),
      }),
    ],
  ])("%s", (_, value) => {
    expect(createIndexedOutputs(value, TERM)).toEqual({
      "estimate[x1]": 1,
      "estimate[x2]": 2,
      "se[x1]": 3,
      "se[x2]": 4,
    });
  });
});

describe("numeric indices", () => {
  test("a number matches only within a relative tolerance of 1e-9", () => {
    const table = createTable({ lambda: [0.1 * (1 + 9e-10), 0.5 * (1 - 9e-10), 2 * (1 + 2e-9)], risk: [1, 2, 3] });
    expect(createIndexedOutputs(table, LAMBDA)).toEqual({ "risk[0.1]": 1, "risk[0.5]": 2, "[2]": 1 });
  });

  test("a rounding error matches a listed 0", () => {
    const table = createTable({ x: [0.1 * 3 - 0.3, 0.1], density: [1, 2] });
    expect(createIndexedOutputs(table, [["x", [0, 0.1]]])).toEqual({ "density[0]": 1, "density[0.1]": 2 });
  });

  test.each([[["s0", "s1", "s2"]], [["0", "1", "2"]]])("the names %s are ignored", (names) => {
    const risk = createRecord(Object.fromEntries(names.map((name, i) => [name, i])));
    expect(createIndexedOutputs(createRecord({ risk }), LAMBDA)).toEqual({
      "risk[0.1]": 0,
      "risk[0.5]": 1,
      "risk[2]": 2,
    });
  });

  test("names that could be row numbers or index values are an error", () => {
    const value = createRecord({ fitted: createRecord({ 1: 5, 2: 6, 3: 7 }) });
    expect(() => createIndexedOutputs(value, [["x", [0, 1, 2]]])).toThrow("could be row numbers or values of x");
  });
});

test("a boolean index matches a logical column", () => {
  const columns = { adjusted: { type: "logical", values: createVector(0, 1) }, estimate: createVector(5, 6) } as const;
  expect(createIndexedOutputs({ type: "table", columns }, [["adjusted", [true, false]]])).toEqual({
    "estimate[false]": 5,
    "estimate[true]": 6,
  });
});

test("a single number beside vectors applies to each returned row", () => {
  const value = createRecord({ estimate: createRecord({ x1: 1 }), df: 8 });
  expect(createIndexedOutputs(value, TERM)).toEqual({ "estimate[x1]": 1, "df[x1]": 8, "[x2]": 1 });
});

test("a single number beside the rows' records is stored once", () => {
  const value = createRecord({ x1: createRecord({ estimate: 1 }), df: 8 });
  expect(createIndexedOutputs(value, TERM)).toEqual({ "estimate[x1]": 1, "df[]": 8, "[x2]": 1 });
});

test("records by the first index may hold vectors along the second", () => {
  const value = createRecord({
    x2: createRecord({ b: createVector(3, 4) }),
    x1: createRecord({ b: createVector(1, 2) }),
  });
  expect(createIndexedOutputs(value, TERM_BY_LAMBDA)).toEqual({
    "b[x1,0.1]": 1,
    "b[x1,2]": 2,
    "b[x2,0.1]": 3,
    "b[x2,2]": 4,
  });
});

test("any subset of a crossed table, in any order, gives each row its own value", async () => {
  const rows = ["x1", "x2", "x3"].flatMap((term) => [0.1, 1, 2].map((lambda) => ({ term, lambda })));
  const isListed = ({ term, lambda }: (typeof rows)[0]): boolean => term !== "x3" && lambda !== 1;
  const property = fc.property(fc.shuffledSubarray(rows), (returned) => {
    fc.pre(returned.some(isListed));
    const table = createTable({
      lambda: returned.map(({ lambda }) => lambda),
      b: returned.map((row) => rows.indexOf(row)),
      term: returned.map(({ term }) => term),
    });
    const expected = rows
      .filter(isListed)
      .map((row) =>
        returned.includes(row)
          ? [`b[${row.term},${row.lambda}]`, rows.indexOf(row)]
          : [`[${row.term},${row.lambda}]`, 1],
      );
    expect(createIndexedOutputs(table, TERM_BY_LAMBDA)).toEqual(Object.fromEntries(expected));
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a stored name splits into its parts, whatever characters they have", () => {
  const rowKey = formatRowKey(["a[1],b", "5%"]);
  expect(splitIndexedName(formatIndexedName("beta[2]", rowKey))).toEqual({ name: "beta[2]", rowKey });
});

test("rows whose values differ only in the position of a comma have different keys", () => {
  expect(formatRowKey(["a,b", "c"])).not.toBe(formatRowKey(["a", "b,c"]));
});

describe("the limit on outputs", () => {
  test("applies to each row", () => {
    const values = Array.from({ length: 600 }, (_, i) => i);
    const outputs = createIndexedOutputs(createTable({ a: values, b: values }), [["k", values]]);
    expect(Object.keys(outputs)).toHaveLength(1200);
  });

  test("rejects 1,001 in a row", () => {
    const columns = Object.fromEntries(Array.from({ length: 1001 }, (_, i) => [`c${i}`, [1, 2]]));
    expect(() => createIndexedOutputs(createTable(columns), TERM)).toThrow("limit of 1000 outputs for each row");
  });
});

describe("without an index", () => {
  test("a table of one row gives its numeric columns", () => {
    expect(createIndexedOutputs(createTable({ term: ["x"], estimate: [1], se: [2] }), [])).toEqual({
      estimate: 1,
      se: 2,
    });
  });

  test("nested names are joined", () => {
    const value = createRecord({ age: createTable({ estimate: [1] }), dose: createRecord({ estimate: null }) });
    expect(createIndexedOutputs(value, [])).toEqual({ "age.estimate": 1, "dose.estimate": Number.NaN });
  });
});

test.each<[string, PortableValue, IndexDefinition, string]>([
  [
    "a vector of another length",
    createRecord({ estimate: createVector(1, 2) }),
    LAMBDA,
    "returned { estimate: 2 numbers }. Expected a table with the column lambda, or named vectors of 3 numbers, for lambda = 0.1, 0.5, 2",
  ],
  ["only single numbers", createRecord({ estimate: 1 }), LAMBDA, "returned { estimate: one number }. Expected a table"],
  ["a vector with no name", createVector(1, 2, 3), LAMBDA, "3 numbers, which has a number without a name"],
  ["no listed row", createTable({ term: ["a", "b"], estimate: [1, 2] }), TERM, "in which term = a, b. Expected"],
  ["other names", createRecord({ estimate: createRecord({ a: 1, b: 2 }) }), TERM, "in which term = a, b. Expected"],
  ["other row names", createTable({ estimate: [1, 2] }, ["a", "b"]), TERM, "whose rows are named a, b. Expected"],
  ["a repeated row", createTable({ term: ["x1", "x2", "x2"], b: [1, 2, 3] }), TERM, "has two rows for term = x2"],
  ["a misnamed index column", createTable({ name: ["x2", "x1"], b: [1, 2] }), TERM, "name holds the values of term"],
  ["unequal vectors", createRecord({ term: ["x1", "x2"], b: createVector(1, 2, 3) }), TERM, "vectors differ in length"],
  [
    "a table without one of two index columns",
    createTable({ term: ["x1", "x2"], b: [1, 2] }),
    TERM_BY_LAMBDA,
    "returned a table of 2 rows with the columns term, b. Expected a table with the columns term and lambda",
  ],
  ["vectors under two indices", createRecord({ b: createVector(1, 2, 3, 4) }), TERM_BY_LAMBDA, "Expected a table with"],
  ["several rows without an index", createTable({ b: [1, 2] }), [], "give the entry an index"],
  ["text without an index", createRecord({ b: 1, status: "ok" }), [], "status: text"],
])("%s is an error", (_, value, index, message) => {
  expect(() => createIndexedOutputs(value, index)).toThrow(message);
});

describe("a truth", () => {
  const byTerm = { "truth[x1,0.1]": 1, "truth[x1,2]": 1, "truth[x2,0.1]": 2, "truth[x2,2]": 2 };
  test.each<[string, PortableValue]>([
    ["named numbers", createRecord({ x2: 2, x0: 9, x1: 1 })],
    ["a table", createTable({ term: ["x2", "x1"], truth: [2, 1] })],
    ["a record of named numbers", createRecord({ truth: createRecord({ x2: 2, x1: 1 }) })],
  ])("given as %s applies to every value of the index that it omits", (_, value) => {
    expect(createIndexedOutputs(value, TERM_BY_LAMBDA, "truth")).toEqual(byTerm);
  });

  test("that is a bare number takes the default name", () => {
    expect(createIndexedOutputs(3, [], "truth")).toEqual({ truth: 3 });
  });

  test("with a standard error applies to every row", () => {
    expect(createIndexedOutputs(createRecord({ truth: 3, se: 1 }), TERM, "truth")).toEqual({
      "truth[x1]": 3,
      "truth[x2]": 3,
      "se[x1]": 1,
      "se[x2]": 1,
    });
  });

  test("that is a bare vector follows the index", () => {
    expect(createIndexedOutputs(createVector(1, 2), TERM, "truth")).toEqual({ "truth[x1]": 1, "truth[x2]": 2 });
  });
});

test("the shape error of a truth without an index asks for one number", () => {
  expect(() => createIndexedOutputs(Float64Array.of(1, 2), [], "truth")).toThrow(
    "returned 2 numbers. Expected one number, or { truth, se }",
  );
});
