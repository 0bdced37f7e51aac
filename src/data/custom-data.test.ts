import { describe, expect, test } from "vitest";
import { createStreamFactory } from "../numerics/random.js";
import { createFixedSizeData, readSample, UNKNOWN_TRUTH } from "./custom-data.js";

const X = Float64Array.of(0.1, 0.2);

describe("readSample", () => {
  test("orders the covariates by their numbers", () => {
    expect(readSample({ x2: Int32Array.of(3, 4), x1: X, y: X }, 2).columns).toEqual([X, Float64Array.of(3, 4)]);
  });

  test("ignores the columns that are not covariates", () => {
    expect(readSample({ id: ["a", "b"], x1: X, y: X }, 2).columns).toEqual([X]);
  });

  test("accepts x as the only covariate", () => {
    expect(readSample({ x: X, y: X }, 2).columns).toEqual([X]);
  });

  test("converts logicals to 0 and 1", () => {
    expect(readSample({ x1: X, y: [true, false] }, 2).y).toEqual(Float64Array.of(1, 0));
  });

  test.each([
    [{ x1: X, outcome: X }, "but lack y. They have x1, outcome"],
    [{ age: X, y: X }, "but lack x1"],
    [{ x1: X, x3: X, y: X }, "but lack x2"],
    [{ x1: Float64Array.of(1), y: Float64Array.of(1) }, "the column x1 must have n = 2 values, but has 1"],
    [{ x1: X, y: ["0", "1"] }, 'the column y must be a finite number, but is "0" in row 1'],
    [{ x1: X, y: Float64Array.of(0, Number.NaN) }, "the column y must be a finite number, but is NaN in row 2"],
    [{ x1: X, y: Float64Array.of(0, 1e200) }, "must be below 1e+140 in absolute value, but is 1e+200 in row 2"],
  ])("rejects the invalid columns %#", (columns, message) => {
    expect(() => readSample(columns, 2)).toThrow(message);
  });
});

describe("a data set of fixed size", () => {
  const data = createFixedSizeData(UNKNOWN_TRUTH, createStreamFactory([]), 2, () => readSample({ x: X, y: X }, 2));

  test("gives a prefix as a smaller sample", () => {
    expect(data.sample(1).y).toEqual(Float64Array.of(0.1));
  });

  test("rejects a larger sample", () => {
    expect(() => data.sample(3)).toThrow("this data set's size, 2, but n is 3");
  });
});
