import { compileFormula, parseFormula } from "../../formula/formula.js";
import { parseSyntaxTree, type SyntaxNode } from "../../formula/parser.js";
import { stream } from "../../numerics/random.js";
import { pow } from "../../numerics/special.js";
import type { Interval } from "../../statistics/bounded.js";
import { toCanonicalJson } from "../../util/canonical.js";
import { InputError } from "../../util/errors.js";

// Whether a formula can be negative. Interval arithmetic proves that it cannot, and a negative value proves that it can.

export type FormulaSign = "nonnegative" | "signed" | "unknown";

type Ranges = ReadonlyMap<string, Interval>;

const REAL_LINE: Interval = [-Infinity, Infinity];
const INDICATOR_RANGE: Interval = [0, 1];
/** Increasing functions, each with the lower end of its domain. */
const INCREASING_FUNCTIONS = new Map([
  ...["atan", "ceil", "exp", "floor", "logistic", "pnorm", "round", "sign", "sinh", "tanh"].map(
    (name) => [name, -Infinity] as const,
  ),
  ...["log", "log10", "log2", "sqrt"].map((name) => [name, 0] as const),
]);
const FIXED_RANGES = new Map<string, Interval>([
  ["acos", [0, Math.PI]],
  ["cos", [-1, 1]],
  ["cosh", [1, Infinity]],
  ["entropy", [0, Infinity]],
  ["sin", [-1, 1]],
]);

/** The values that each input takes in the search for a negative result, after clamping to its range. */
const PROBE_VALUES = [-1e6, -2, -0.5, -1e-6, 1e-6, 0.5, 2, 1e6];
/** All combinations of probe values are tried if there are at most this many, and otherwise this many random ones. */
const MAX_PROBE_COUNT = 512;

/** The smallest interval that contains `values`. */
function computeHull(values: number[]): Interval {
  return values.some(Number.isNaN) ? REAL_LINE : [Math.min(...values), Math.max(...values)];
}

/** The range of a function that is monotone in each of its two arguments. */
function evaluateCorners(left: Interval, right: Interval, evaluate: (a: number, b: number) => number): Interval {
  return computeHull(left.flatMap((a) => right.map((b) => evaluate(a, b))));
}

function multiplyRanges(left: Interval, right: Interval): Interval {
  // An infinite end is a limit of finite values, so its product with 0 is 0.
  return evaluateCorners(left, right, (a, b) => (a === 0 || b === 0 ? 0 : a * b));
}

function invertRange([min, max]: Interval): Interval {
  if (min >= 0) return [1 / Math.abs(max), 1 / Math.abs(min)];
  return max <= 0 ? [-1 / Math.abs(max), 1 / min] : REAL_LINE;
}

function computeAbsoluteRange([min, max]: Interval): Interval {
  return [Math.max(0, min, -max), Math.max(-min, max)];
}

function computePowerRange(base: Interval, exponent: Interval): Interval {
  const isConstant = exponent[0] === exponent[1];
  // A negative base gives a negative result only with an odd exponent. With a fraction it gives no number.
  if (base[0] < 0 && (!isConstant || Math.abs(exponent[0] % 2) === 1)) return REAL_LINE;
  const [min, max] = evaluateCorners(computeAbsoluteRange(base), exponent, pow);
  return [Math.max(0, min), max];
}

function computeInfixRange({ operator, left, right }: SyntaxNode & { kind: "infix" }, ranges: Ranges): Interval {
  const [a, b] = [left, right].map((operand) => computeRange(operand, ranges));
  switch (operator) {
    case "+":
      return computeHull([a[0] + b[0], a[1] + b[1]]);
    case "-":
      return computeHull([a[0] - b[1], a[1] - b[0]]);
    case "*":
      return toCanonicalJson(left) === toCanonicalJson(right) ? computePowerRange(a, [2, 2]) : multiplyRanges(a, b);
    case "/":
      return multiplyRanges(a, invertRange(b));
    case "^":
      return computePowerRange(a, b);
    default:
      return INDICATOR_RANGE;
  }
}

/** Only the sign of a sum is derived, since the number of its terms may vary. */
function computeSumRange([index, from, to, term]: SyntaxNode[], ranges: Ranges): Interval {
  const indexRange = computeHull([...computeRange(from, ranges), ...computeRange(to, ranges)]);
  const termRanges = new Map(ranges).set((index as SyntaxNode & { kind: "name" }).name, indexRange);
  return multiplyRanges(computeRange(term, termRanges), [0, Infinity]);
}

function computeCallRange({ name, operands }: SyntaxNode & { kind: "call" }, ranges: Ranges): Interval {
  if (name === "sum") return computeSumRange(operands, ranges);
  const inputs = operands.map((operand) => computeRange(operand, ranges));
  const domainStart = INCREASING_FUNCTIONS.get(name);
  if (domainStart !== undefined) {
    const evaluate = compileFormula(parseFormula(`${name}(x)`, { x: 0 }).code);
    return computeHull(inputs[0].map((end) => evaluate([Math.max(domainStart, end)])));
  }
  switch (name) {
    case "abs":
      return computeAbsoluteRange(inputs[0]);
    case "pow":
      return computePowerRange(inputs[0], inputs[1]);
    case "min":
    case "max":
      return [Math[name](...inputs.map(([min]) => min)), Math[name](...inputs.map(([, max]) => max))];
    case "if":
      return computeHull([...inputs[1], ...inputs[2]]);
    case "mod":
      return computeHull([0, ...inputs[1]]);
    default:
      return FIXED_RANGES.get(name) ?? REAL_LINE;
  }
}

/** An interval that contains every value of `syntax` while each name stays within its range. */
function computeRange(syntax: SyntaxNode, ranges: Ranges): Interval {
  switch (syntax.kind) {
    case "number":
      return [syntax.value, syntax.value];
    case "name":
      return ranges.get(syntax.name) ?? (syntax.name === "pi" ? [Math.PI, Math.PI] : REAL_LINE);
    case "prefix":
      if (syntax.operator === "!") return INDICATOR_RANGE;
      return multiplyRanges(computeRange(syntax.operand, ranges), syntax.operator === "-" ? [-1, -1] : [1, 1]);
    case "infix":
      return computeInfixRange(syntax, ranges);
    case "call":
      return computeCallRange(syntax, ranges);
  }
}

function hasNegativeProbe(ranges: readonly Interval[], evaluate: (values: number[]) => number): boolean {
  const base = PROBE_VALUES.length;
  const combinationCount = pow(base, ranges.length);
  const random = combinationCount > MAX_PROBE_COUNT ? stream("formula sign") : undefined;
  for (let probe = 0; probe < Math.min(combinationCount, MAX_PROBE_COUNT); probe++) {
    const point = ranges.map(([min, max], i) => {
      const index = Math.floor(random ? base * random() : probe / pow(base, i)) % base;
      return Math.min(max, Math.max(min, PROBE_VALUES[index]));
    });
    if (evaluate(point) < 0) return true;
  }
  return false;
}

/**
 * The sign of the valid formula `text`. `inputs` has the range of each name that varies, in the order of the values that
 * `evaluate` takes, and `constants` has the other names.
 */
export function inferFormulaSign(
  text: string,
  inputs: Ranges,
  constants: ReadonlyMap<string, number>,
  evaluate: (values: number[]) => number,
): FormulaSign {
  const syntax = parseSyntaxTree(text, (cause) => {
    throw new InputError(cause);
  });
  const ranges = new Map([...inputs, ...[...constants].map(([name, value]) => [name, [value, value]] as const)]);
  if (computeRange(syntax, ranges)[0] >= 0) return "nonnegative";
  return hasNegativeProbe([...inputs.values()], evaluate) ? "signed" : "unknown";
}
