import { expect, test } from "vitest";
import { compileFormula, parseFormula } from "./formula.js";

const evaluate = (text, x = 3) => compileFormula(parseFormula(text, { x: 0 }, { delta: -2 }).code)([x]);
test.each([
  ["-x^2", -9],
  ["-2^2", -4],
  ["(-x)^2", 9],
  ["2^3^2", 512],
  ["2 ^ -x * 8", 1],
  ["x**2", 9],
  ["delta^2 - delta", 6],
  ["1/2*x", 1.5],
  ["1e-3*x + .5", 0.503],
  ["if(x > 2 && !(x == 4), min(x, 2, 5), 0)", 2],
  ["mod(-1, x) + log(exp(1)) + cos(pi)", 2],
  ["!(x > 5) * 2 + (!x) * 7", 2],
  ["!x || x > 2", 1],
  ["(1 < 2) < x", 1],
  ["max(0,1-x)", 0],
  ["sum(j, 1, x, j^2)", 14],
  ["sum(j, 1, 3, sum(k, j, 3, x^k))", 3 + 2 * 9 + 3 * 27],
  ["sum(j, 1, x, sum(k, 1, 2, j*k))", 18],
  ["sum(j, 1, 1000, j)", 500500],
  ["sum(j, delta, log(125)/log(5), 1)", 6],
  ["sum(j, 0.5, 2.5, j)", 3],
  ["sum(j, 1, 0, j)", 0],
  ["sum(j, 1, sqrt(-x), j)", Number.NaN],
  ["if(log(-1) < 0, 0, 1)", Number.NaN],
])("%s evaluates to %d", (text, expected) => expect(evaluate(text)).toBe(expected));

test.each([
  ["process.exit(1)", "unknown function"],
  ["constructor", 'unknown name "constructor"'],
  ["toString(1)", 'unknown function "toString"'],
  ["x['a']", "[ is not an operator"],
  ["'1'", "expected a number or a name"],
  ["this", "unknown name"],
  ["ln(x)", 'Did you mean "log"'],
  ["sin(x, 1)", "takes 1 argument"],
  ["0 < x < 1", "do not chain"],
  ["2 x", "operator is missing"],
  ["min(0.5 x)", "missing between 0.5 and x. Write * for a product, or a comma"],
  ["min(x, 0,5)", "0,5 looks like one number"],
  ["if(!x > 0.5, 0.2, 0.8)", "Write !(x > ...) or (!x) > ..."],
  ["!2*x > 1", "the operand of ! is ambiguous"],
  ["x == 1 == 1", "do not chain"],
  ["x(1 - x)", "Is a * missing?"],
  ["sum(x, 1, 2, x)", "already has a value"],
  ["sum(1, 2)", "sum takes an index"],
  ["sum(j, 1, 2, j) + j", 'unknown name "j"'],
  ["sum(j, 1, 0, k)", 'unknown name "k"'],
  ["sum(j, 1, 1e12, j)", "past the limit of 1000000"],
  ["sum(j, 1, 100, sum(k, 1, 1000, sum(l, 1, 1000, x)))", "past the limit of 1000000"],
  ["x % 2", "not an operator"],
  ["min(x", "put quotes"],
])("%s is rejected with %j", (text, message) => expect(() => evaluate(text)).toThrow(message));

test.each([
  ["prefix operators", `${"-".repeat(300)}x`],
  ["parentheses", `${"(".repeat(4900)}x${")".repeat(4900)}+${"-".repeat(195)}`],
])("deeply nested %s are rejected without a stack overflow", (_, text) => {
  expect(() => evaluate(text)).toThrow("deeper than the limit of 200");
});

test("an unrolled sum equals its loop, bit for bit", () => {
  const term = "2^(-j*0.7) * sin(2^j*pi*x)";
  for (const x of [0.1, 0.37, 0.9])
    expect(evaluate(`sum(j, 1, 12, ${term})`, x)).toBe(evaluate(`sum(j, 1, 12 + 0*x, ${term})`, x));
});

test("the generated code, which is part of cache keys, equals that of 0.1.0", () =>
  expect(
    parseFormula("if(!(x >= 1e-3) || -x**2 != delta, 1/2*pi - +x, max(x, .5))", { x: 0 }, { delta: -2 }).code,
  ).toBe(
    "_if(_or(_eq(_ge(v[0],(0.001)),0),_ne((-_pow(v[0],(2))),(-2))),((((1)/(2))*(3.141592653589793))-(+v[0])),_max(v[0],(0.5)))",
  ));
