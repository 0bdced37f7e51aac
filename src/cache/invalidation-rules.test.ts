import { describe, expect, test } from "vitest";
import { ABSENT } from "../user-code/dependencies/dependency.js";
import { applyChangeRules, checkCode, checkMemory, checkTimeLimit, isRepeatableFailure } from "./invalidation-rules.js";

describe("a changed dependency", () => {
  const getCause = (kind, currentHash = "2.0") =>
    applyChangeRules({ dependency: { kind, name: "item", hash: "1.0" }, currentHash, script: "/project/sim.R" });

  test.each([
    ["definition", "definition-changed", "item, which their code in sim.R uses, has changed"],
    ["sourced-file", "definition-changed", "item, which their code loads, has changed"],
    ["top-level", "top-level-changed", "a top-level statement of sim.R has changed"],
    ["file", "file-changed", "item, which their code reads, has changed"],
    ["directory", "file-changed", "item, which their code reads, has changed"],
    ["variable", "environment-changed", "the environment variable item has changed"],
    ["package", "package-changed", "item has changed (1.0 → 2.0)"],
  ])("of kind %s invalidates by the rule %s", (kind, rule, detail) => {
    expect(getCause(kind)).toMatchObject({ rule, detail });
  });

  test.each(["source", "unrecorded"])("of kind %s invalidates nothing", (kind) => {
    expect(getCause(kind)).toBeUndefined();
  });

  test.each(["variable", "package"])("of kind %s is local to the machine", (kind) => {
    expect(getCause(kind).isLocal).toBe(true);
  });

  test.each(["definition", "sourced-file", "top-level", "file", "directory"])("of kind %s is not local", (kind) => {
    expect(getCause(kind).isLocal).toBeFalsy();
  });

  test.each(["file", "directory"])("that is an absent %s is local to the machine", (kind) => {
    expect(getCause(kind, ABSENT)).toMatchObject({ rule: "file-changed", isLocal: true });
  });
});

describe("checkCode", () => {
  const stored = { code: "a", revision: 2 };

  test("accepts an equal code hash and revision", () => {
    expect(checkCode(stored, { ...stored })).toBeUndefined();
  });

  test.each([{ code: "b" }, { revision: 3 }, { revision: 1 }])("invalidates if the current state has %o", (change) => {
    expect(checkCode(stored, { ...stored, ...change })).toMatchObject({ rule: "code-changed" });
  });
});

test.each([
  ["error", true],
  ["not-finite", true],
  ["timeout", false],
  ["crash", false],
  ["memory", false],
])("isRepeatableFailure of kind %s is %s", (kind, expected) => {
  expect(isRepeatableFailure({ kind, cause: "" })).toBe(expected);
});

describe("checkTimeLimit", () => {
  const timeout = { kind: "timeout", cause: "", limit: 5 };

  test.each([6, undefined])("invalidates a timeout at 5 s if the time limit is %s", (timeLimit) => {
    expect(checkTimeLimit(timeout, timeLimit)).toMatchObject({ rule: "time-limit-raised" });
  });

  test.each([4, 5])("keeps a timeout at 5 s if the time limit is %s", (timeLimit) => {
    expect(checkTimeLimit(timeout, timeLimit)).toBeUndefined();
  });

  test("keeps a failure that is not a timeout", () => {
    expect(checkTimeLimit({ kind: "error", cause: "" }, 6)).toBeUndefined();
  });
});

describe("checkMemory", () => {
  test.each([
    ["memory", "any cause"],
    ["crash", "R was killed by signal 9"],
    ["crash", "Worker terminated due to reaching memory limit"],
    ["error", "MemoryError"],
    ["error", "cannot allocate vector of size 8.0 Gb"],
  ])("invalidates a failure of kind %s with the cause %j", (kind, cause) => {
    expect(checkMemory({ kind, cause })).toMatchObject({ rule: "out-of-memory" });
  });

  test.each([
    ["crash", "R was killed by signal 11"],
    ["error", "the design cannot allocate 7 patients to 2 equal arms"],
    ["error", "NameError: MemoryErrors is not defined"],
  ])("keeps a failure of kind %s with the cause %j", (kind, cause) => {
    expect(checkMemory({ kind, cause })).toBeUndefined();
  });
});
