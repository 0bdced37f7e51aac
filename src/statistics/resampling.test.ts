import { describe, expect, test } from "vitest";
import { expectFrequencies } from "../testing/statistics.js";
import { drawResamples } from "./resampling.js";

const listIndices = (length) => Array.from({ length }, (_, i) => i);

describe("resamples", () => {
  test("have the size of the sample", () => {
    expect(new Set(drawResamples([0, 5, 9]).map(({ length }) => length))).toEqual(new Set([3]));
  });

  test("repeat a replication a binomial number of times", () => {
    const counts = [0, 0, 0, 0];
    for (let start = 0; start < 60; start += 3)
      for (const rows of drawResamples([start, start + 1, start + 2])) counts[rows.filter((row) => row === 1).length]++;
    expectFrequencies(counts, [8 / 27, 12 / 27, 6 / 27, 1 / 27]);
  });

  test("of a sample that lacks one replication differ only in about as many rows as that one had", () => {
    const [whole, reduced] = [40, 39].map((length) => drawResamples(listIndices(length)));
    const countRow = (rows, row) => rows.filter((other) => other === row).length;
    const countChanges = (rows, b) =>
      listIndices(39).reduce((sum, row) => sum + Math.abs(countRow(rows, row) - countRow(reduced[b], row)), 0);
    expect(whole.map(countChanges)).toEqual(whole.map((rows) => Math.abs(countRow(rows, 39) - 1)));
  });
});
