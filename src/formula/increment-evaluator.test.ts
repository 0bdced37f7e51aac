import { describe, expect, test } from "vitest";
import { expectNear } from "../testing/statistics.js";
import { compileFormula, FUNCTION_NAMES, parseFormula } from "./formula.js";
import { compileIncrementFunction } from "./increment-evaluator.js";
import { FUNCTIONS } from "./runtime.js";
import { getLogMagnitude, toNumber } from "./scaled-number.js";
import { substituteConstants } from "./substitute.js";

const compilePlain = (text, constants) => compileFormula(parseFormula(text, { m: 0 }, constants).code);

const ARGUMENTS_BY_ARITY = { 1: "m / 10", 2: "m / 3, 1.5", 3: "m > 3, m, 1 / m", variadic: "m, 3.2, 7 - m" };
const FORMULAS = [
  ...FUNCTION_NAMES.map((name) => `${name}(${ARGUMENTS_BY_ARITY[FUNCTIONS[name].arity]})`),
  ...["<", "<=", ">", ">=", "==", "!=", "&&", "||"].map((operator) => `m ${operator} 3`),
  "sinh(m) + tanh(m) * pnorm(-m) - !m",
  "(-m)^3 + m^m + pi",
  "sum(j, 1, 4, j / (m + j))",
];

describe.each(FORMULAS)("%s", (text) => {
  const [evaluate, evaluatePlain] = [compileIncrementFunction(text, "m"), compilePlain(text)];

  test.each([0.01, 1])("has the compiled formula's change over a step of %d", (step) => {
    expectNear(toNumber(evaluate(3, step).change), evaluatePlain([3 + step]) - evaluatePlain([3]), 1e-12);
  });

  test("has the compiled formula's value", () => {
    expectNear(toNumber(evaluate(3, 1).start), evaluatePlain([3]), 1e-14);
  });
});

test.each([
  ["(m + 1)^(-1/4)", 1e200, Math.log(0.25) - 1.25 * Math.log(1e200)],
  ["1 / log(m)", 1e100, -Math.log(1e100) - 2 * Math.log(Math.log(1e100))],
  ["1 / (1 + m^2)", 1e250, Math.LN2 - 3 * Math.log(1e250)],
  ["exp(-m / 1e15)", 0, -Math.log(1e15)],
  ["exp(-m)", 5000, -5000 + Math.log1p(-Math.exp(-1))],
  ["pnorm(-log(m))", 1e30, -(Math.log(1e30) ** 2 + Math.log(2 * Math.PI)) / 2 - Math.log(1e30)],
  ["logistic(2000 - m)", 0, -2000 + Math.log(Math.E - 1)],
])("the change of %s from m = %d to m + 1 has its relative precision", (text, m, expectedLogChange) => {
  expectNear(getLogMagnitude(compileIncrementFunction(text, "m")(m, 1).change), expectedLogChange, 1e-11);
});

test("a sum whose bound depends on the variable is rejected", () => {
  expect(() => compileIncrementFunction("sum(j, 0, m, j)", "m")(3, 1)).toThrow("must have constant bounds");
});

describe("substituteConstants", () => {
  test("has the format that stream keys depend on", () => {
    expect(substituteConstants("(m+1)**-a/max( m,2)", { a: -0.5 })).toBe("((m + 1) ^ (-(-0.5))) / max(m, 2)");
  });

  test.each(["a^2 - -m^a2", "2 - (m - a) / (m * a)", "(!(m > a)) + sum(j, 1, 3, a * j)"])(
    "preserves the value of %s",
    (text) => {
      const constants = { a: -3, a2: 2 };
      expect(compilePlain(substituteConstants(text, constants))([5])).toBe(compilePlain(text, constants)([5]));
    },
  );
});
