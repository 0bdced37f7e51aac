import { InputError } from "../util/errors.js";
import { CodeGenerator, type ExplainName, type NumbersByName } from "./code-generator.js";
import { parseSyntaxTree, type ThrowError } from "./parser.js";
import { FUNCTIONS } from "./runtime.js";

export { compileFormula } from "./runtime.js";

export const FUNCTION_NAMES: readonly string[] = Object.keys(FUNCTIONS);
const MAX_QUOTED_LENGTH = 80;

export interface Formula {
  /** JavaScript with the constants substituted, for `compileFormula`. Formulas with equal code are equal functions. */
  code: string;
  /** The names of the variables and constants that the formula reads. */
  uses: Set<string>;
}

function createErrorThrower(text: string): ThrowError {
  return (message) => {
    const excerpt = text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH - 3)}...` : text;
    throw new InputError(`in the formula "${excerpt}": ${message}`);
  };
}

/**
 * Validates a formula and generates its code. `variables` maps each name to its index in the compiled function's
 * argument, so names with the same index are aliases. `constants` maps each name to its value.
 */
export function parseFormula(
  text: string,
  variables: NumbersByName,
  constants: NumbersByName = {},
  explainName?: ExplainName,
): Formula {
  const throwError = createErrorThrower(text);
  const generator = new CodeGenerator(variables, constants, throwError, explainName);
  const code = generator.generate(parseSyntaxTree(text, throwError));
  return { code, uses: generator.usedNames };
}

/** The names that a formula needs values for: all but `pi` and the indices of its sums. Throws if its syntax is invalid. */
export function listFormulaNames(text: string): string[] {
  const names = new Set<string>();
  const boundNames = new Set(["pi"]);
  const nodes = [parseSyntaxTree(text, createErrorThrower(text))];
  for (const node of nodes) {
    if (node.kind === "name") names.add(node.name);
    else if (node.kind === "prefix") nodes.push(node.operand);
    else if (node.kind === "infix") nodes.push(node.left, node.right);
    else if (node.kind === "call") {
      const [first] = node.operands;
      if (node.name === "sum" && first?.kind === "name") boundNames.add(first.name);
      nodes.push(...node.operands);
    }
  }
  return [...names.difference(boundNames)];
}
