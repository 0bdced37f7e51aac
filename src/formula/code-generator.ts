import { formatSuggestion } from "../util/suggest.js";
import { DEPTH_LIMIT_MESSAGE, FORMULA_LIMITS, type SyntaxNode, type ThrowError } from "./parser.js";
import { CONDITION_OPERATORS, compileFormula, describeTermLimit, FUNCTIONS, getIndexRange } from "./runtime.js";

/** Sums are unrolled up to this many terms in one formula, so that their constant factors are computed once. */
const MAX_UNROLLED_TERMS = 128;

export type NumbersByName = Readonly<Record<string, number>>;

/** Returns why a name has no value, or undefined if the name is unknown. */
export type ExplainName = (name: string) => string | undefined;

/** The position of a node in the syntax tree. */
interface Scope {
  depth: number;
  /** The code for the index of each enclosing sum, by the index's name. */
  sumIndices: ReadonlyMap<string, string>;
  /** The code for the product of the term counts of the enclosing sums. */
  outerTermCount: string;
}

const ROOT_SCOPE: Scope = { depth: 0, sumIndices: new Map(), outerTermCount: "1" };

function formatLiteral(value: number): string {
  return `(${value})`;
}

/** Evaluates `code`, or returns NaN if it reads a variable or the index of a loop. */
function evaluateConstant(code: string): number {
  return /v\[|\$/.test(code) ? Number.NaN : compileFormula(code)([]);
}

/** Translates a syntax tree to JavaScript. The code is part of cache keys, so the code of a formula must never change. */
export class CodeGenerator {
  /** The variables and constants that the generated code reads. */
  readonly usedNames = new Set<string>();
  private unrolledTermCount = 0;

  constructor(
    private readonly variables: NumbersByName,
    private readonly constants: NumbersByName,
    private readonly throwError: ThrowError,
    private readonly explainName?: ExplainName,
  ) {}

  generate(node: SyntaxNode, scope: Scope = ROOT_SCOPE): string {
    if (scope.depth > FORMULA_LIMITS.depth) this.throwError(DEPTH_LIMIT_MESSAGE);
    const childScope = { ...scope, depth: scope.depth + 1 };
    switch (node.kind) {
      case "number":
        return formatLiteral(node.value);
      case "name":
        return scope.sumIndices.get(node.name) ?? this.generateName(node.name, scope);
      case "prefix": {
        const operand = this.generate(node.operand, childScope);
        return node.operator === "!" ? `_eq(${operand},0)` : `(${node.operator}${operand})`;
      }
      case "infix": {
        const { operator, left, right } = node;
        const functionName = operator === "^" ? "pow" : CONDITION_OPERATORS[operator]?.name;
        if (functionName) return this.generateCall(functionName, [left, right], childScope);
        return `(${this.generate(left, childScope)}${operator}${this.generate(right, childScope)})`;
      }
      case "call":
        if (node.name === "sum") return this.generateSum(node.operands, childScope);
        this.validateCall(node.name, node.operands.length);
        return this.generateCall(node.name, node.operands, childScope);
    }
  }

  private generateName(name: string, scope: Scope): string {
    this.usedNames.add(name);
    if (Object.hasOwn(this.variables, name)) return `v[${this.variables[name]}]`;
    if (Object.hasOwn(this.constants, name)) return formatLiteral(this.constants[name]);
    if (name === "pi") return formatLiteral(Math.PI);
    return this.throwError(
      this.explainName?.(name) ?? `unknown name "${name}". ${formatSuggestion(name, this.listNames(scope))}`,
    );
  }

  private listNames(scope: Scope): string[] {
    return [...Object.keys({ ...this.variables, ...this.constants }), ...scope.sumIndices.keys(), "pi"];
  }

  private validateCall(name: string, argumentCount: number): void {
    if (!Object.hasOwn(FUNCTIONS, name)) {
      const advice = this.listNames(ROOT_SCOPE).includes(name)
        ? "Is a * missing?"
        : formatSuggestion(name === "ln" ? "log" : name, [...Object.keys(FUNCTIONS), "sum"]);
      this.throwError(`unknown function "${name}". ${advice}`);
    }
    const { arity } = FUNCTIONS[name];
    const isVariadic = arity === "variadic";
    if (isVariadic ? argumentCount < 2 : argumentCount !== arity)
      this.throwError(`${name} takes ${isVariadic ? "2 or more" : arity} argument(s), not ${argumentCount}.`);
  }

  /** Inside a sum, a call with constant arguments is folded to its value. */
  private generateCall(name: string, operands: SyntaxNode[], scope: Scope): string {
    const code = `_${name}(${operands.map((operand) => this.generate(operand, scope)).join(",")})`;
    if (scope.sumIndices.size === 0) return code;
    const value = evaluateConstant(code);
    // Zero is not folded, because a literal would lose its sign.
    return Number.isNaN(value) || value === 0 ? code : formatLiteral(value);
  }

  private generateSum(operands: SyntaxNode[], scope: Scope): string {
    const [index, lower, upper, term] = operands;
    if (operands.length !== 4 || index.kind !== "name")
      return this.throwError("sum takes an index, its first and last values, and a term, as in sum(j, 1, 10, x^j).");
    if (this.listNames(scope).includes(index.name))
      this.throwError(`"${index.name}" already has a value, so it cannot be the index of a sum.`);
    const generateTerm = (indexCode: string, outerTermCount: string): string => {
      const sumIndices = new Map(scope.sumIndices).set(index.name, indexCode);
      return this.generate(term, { ...scope, sumIndices, outerTermCount });
    };

    const lowerCode = this.generate(lower, scope);
    const upperCode = this.generate(upper, scope);
    const { firstIndex, termCount } = getIndexRange(evaluateConstant(lowerCode), evaluateConstant(upperCode));
    if (termCount > FORMULA_LIMITS.terms) this.throwError(describeTermLimit(termCount));
    if (termCount > 0 && this.unrolledTermCount + termCount <= MAX_UNROLLED_TERMS) {
      this.unrolledTermCount += termCount;
      const terms = Array.from({ length: termCount }, (_, i) =>
        generateTerm(formatLiteral(firstIndex + i), `${scope.outerTermCount}*${termCount}`),
      );
      return `(0+${terms.join("+")})`;
    }
    const indexVariable = `$i${scope.sumIndices.size}`;
    const countVariable = `$r${scope.sumIndices.size}`;
    const termFunction = `(${indexVariable},${countVariable})=>${generateTerm(indexVariable, countVariable)}`;
    return `_sum(${lowerCode},${upperCode},${scope.outerTermCount},${termFunction})`;
  }
}
