import * as fc from "fast-check";
import { expect, test } from "vitest";
import { pow } from "../numerics/special.js";
import { InputError } from "../util/errors.js";
import { compileFormula, parseFormula } from "./formula.js";

const X = 1.75;
const DELTA = -2;
const evaluate = (text) => compileFormula(parseFormula(text, { x: 0 }, { delta: DELTA }).code)([X]);

const [OR, AND, EQUALITY, ORDER, SUM, PRODUCT, SIGN, POWER, ATOM] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const createCondition = (predicate) => (a, b) =>
  Number.isNaN(a) || Number.isNaN(b) ? Number.NaN : Number(predicate(a, b));

/** Each operator with its precedence, the minimum precedence of its left and right operands, and its function. */
const INFIX_OPERATORS = [
  ["||", OR, OR, AND, createCondition((a, b) => Boolean(a || b))],
  ["&&", AND, AND, EQUALITY, createCondition((a, b) => Boolean(a && b))],
  ["==", EQUALITY, ORDER, ORDER, createCondition((a, b) => a === b)],
  ["!=", EQUALITY, ORDER, ORDER, createCondition((a, b) => a !== b)],
  ["<", ORDER, SUM, SUM, createCondition((a, b) => a < b)],
  ["<=", ORDER, SUM, SUM, createCondition((a, b) => a <= b)],
  [">", ORDER, SUM, SUM, createCondition((a, b) => a > b)],
  [">=", ORDER, SUM, SUM, createCondition((a, b) => a >= b)],
  ["+", SUM, SUM, PRODUCT, (a, b) => a + b],
  ["-", SUM, SUM, PRODUCT, (a, b) => a - b],
  ["*", PRODUCT, PRODUCT, SIGN, (a, b) => a * b],
  ["/", PRODUCT, PRODUCT, SIGN, (a, b) => a / b],
  ["^", POWER, ATOM, SIGN, pow],
  ["**", POWER, ATOM, SIGN, pow],
];

const createAtom = (text, value) => ({ text, value, precedence: ATOM });
const parenthesise = ({ text, precedence }, minPrecedence) => (precedence < minPrecedence ? `(${text})` : text);

/** Generates a formula with minimal parentheses, together with its expected value. */
const { formula } = fc.letrec((tie) => {
  const subformula = tie("formula");
  const infix = fc
    .tuple(fc.constantFrom(...INFIX_OPERATORS), subformula, subformula, fc.constantFrom("", " "))
    .map(([[symbol, precedence, minLeft, minRight, apply], left, right, space]) => ({
      text: [parenthesise(left, minLeft), symbol, parenthesise(right, minRight)].join(space),
      value: apply(left.value, right.value),
      precedence,
    }));
  const numbers = ["0", "2", "3.", ".5", "1e-3", "2.5E+1", "007"].map((text) => createAtom(text, Number(text)));
  return {
    formula: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(...numbers, createAtom("x", X), createAtom("delta", DELTA), createAtom("pi", Math.PI)),
      { arbitrary: infix, weight: 6 },
      subformula.map((operand) => ({
        text: `-${parenthesise(operand, SIGN)}`,
        value: -operand.value,
        precedence: SIGN,
      })),
      subformula.map((operand) =>
        createAtom(`(!${parenthesise(operand, ATOM)})`, createCondition((a) => a === 0)(operand.value, 0)),
      ),
      fc
        .tuple(subformula, subformula)
        .map(([a, b]) => createAtom(`min(${a.text}, ${b.text})`, Math.min(a.value, b.value))),
    ),
  };
});

test("a formula evaluates to the value of its syntax tree, also as the term of a sum", async () => {
  const property = fc.property(formula, ({ text, value }) => {
    expect(evaluate(text), text).toBe(value);
    expect(evaluate(`sum(j, 1, 2, j * (${text}))`), text).toBe(0 + value + 2 * value);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test("arbitrary text evaluates to a number or throws an InputError with a cause", async () => {
  const tokens = [
    ..."()(),,+-*/^!<=&|.;$[]'\\ x1ej",
    "sum(",
    "if(",
    "max(",
    "1e999",
    "constructor",
    "__proto__",
    "v",
    "−",
  ];
  const randomTokens = fc.array(fc.constantFrom(...tokens), { maxLength: 3 }).map((parts) => parts.join(""));
  const mutatedFormula = fc
    .tuple(formula, fc.nat(), fc.nat(2), randomTokens)
    .map(([{ text }, position, deletedCount, inserted]) => {
      const offset = position % text.length;
      return text.slice(0, offset) + inserted + text.slice(offset + deletedCount);
    });
  const outcomes = { rejected: 0, evaluated: 0 };
  const property = fc.property(fc.oneof(mutatedFormula, randomTokens, fc.string({ unit: "binary" })), (text) => {
    let value: unknown;
    try {
      value = evaluate(text);
    } catch (error) {
      expect(error, text).toBeInstanceOf(InputError);
      expect(error.message).toMatch(/^in the formula ".*": \S/s);
      outcomes.rejected++;
      return;
    }
    expect(value, text).toBeTypeOf("number");
    outcomes.evaluated++;
  });
  await fc.assert(property, { seed: 2, numRuns: 2000 });
  expect(Math.min(outcomes.rejected, outcomes.evaluated)).toBeGreaterThan(50);
});
