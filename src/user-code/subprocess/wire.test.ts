import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodeMessage, encodeMessage, Vector } from "./wire.js";

const text = fc.string({ unit: "grapheme" }).filter((string) => !string.includes("\0"));
/** Pairs of a value to encode and the expected result of decoding it. */
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: "small" },
    fc.constant([null, null]),
    fc.float64Array().map((items) => [items, items]),
    fc.int32Array().map((items) => [items, items]),
    fc.array(fc.boolean()).map((items) => [new Vector(items), items]),
    fc.array(fc.option(text)).map((items) => [new Vector(items), items]),
    fc.array(tie("value"), { maxLength: 4 }).map((pairs) => [0, 1].map((side) => pairs.map((pair) => pair[side]))),
    fc
      .array(fc.tuple(text, tie("value")), { maxLength: 4 })
      .map((entries) => [0, 1].map((side) => Object.fromEntries(entries.map(([name, pair]) => [name, pair[side]])))),
  ),
}));

test("decoding inverts encoding, bit for bit", async () => {
  await fc.assert(
    fc.property(value, ([input, expected]) => void expect(decodeMessage(encodeMessage(input))).toEqual(expected)),
    { seed: 1, numRuns: 300 },
  );
});

function expectDecodedOrRejected(bytes) {
  try {
    decodeMessage(bytes);
  } catch (error) {
    expect(error.message).toContain("reply is damaged");
  }
}

test("a truncated reply is rejected", async () => {
  await fc.assert(
    fc.property(value, fc.nat(), ([input], length) => {
      const bytes = encodeMessage(input);
      expect(() => decodeMessage(bytes.subarray(0, length % bytes.length))).toThrow("reply is damaged");
    }),
    { seed: 2, numRuns: 1000 },
  );
});

test("a reply with a corrupt byte is decoded, or rejected as damaged", async () => {
  await fc.assert(
    fc.property(value, fc.nat(), fc.nat(255), ([input], index, byte) => {
      const bytes = encodeMessage(input);
      bytes[index % bytes.length] = byte;
      expectDecodedOrRejected(bytes);
    }),
    { seed: 2, numRuns: 1000 },
  );
});

test("any sequence of tags and counts is decoded, or rejected as damaged", async () => {
  const wordArrays = fc.array(fc.oneof(fc.integer({ min: -1, max: 8 }), fc.constantFrom(2 ** 31 - 1, -(2 ** 31))));
  await fc.assert(
    fc.property(wordArrays, (integers) => expectDecodedOrRejected(Buffer.from(Int32Array.from(integers).buffer))),
    { seed: 3, numRuns: 1000 },
  );
});

test("unbounded nesting is rejected", () => {
  const listHeader = encodeMessage([null]).subarray(0, 8);
  expect(() => decodeMessage(Buffer.concat(new Array(20_000).fill(listHeader)))).toThrow("reply is damaged");
});
