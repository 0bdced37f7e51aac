import { expect, test } from "vitest";
import { compileFormula, FUNCTION_NAMES, parseFormula } from "../../formula/formula.js";
import { stream } from "../../numerics/random.js";
import { inferFormulaSign } from "./formula-sign.js";

/** a to d are nonnegative, p is a proportion, s has either sign, and k is a setting of 2. */
const RANGES = new Map([
  ...["a", "b", "c", "d"].map((name) => [name, [0, Infinity]]),
  ["p", [0, 1]],
  ["s", [-Infinity, Infinity]],
]);
const INDEXES = Object.fromEntries([...RANGES.keys()].map((name, i) => [name, i]));
const compile = (text) => compileFormula(parseFormula(text, INDEXES, { k: 2 }).code);
const inferSign = (text) => inferFormulaSign(text, RANGES, new Map([["k", 2]]), compile(text));

test.each([
  "(a + b + c + d)/4",
  "a*b / (c + d)",
  "(a - b)^k",
  "(s - a) * (s - a)",
  "sqrt(s)",
  "abs(s) + exp(s)",
  "1 - p",
  "-log(p)",
  "log(1 + a)",
  "max(s, 0)",
  "if(s > 0, a, 1)",
  "s < a",
  "1 + sin(s)",
  "sum(i, 1, k, a^i)",
])("%s is nonnegative", (text) => {
  expect(inferSign(text)).toBe("nonnegative");
});

test.each(["a - b", "a + b + c - d", "log(a)", "s^3", "a / s", "min(s, 1)", "-a"])("%s is signed", (text) => {
  expect(inferSign(text)).toBe("signed");
});

test.each(["max(a, b) - a", "1e9 - a"])("the sign of %s is unknown", (text) => {
  expect(inferSign(text)).toBe("unknown");
});

test("no random formula that is called nonnegative has a negative value", () => {
  const random = stream("formula signs");
  const drawElement = (list) => list[Math.floor(random() * list.length)];
  const ARITIES = { if: 3, max: 2, min: 2, mod: 2, pow: 2 };
  const generateFormula = (depth) => {
    if (depth === 0) return drawElement([...RANGES.keys(), "k", "0", "0.5", "3", "(-1)"]);
    if (random() < 0.6)
      return `(${generateFormula(depth - 1)} ${drawElement(["+", "-", "*", "/", "^"])} ${generateFormula(depth - 1)})`;
    const name = drawElement(FUNCTION_NAMES);
    return `${name}(${Array.from({ length: ARITIES[name] ?? 1 }, () => generateFormula(depth - 1)).join(", ")})`;
  };
  const drawValue = ([min, max]) => Math.min(max, Math.max(min, (random() - 0.3) * drawElement([1, 3, 30])));
  const proven = Array.from({ length: 2000 }, (_, i) => generateFormula(1 + (i % 3))).filter(
    (text) => inferSign(text) === "nonnegative",
  );
  expect(proven.length).toBeGreaterThan(500);
  const counterexamples = proven.filter((text) => {
    const evaluate = compile(text);
    const values = Array.from({ length: 50 }, () => evaluate([...RANGES.values()].map(drawValue)));
    return values.some((value) => Number.isFinite(value) && value < -1e-9);
  });
  expect(counterexamples).toEqual([]);
});
