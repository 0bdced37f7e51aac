import { InputError } from "../util/errors.js";
import { parseFormula } from "./formula.js";
import * as increment from "./increment.js";
import { createConstant, createFromValues, type Increment, type SmoothFunction } from "./increment.js";
import { parseSyntaxTree, type SyntaxNode } from "./parser.js";
import { CONDITION_OPERATORS, getIndexRange } from "./runtime.js";
import * as scaled from "./scaled-number.js";
import { createScaledNumber, type ScaledNumber, toNumber } from "./scaled-number.js";

// Evaluates a formula of one variable in finite-difference arithmetic.

/** The values at x and x + step. The step may be below the spacing of doubles at x. */
export type IncrementFunction = (x: number | ScaledNumber, step: number) => Increment;

/** The values of the formula's variable, and of the indices of the enclosing sums. */
type Bindings = Readonly<Record<string, Increment>>;
type Evaluator = (bindings: Bindings) => Increment;
type Operation = (...operands: Increment[]) => Increment;

/** The formula is evaluated tens of thousands of times, so a sum must be short. */
const MAX_SUM_TERMS = 1000;

const [ZERO, HALF, ONE, TWO] = [0, 0.5, 1, 2].map(createConstant);

/** A piecewise constant function of the operands' values. */
function defineStepOperation(evaluate: (...operands: ScaledNumber[]) => number): Operation {
  return (...operands) => {
    const start = evaluate(...operands.map((operand) => operand.start));
    const end = evaluate(...operands.map((operand) => operand.end));
    return createFromValues(createScaledNumber(start), createScaledNumber(end), 0);
  };
}

/** Above 2^53, rounding to an integer changes a value by less than its rounding error, so it is the identity. */
function defineRounding(round: (x: number) => number): Operation {
  const applyRounding = defineStepOperation((a) => round(scaled.isTiny(a) ? a.mantissa / 4 : toNumber(a)));
  return (a) => (Math.abs(toNumber(a.start)) > Number.MAX_SAFE_INTEGER ? a : applyRounding(a));
}

/** A comparison is applied to the sign of the difference, and a logical operator to the operands' signs. */
function defineCondition(operator: string): Operation {
  const { evaluate } = CONDITION_OPERATORS[operator];
  const isLogical = operator === "&&" || operator === "||";
  return defineStepOperation((a, b) =>
    isLogical || !Number.isFinite(a.mantissa + b.mantissa)
      ? evaluate(a.mantissa, b.mantissa)
      : evaluate(scaled.subtract(a, b).mantissa, 0),
  );
}

function defineSmoothOperation(
  evaluate: SmoothFunction["evaluate"],
  getDerivative: SmoothFunction["getDerivative"],
  getLengthScale: SmoothFunction["getLengthScale"] = () => 1,
): Operation {
  return (a) => increment.applySmoothFunction({ evaluate, getDerivative, getLengthScale }, a);
}

function selectBranch(condition: Increment, valueIfTrue: Increment, valueIfFalse: Increment): Increment {
  const [startBranch, endBranch] = [condition.start, condition.end].map(({ mantissa }) => {
    if (Number.isNaN(mantissa)) return createConstant(Number.NaN);
    return mantissa === 0 ? valueIfFalse : valueIfTrue;
  });
  if (startBranch === endBranch) return startBranch;
  return createFromValues(startBranch.start, endBranch.end, startBranch.relativeError);
}

const isLess = defineCondition("<");
const isEqual = defineCondition("==");
const applyFloor = defineRounding(Math.floor);
const applySine = defineSmoothOperation(Math.sin, Math.cos);
const applyCosine = defineSmoothOperation(Math.cos, (x) => -Math.sin(x));
const applySmallSinh = defineSmoothOperation(Math.sinh, Math.cosh);

function applyCosh(a: Increment): Increment {
  return increment.multiply(HALF, increment.add(increment.exp(a), increment.exp(increment.negate(a))));
}

function isBelowOne({ start, end }: Increment): boolean {
  return Math.abs(toNumber(start)) < 1 && Math.abs(toNumber(end)) < 1;
}

function applySinh(a: Increment): Increment {
  if (isBelowOne(a)) return applySmallSinh(a);
  return increment.multiply(HALF, increment.subtract(increment.exp(a), increment.exp(increment.negate(a))));
}

function applyTanh(a: Increment): Increment {
  if (isBelowOne(a)) return increment.divide(applySmallSinh(a), applyCosh(a));
  return increment.subtract(increment.multiply(TWO, increment.applyLogistic(increment.multiply(TWO, a))), ONE);
}

function applyEntropy(p: Increment): Increment {
  const computeTerm = (x: Increment): Increment => selectBranch(x, increment.multiply(x, increment.log(x)), ZERO);
  return increment.negate(increment.add(computeTerm(p), computeTerm(increment.subtract(ONE, p))));
}

const getDistanceFromOne = (x: number): number => 1 - Math.abs(x);

/** Every function and operator of the formula language. */
const OPERATIONS: Record<string, Operation> = {
  ...Object.fromEntries(Object.keys(CONDITION_OPERATORS).map((operator) => [operator, defineCondition(operator)])),
  "+": increment.add,
  "-": increment.subtract,
  "*": increment.multiply,
  "/": increment.divide,
  "^": increment.power,
  abs: (a) => selectBranch(isLess(a, ZERO), increment.negate(a), a),
  acos: defineSmoothOperation(Math.acos, (x) => -1 / Math.sqrt(1 - x * x), getDistanceFromOne),
  asin: defineSmoothOperation(Math.asin, (x) => 1 / Math.sqrt(1 - x * x), getDistanceFromOne),
  atan: defineSmoothOperation(
    Math.atan,
    (x) => 1 / (1 + x * x),
    (x) => Math.max(1, Math.abs(x)),
  ),
  ceil: defineRounding(Math.ceil),
  cos: applyCosine,
  cosh: applyCosh,
  entropy: applyEntropy,
  exp: increment.exp,
  floor: applyFloor,
  if: selectBranch,
  log: increment.log,
  log10: (a) => applyLogarithm(a, Math.log10, Math.LN10),
  log2: (a) => applyLogarithm(a, Math.log2, Math.LN2),
  logistic: increment.applyLogistic,
  max: (...operands) => operands.reduce((a, b) => selectBranch(isLess(a, b), b, a)),
  min: (...operands) => operands.reduce((a, b) => selectBranch(isLess(b, a), b, a)),
  mod: (a, b) => increment.subtract(a, increment.multiply(b, applyFloor(increment.divide(a, b)))),
  pnorm: increment.applyNormalCdf,
  pow: increment.power,
  round: defineRounding(Math.round),
  sign: defineStepOperation((a) => Math.sign(a.mantissa)),
  sin: applySine,
  sinh: applySinh,
  sqrt: (a) => increment.power(a, HALF),
  tan: (a) => increment.divide(applySine(a), applyCosine(a)),
  tanh: applyTanh,
};

/** The values come from `logarithm`, which is exact at the powers of its base, as floor(log2(m)) requires. */
function applyLogarithm(a: Increment, logarithm: (x: number) => number, logBase: number): Increment {
  const applyToValue = ({ mantissa, logScale }: ScaledNumber): ScaledNumber =>
    createScaledNumber(logarithm(mantissa) + logScale / logBase);
  const quotient = increment.divide(increment.log(a), createConstant(logBase));
  return { ...quotient, start: applyToValue(a.start), end: applyToValue(a.end) };
}

function compileSum([index, ...operands]: SyntaxNode[]): Evaluator {
  const { name } = index as SyntaxNode & { kind: "name" };
  const [evaluateLower, evaluateUpper, evaluateTerm] = operands.map(compileNode);
  return (bindings) => {
    const [lower, upper] = [evaluateLower(bindings), evaluateUpper(bindings)];
    const { firstIndex, termCount } = getIndexRange(toNumber(lower.start), toNumber(upper.start));
    if (lower.change.mantissa !== 0 || upper.change.mantissa !== 0 || !(termCount <= MAX_SUM_TERMS))
      throw new InputError(`the sum over ${name} must have constant bounds, and at most ${MAX_SUM_TERMS} terms`);
    let total = ZERO;
    for (let i = 0; i < termCount; i++)
      total = increment.add(total, evaluateTerm({ ...bindings, [name]: createConstant(firstIndex + i) }));
    return total;
  };
}

function compileOperation(operation: Operation, operands: SyntaxNode[]): Evaluator {
  const evaluators = operands.map(compileNode);
  return (bindings) => operation(...evaluators.map((evaluate) => evaluate(bindings)));
}

function compileNode(node: SyntaxNode): Evaluator {
  switch (node.kind) {
    case "number": {
      const constant = createConstant(node.value);
      return () => constant;
    }
    case "name":
      return node.name === "pi" ? compileNode({ kind: "number", value: Math.PI }) : (bindings) => bindings[node.name];
    case "prefix":
      if (node.operator === "+") return compileNode(node.operand);
      return compileOperation(node.operator === "-" ? increment.negate : (a) => isEqual(a, ZERO), [node.operand]);
    case "infix":
      return compileOperation(OPERATIONS[node.operator], [node.left, node.right]);
    case "call":
      return node.name === "sum" ? compileSum(node.operands) : compileOperation(OPERATIONS[node.name], node.operands);
  }
}

/** Throws an InputError if `text` is not a formula in `variable`. */
export function compileIncrementFunction(text: string, variable: string): IncrementFunction {
  parseFormula(text, { [variable]: 0 });
  const evaluate = compileNode(
    parseSyntaxTree(text, (message) => {
      throw new InputError(message);
    }),
  );
  return (x, step) => {
    const start = typeof x === "number" ? createScaledNumber(x) : x;
    const change = createScaledNumber(step);
    return evaluate({ [variable]: { start, end: scaled.add(start, change), change, relativeError: 0 } });
  };
}
