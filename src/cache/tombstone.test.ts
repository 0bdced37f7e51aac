import { describe, expect, test } from "vitest";
import { ALL_REPLICATIONS } from "../model/shard.js";
import { applyTombstone } from "./tombstone.js";

const ODD_SHARD = { index: 1, count: 2 };

/** The values are "a": 11, 12, 13 and "b/estimate": 21, 22, 23, for replications 1 to 3. */
const createBatch = (fields) => ({
  code: "code",
  series: ["a", "b/estimate"],
  replications: [1, 2, 3],
  values: Float64Array.of(11, 12, 13, 21, 22, 23),
  failures: [],
  pictures: [],
  ...fields,
});

describe("a tombstone of values", () => {
  test("removes a batch with a listed code hash", () => {
    expect(applyTombstone(createBatch(), { kind: "values", codes: ["other", "code"] })).toEqual([]);
  });

  test("keeps a batch with another code hash", () => {
    expect(applyTombstone(createBatch(), { kind: "values", codes: ["other"] })).toEqual([createBatch()]);
  });
});

describe("a tombstone of failures", () => {
  const error = { kind: "error", cause: "singular matrix" };
  const failedBatch = createBatch({
    values: new Float64Array(6).fill(Number.NaN),
    failures: Array.from({ length: 6 }, (_, index) => [index, error]),
  });

  function listRemainingIndices(fields) {
    const [{ failures }] = applyTombstone(failedBatch, { kind: "failures", codes: ["code"], ...fields });
    return failures.map(([index]) => index);
  }

  test("keeps timeouts, which would cost their whole limit again", () => {
    const timeout = [1, { kind: "timeout", cause: "slow", limit: 1 }];
    const [{ failures }] = applyTombstone(createBatch({ failures: [[0, error], timeout] }), {
      kind: "failures",
      codes: ["code"],
    });
    expect(failures).toEqual([timeout]);
  });

  test("keeps the values", () => {
    expect(applyTombstone(createBatch(), { kind: "failures", codes: ["code"] })).toEqual([createBatch()]);
  });

  test("with no scope removes every error", () => {
    expect(listRemainingIndices()).toEqual([]);
  });

  test("keeps the errors of another code hash", () => {
    expect(listRemainingIndices({ codes: ["other"] })).toEqual([0, 1, 2, 3, 4, 5]);
  });

  test("keeps the errors of other shards", () => {
    expect(listRemainingIndices({ scope: { ids: ["a", "b"], shard: ODD_SHARD } })).toEqual([1, 4]);
  });

  test("keeps the errors of other series", () => {
    expect(listRemainingIndices({ scope: { ids: ["b"], shard: ALL_REPLICATIONS } })).toEqual([0, 1, 2]);
  });
});

describe("a tombstone of series", () => {
  const applySeriesTombstone = (fields, batch = createBatch()) =>
    applyTombstone(batch, { kind: "series", ids: ["b"], shard: ALL_REPLICATIONS, last: 3, ...fields });
  const listRemainingValues = (fields) => applySeriesTombstone(fields).flatMap(({ values }) => [...values]);

  test("removes only the outputs of the listed series", () => {
    expect(listRemainingValues()).toEqual([11, 12, 13]);
  });

  test("keeps the replications after `last`", () => {
    expect(listRemainingValues({ last: 2 })).toEqual([11, 12, 13, 23]);
  });

  test("keeps the replications of other shards", () => {
    expect(listRemainingValues({ shard: ODD_SHARD })).toEqual([11, 12, 13, 22]);
  });

  test("does not duplicate the unlisted series", () => {
    expect(listRemainingValues({ ids: ["absent"], last: 1 })).toEqual([11, 12, 13, 21, 22, 23]);
  });

  test("returns no empty batch", () => {
    expect(applySeriesTombstone({ ids: ["a", "b"] })).toEqual([]);
  });

  test("removes only the fit plots of the listed cells", () => {
    const batch = createBatch({
      pictures: [
        ["listed", []],
        ["unlisted", []],
      ],
    });
    const parts = applySeriesTombstone({ ids: ["listed"] }, batch);
    expect(parts.flatMap(({ pictures }) => pictures)).toEqual([["unlisted", []]]);
  });
});
