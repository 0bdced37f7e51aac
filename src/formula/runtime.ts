import { entropy, normalCdf, pow } from "../numerics/special.js";
import { InputError } from "../util/errors.js";
import { FORMULA_LIMITS } from "./parser.js";

// The functions that generated code calls, each under its name with an underscore as prefix.

/** The bounds of a sum may miss an integer by this much, as log(8)/log(2) does. */
const BOUND_TOLERANCE = 1e-9;

interface FormulaFunction {
  evaluate(...operands: number[]): number;
  /** A variadic function takes two or more arguments. */
  arity: number | "variadic";
}

interface ConditionOperator {
  name: string;
  evaluate(a: number, b: number): number;
}

function selectBranch(condition: number, valueIfTrue: number, valueIfFalse: number): number {
  if (Number.isNaN(condition)) return condition;
  return condition !== 0 ? valueIfTrue : valueIfFalse;
}

export const FUNCTIONS: Record<string, FormulaFunction> = {
  abs: { evaluate: Math.abs, arity: 1 },
  acos: { evaluate: Math.acos, arity: 1 },
  asin: { evaluate: Math.asin, arity: 1 },
  atan: { evaluate: Math.atan, arity: 1 },
  ceil: { evaluate: Math.ceil, arity: 1 },
  cos: { evaluate: Math.cos, arity: 1 },
  cosh: { evaluate: Math.cosh, arity: 1 },
  entropy: { evaluate: entropy, arity: 1 },
  exp: { evaluate: Math.exp, arity: 1 },
  floor: { evaluate: Math.floor, arity: 1 },
  if: { evaluate: selectBranch, arity: 3 },
  log: { evaluate: Math.log, arity: 1 },
  log10: { evaluate: Math.log10, arity: 1 },
  log2: { evaluate: Math.log2, arity: 1 },
  logistic: { evaluate: (z) => 1 / (1 + Math.exp(-z)), arity: 1 },
  max: { evaluate: Math.max, arity: "variadic" },
  min: { evaluate: Math.min, arity: "variadic" },
  mod: { evaluate: (a, b) => a - b * Math.floor(a / b), arity: 2 },
  pnorm: { evaluate: normalCdf, arity: 1 },
  pow: { evaluate: pow, arity: 2 },
  round: { evaluate: Math.round, arity: 1 },
  sign: { evaluate: Math.sign, arity: 1 },
  sin: { evaluate: Math.sin, arity: 1 },
  sinh: { evaluate: Math.sinh, arity: 1 },
  sqrt: { evaluate: Math.sqrt, arity: 1 },
  tan: { evaluate: Math.tan, arity: 1 },
  tanh: { evaluate: Math.tanh, arity: 1 },
};

/** The operator gives 1 or 0, but NaN if either operand is NaN, so that a condition cannot hide a NaN. */
function defineOperator(name: string, predicate: (a: number, b: number) => boolean): ConditionOperator {
  return { name, evaluate: (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? Number.NaN : +predicate(a, b)) };
}

export const CONDITION_OPERATORS: Record<string, ConditionOperator> = {
  "<": defineOperator("lt", (a, b) => a < b),
  "<=": defineOperator("le", (a, b) => a <= b),
  ">": defineOperator("gt", (a, b) => a > b),
  ">=": defineOperator("ge", (a, b) => a >= b),
  "==": defineOperator("eq", (a, b) => a === b),
  "!=": defineOperator("ne", (a, b) => a !== b),
  "&&": defineOperator("and", (a, b) => a !== 0 && b !== 0),
  "||": defineOperator("or", (a, b) => a !== 0 || b !== 0),
};

/** Returns the range of the integers from `lower` to `upper`, inclusive. */
export function getIndexRange(lower: number, upper: number): { firstIndex: number; termCount: number } {
  // Adding 0 converts −0 to 0.
  const firstIndex = Math.ceil(lower - BOUND_TOLERANCE) + 0;
  return { firstIndex, termCount: Math.max(0, Math.floor(upper + BOUND_TOLERANCE) - firstIndex + 1) };
}

export function describeTermLimit(termCount: number): string {
  return `a sum has ${termCount} terms, past the limit of ${FORMULA_LIMITS.terms}`;
}

/** `outerTermCount` is the product of the term counts of the enclosing sums, so that the limit applies to the total. */
function evaluateSum(
  lower: number,
  upper: number,
  outerTermCount: number,
  evaluateTerm: (index: number, outerTermCount: number) => number,
): number {
  const { firstIndex, termCount } = getIndexRange(lower, upper);
  if (Number.isNaN(termCount)) return Number.NaN;
  const totalTermCount = outerTermCount * termCount;
  if (totalTermCount > FORMULA_LIMITS.terms) throw new InputError(describeTermLimit(totalTermCount));
  let total = 0;
  for (let i = 0; i < termCount; i++) total += evaluateTerm(firstIndex + i, totalTermCount);
  return total;
}

const RUNTIME_FUNCTIONS = [
  ...Object.entries(FUNCTIONS).map(([name, { evaluate }]) => ({ name, evaluate })),
  ...Object.values(CONDITION_OPERATORS),
  { name: "sum", evaluate: evaluateSum },
];

/** Compiles `code` as JavaScript, so it must come from `parseFormula`. */
export function compileFormula(code: string): (variables: ArrayLike<number>) => number {
  const bindRuntime = new Function(...RUNTIME_FUNCTIONS.map(({ name }) => `_${name}`), `return (v) => ${code};`);
  return bindRuntime(...RUNTIME_FUNCTIONS.map(({ evaluate }) => evaluate));
}
