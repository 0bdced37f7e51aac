import { expect, test } from "vitest";
import { copyDeeply } from "./copy.js";

test.for([
  ["a typed array", () => Float64Array.of(1, 2)],
  ["an array", () => [1, 2]],
  ["a Buffer", () => Buffer.from([1, 2])],
] as const)("a copy shares no element of %s, in a flat record or in a nested one", ([, createColumn]) => {
  const [flat, nested] = [{ y: createColumn(), k: 3 }, { inner: { y: createColumn() } }];
  copyDeeply(flat).y[0] = 9;
  copyDeeply(nested).inner.y[0] = 9;
  expect(copyDeeply(flat)).toEqual({ y: createColumn(), k: 3 });
  expect(copyDeeply(nested)).toEqual({ inner: { y: createColumn() } });
});

test("a copy of a factor has its levels", () => {
  const arm = Object.defineProperty(["b"], "levels", { value: ["a", "b"] });
  expect(copyDeeply({ arm }).arm).toHaveProperty("levels", ["a", "b"]);
});
