import { expect, test } from "vitest";
import { SpecDocument } from "./document.js";

test.each([
  ["a byte order mark", "\ufeffa: 1\nb: 2\n"],
  ["Windows line endings", "a: 1\r\nb: 2\r\n"],
  ["carriage returns as line endings", "a: 1\rb: 2\r"],
  ["non-breaking spaces", "a:\u00a01\nb:\u00a02\n"],
  ["a merge key", "<<: { a: 1 }\nb: 2\n"],
])("a spec may contain %s", (_feature, text) => {
  expect(new SpecDocument("study.yaml", text).value).toEqual({ a: 1, b: 2 });
});

test.each([
  ["a value", ["b", "y"], "value", "4:6"],
  ["a key", ["b", "y"], "key", "4:3"],
  ["a list item", ["a", "x", 1], "value", "1:19"],
  ["a merged value", ["b", "x"], "value", "1:15"],
  ["a missing key's parent", ["b", "absent"], "value", "3:3"],
] as const)("an error has the position of %s", (_target, path, part, expectedPosition) => {
  const document = new SpecDocument("study.yaml", "a: &base { x: [1, 2] }\nb:\n  <<: *base\n  y: 3\n");
  document.addError(path, "invalid", part);
  expect(() => document.throwIfErrors()).toThrow(`study.yaml:${expectedPosition}: invalid`);
});
