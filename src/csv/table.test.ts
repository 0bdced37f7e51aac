import { describe, expect, test } from "vitest";
import type { DecimalMark } from "./numbers.js";
import { parseTable } from "./table.js";

function parseRecords(text: string, decimal?: DecimalMark) {
  const { columnNames, rows } = parseTable("table.csv", text, { decimal, decimalAdvice: "Give the mark." });
  return rows.map(({ values }) => Object.fromEntries(columnNames.map((name, index) => [name, values[index]])));
}

describe("the layout of a table", () => {
  const EXPECTED = [
    { Rho: 0.5, design: "ar1" },
    { Rho: -0.25, design: "block" },
  ];

  test.for([
    ["commas", "Rho,design\n0.5,ar1\n-0.25,block\n"],
    ["semicolons and decimal commas", "Rho;design\r\n0,5;ar1\r\n-0,25;block\r\n"],
    ["tabs", "Rho\tdesign\n0.5\tar1\n-0.25\tblock"],
    ["aligned columns", "Rho    design\n0.5    ar1\n-0.25  block\n"],
    ["spaces after commas", "Rho, design\n0.5, ar1\n-0.25, block\n"],
    ["the row numbers of write.csv", '"","Rho","design"\n"1",0.5,"ar1"\n"2",-0.25,"block"\n'],
    ["the row numbers of write.table", '"Rho" "design"\n"1" 0.5 "ar1"\n"2" -0.25 "block"\n'],
    ["a title", "Main scenarios\n\nRho,design\n0.5,ar1\n-0.25,block\n"],
    ["a padded title", "Main scenarios;\n;\nRho;design\n0,5;ar1\n-0,25;block\n"],
    ["a title with a comma", "Scenarios, final\nRho;design\n0,5;ar1\n-0,25;block\n"],
    ["a comment", "# rho, then design\nRho,design\n0.5,ar1\n-0.25,block\n"],
    ["empty rows and columns", "Rho,design,,\n0.5,ar1,,\n,,,\n-0.25,block,,\n\n"],
  ])("may have %s", ([, text]) => {
    expect(parseRecords(text)).toEqual(EXPECTED);
  });

  test("may be a single column with decimal commas", () => {
    expect(parseRecords("rho\n0,5\n0,25\n")).toEqual([{ rho: 0.5 }, { rho: 0.25 }]);
  });

  test("may be a single column of phrases", () => {
    const records = parseRecords("design\nblock diagonal\nfirst order\n");
    expect(records).toEqual([{ design: "block diagonal" }, { design: "first order" }]);
  });

  test("keeps a last row named total", () => {
    expect(parseRecords("effect,size\ndirect,1\nindirect,3\ntotal,2\n").at(-1)).toEqual({ effect: "total", size: 2 });
  });

  test("keeps row names that are words", () => {
    expect(parseRecords(",rho\nweak,0.1\n")).toEqual([{ row_name: "weak", rho: 0.1 }]);
  });

  test("keeps two columns that differ only in letter case", () => {
    expect(parseRecords("K,k\n1,2\n")).toEqual([{ K: 1, k: 2 }]);
  });
});

describe("a cell", () => {
  test.for([
    ["1e-3", 0.001],
    ["−2", -2],
    ["Inf", Infinity],
    ["-inf", -Infinity],
    ["TRUE", true],
    ["False", false],
    ["", undefined],
    ["NA", undefined],
    ["null", "null"],
    ["none", "none"],
    ["F", "F"],
    ["5%", "5%"],
  ] as const)("%j is %j", ([text, expected]) => {
    expect(parseRecords(`id,x\n1,${text}\n`)[0].x).toBe(expected);
  });

  test("is a number although another cell of its column is a word", () => {
    expect(parseRecords("id,k\n1,auto\n2,3\n")[1].k).toBe(3);
  });

  test("follows the decimal mark that is given", () => {
    expect(parseRecords("id;k\n1;1.250\n", ",")[0].k).toBe(1250);
  });
});

test.for([
  ["an ambiguous number", "id;k\n1;1.250\n", 'row 2, column "k": "1.250" could be 1.25 or 1250. Give the mark.'],
  ["two decimal marks", "a;b\n0.5;1\n1;0,5\n", 'row 3, column "b": "0,5" has a decimal comma'],
  ["a row with too many fields", "a,b\n1,2\n0,5,2\n", "row 3 has 3 fields, but the header has 2"],
  ["a row with too few fields", "a,b\n1,2\nSource: a paper\n", 'row 3 ends before the column "b"'],
  ["a repeated name", "a,b,a\n1,2,3\n", 'row 1: two columns are named "a"'],
  ["a value in an unnamed column", "a,,b\n1,7,3\n", '"7" is in column 2, which has no name'],
  ["a row of totals", "id,k\nA,1\nB,3\nTotal,4\n", "row 4 is the total of the rows above it"],
  ["an empty file", "\n", "table.csv: the file has no header row"],
])("%s is an error", ([, text, message]) => {
  expect(() => parseRecords(text)).toThrow(message);
});
