import { expect } from "vitest";

function createCloseMatcher(expected, digits = 10) {
  if (Number.isFinite(expected)) return expect.closeTo(expected, digits);
  if (Array.isArray(expected)) return expected.map((item) => createCloseMatcher(item, digits));
  if (expected?.constructor !== Object) return expected;
  return Object.fromEntries(Object.entries(expected).map(([name, item]) => [name, createCloseMatcher(item, digits)]));
}

/** Asserts as `toMatchObject` does, except that numbers at any depth need only agree to `digits` decimals. */
export function expectClose(actual, expected, digits) {
  expect({ value: ArrayBuffer.isView(actual) ? [...actual] : actual }).toMatchObject({
    value: createCloseMatcher(expected, digits),
  });
}
