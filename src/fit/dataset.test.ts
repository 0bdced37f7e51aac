import { describe, expect, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";
import { readDataset } from "./dataset.js";

const readCsvText = (text, options) =>
  readDataset(createSandbox({ "data.csv": text }).getPath("data.csv"), {
    y: "cured",
    allowsCategory: { x: true, y: false },
    ...options,
  });

describe("a delimited file", () => {
  test.each([
    ["clean", "dose,cured\n-0.5,1\n1250.25,0\n1.125,1\n"],
    ["semicolons and decimal commas", "dose;cured\n-0,5;1\n1.250,25;0\n1,125;1\n"],
    ["tabs, a BOM and CRLF", "\ufeffdose\tcured\r\n-0.5\t1\r\n1250.25\t0\r\n1.125\t1\r\n"],
    ["a title and blank rows", "Trial 7: cured, or not\n\n;;\ndose;cured\n\n-0.5;1\n;\n1250.25;0\n1.125;1\n\n"],
    ["padded names and words", ' Dose , CURED \n−0.5 ,TRUE\n"1,250.25", no\n1.125,Yes'],
    ["R's write.csv", '"","dose","cured"\n"1",-0.5,1\n"2",1250.25,0\n"3",1.125,1\n'],
    ["R's write.table", "dose\tcured\n1\t-0.5\t1\n2\t1250.25\t0\n3\t1.125\t1\n"],
    ["write.table's spaces", '"dose" "cured"\n"1" -0.5 1\n"2" 1250.25 0\n"3" 1.125 1\n'],
    [
      "columns lined up under a title",
      "Who was cured then\n\n    dose cured\n    -0.5     1\n 1250.25     0\n   1.125     1\n",
    ],
    ["a subset's row names", "dose\tcured\n17\t-0.5\t1\n4\t1250.25\t0\n52\t1.125\t1\n"],
    ["quoted row names between commas", '"dose","cured"\n"17",-0.5,1\n"4",1250.25,0\n"4.1",1.125,1\n'],
    ["an index X", "X,dose,cured\n3,-0.5,1\n80,1250.25,0\n900,1.125,1\n"],
    ["an index saved three times", '"",...1,X,dose,cured\n1,1,2,-0.5,1\n2,2,1,1250.25,0\n3,3,3,1.125,1\n'],
    ["a comma and a line break in a name", '"dose,\nmg";cured\n-0,5;1\n1250,25;0\n1,125;1\n'],
    ["money", 'dose,cured\n-$0.50,1\n"$1,250.25",0\n$1.125,1\n'],
    ["negative money in brackets", 'dose,cured\n($0.50),1\n"$1,250.25",0\n$1.125,1\n'],
    ["a trailing minus", "dose,cured\n0.50-,1\n1250.25,0\n1.125,1\n"],
    ["full-width digits", "dose,cured\n－０．５,1\n１２５０．２５,0\n1.125,1\n"],
    ["a last row of totals", "id,dose,cured\n1,-0.5,1\n2,1250.25,0\n3,1.125,1\nTotal,1250.875,2\n\n"],
    ["trailing delimiters", "dose,cured\n-0.5,1,\n1250.25,0,\n1.125,1,\n"],
  ])("gives the same values with %s", (_, text) => {
    const { x, y } = readCsvText(text);
    expect(x.map(({ values }) => [...values])).toEqual([[-0.5, 1250.25, 1.125]]);
    expect([...y.values]).toEqual([1, 0, 1]);
  });

  test.each([
    ["dose,cured\n1,1\n\n,0\n", 'row 4, column "dose": "" is missing'],
    ["dose,cured\n1,1\nNA,0\n", 'row 3, column "dose": "NA" is missing'],
    ["dose,cured\n1,1\n0x10,1\n", "not a number"],
    ["dose,cured\n1,1\n2,1\n10²,1\n", "not a number"],
    ["dose,cured\n2024-01-31,1\n2024-02-31,1\n", 'row 3, column "dose": "2024-02-31" is not a valid date'],
    ["dose,cured\n2024-01-31 10:00 CET,1\n", "is not a valid date"],
    ["dose,cured\n1,2024-01-31\n", 'column "cured" must hold numbers'],
    ["dose;cured\n1,250;1\n", "could be 1250 or 1.25"],
    ["dose;cured\n1.250;1\n", "could be 1.25 or 1250"],
    ["dose;cured\n1,5;1\n2.5;0\n", "has a decimal comma"],
    ["dose,cured\n0,5,1\n7,25,0\n", "row 2 has 3 fields"],
    ["dose\tcured\n0.5\t1\t0\n0.7\t0\t1\n", "row 2 has 3 fields"],
    ["dose cured\n1 1\n2 0\n 1\n", "row 4 has 1 fields"],
    ["dose,cured\n1,1\n2,0\n5%,1\n", '"5%" is not a number'],
    ['dose,cured\n1,1\n"2,0\n3,1\n', "row 3: quoted field unterminated"],
    ["dose,cured\n1,some\n2,all\n", 'column "cured" must hold numbers, but holds text, such as "some"'],
    ["dose,cure\n1,1\n", 'Did you mean "cure"'],
    ["dose,cured,Cured \n1,1,0\n", "2 columns are named"],
    ["dose,cured\n", "no complete rows"],
    [Buffer.from("d\xf6se,cured\n1,1\n", "latin1"), "not UTF-8"],
  ])("is rejected with its cause: %j", (text, message) =>
    expect(() => readCsvText(text, { y: "CURED" })).toThrow(message),
  );

  test("loses its incomplete rows with dropMissing", () => {
    expect(readCsvText("dose,cured\n1,1\n?,0\n", { dropMissing: true })).toMatchObject({
      droppedRowNumbers: [3],
      rowNumbers: [2],
    });
  });

  test("takes an ambiguous decimal mark from the option", () => {
    expect([...readCsvText("dose;cured\n1,250;1\n", { decimal: "," }).x[0].values]).toEqual([1.25]);
  });

  test.each([[["Total", "Partial"]], [["Total", "Partial", "Total"]]])("keeps Total as a level in %j", (levels) => {
    const text = ["surgery,cured", ...levels.map((level) => `${level},1`)].join("\n");
    expect(readCsvText(text).rowNumbers).toHaveLength(levels.length);
  });
});

describe("a column's type", () => {
  const readColumn = (cells, options) =>
    readCsvText(`x,cured\n${cells.map((cell) => `${cell},1`).join("\n")}\n`, options).x[0];

  test.each([
    [["F", "M", " F"], "category", [0, 1, 0]],
    [["F", "N", "T"], "category", [0, 1, 2]],
    [["F", "T", "true"], "logical", [0, 1, 1]],
    [["None", "Some", "-"], "category", [1, 2, 0]],
    [["0", "1", "3+", "2", "3+", "3+"], "category", [0, 1, 3, 2, 3, 3]],
    [['"4"', '"6"', '"rotary"', '"4"'], "category", [0, 1, 2, 0]],
    [['"4"', '"6"', '"4"'], "number", [4, 6, 4]],
    [["(1)", "(2)", "2-"], "category", [0, 1, 2]],
    [['"1970-01-02"', '"1970-01-01"'], "date", [86_400_000, 0]],
  ])("for %j is %s", (cells, type, values) =>
    expect(readColumn(cells)).toMatchObject({ type, values: Float64Array.from(values) }),
  );

  test("stays numeric with one word, which is an error even with dropMissing", () => {
    expect(() => readColumn([1, 2, "3kg", 4], { dropMissing: true })).toThrow(
      'row 4, column "x": "3kg" is not a number',
    );
  });

  test.each([[["1", "2", "3kg"]], [["01/02/2024", "2024-01-15"]]])("is category on request for %j", (cells) => {
    expect(readColumn(cells, { categories: ["x"] }).levels).toEqual(cells);
  });

  test.each([
    ["logical", ["yes", "9", "no"]],
    ["category", ["a", "9", "b"]],
    ["date", ["2024-01-15", "9999-12-31", "2024-01-16"]],
  ])("is %s after a missing mark is dropped", (type, cells) => {
    const column = readColumn(cells, { missing: [cells[1]], dropMissing: true });
    expect(column.type).toBe(type);
    expect(column.values).toHaveLength(2);
  });
});

test.each([
  ["non-integer values", "X,Z,cured\n1.5,1,1\n2,1,0\n"],
  ["repeated values", "X,Z,cured\n1,1,1\n1,2,0\n"],
  ["no other covariate", "X,cured\n1,1\n2,0\n"],
])("a first column named X is a covariate, not an index, with %s", (_, text) => {
  expect(readCsvText(text).x[0].name).toBe("X");
});

describe("a file of several chunks, whose numbers are stored without their text", () => {
  const values = Array.from({ length: 40_000 }, (_, index) => (index + 1) / 8);
  const lines = values.map((value, index) => `${String(value).replace(".", ",")};"a;\n${index % 3}";1`);
  const createText = (lastLine) => `x;kind;cured\n${[...lines, lastLine].join("\n")}\n`;

  test("gives every value and row number", () => {
    const { x, missingCounts, rowNumbers } = readCsvText(createText("NA;b;1"), { dropMissing: true });
    expect([...x[0].values]).toEqual(values);
    expect([...x[1].values]).toEqual(values.map((_, index) => index % 3));
    expect(missingCounts).toEqual([{ column: "x", count: 1 }]);
    expect(rowNumbers.at(-1)).toBe(40_001);
  });

  test.each([
    [{}, "0.5", 'row 40002, column "x": "0.5" has a decimal point'],
    [{ decimal: "," }, "0.5", 'row 40002, column "x": "0.5" does not have the decimal mark ","'],
    [{ missing: ["-999"] }, "-999,0", 'row 40002, column "x": "-999" is missing'],
  ])("with the options %j rejects %s in its last row", (options, cell, message) => {
    expect(() => readCsvText(createText(`${cell};b;1`), options)).toThrow(message);
  });
});
