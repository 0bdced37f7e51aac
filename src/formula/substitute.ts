import { InputError } from "../util/errors.js";
import type { NumbersByName } from "./code-generator.js";
import { parseSyntaxTree, type SyntaxNode } from "./parser.js";

/** In parentheses if it is negative, so that it can be any operand. */
function formatNumber(value: number): string {
  const magnitude = Math.abs(value) === Infinity ? "1e999" : String(Math.abs(value));
  return value < 0 ? `(-${magnitude})` : magnitude;
}

function formatNode(node: SyntaxNode, constants: NumbersByName): string {
  const formatOperand = (operand: SyntaxNode): string =>
    "operator" in operand ? `(${formatNode(operand, constants)})` : formatNode(operand, constants);
  switch (node.kind) {
    case "number":
      return formatNumber(node.value);
    case "name":
      return Object.hasOwn(constants, node.name) ? formatNumber(constants[node.name]) : node.name;
    case "prefix":
      return `${node.operator}${formatOperand(node.operand)}`;
    case "infix":
      return `${formatOperand(node.left)} ${node.operator} ${formatOperand(node.right)}`;
    case "call":
      return `${node.name}(${node.operands.map((operand) => formatNode(operand, constants)).join(", ")})`;
  }
}

/**
 * Rewrites a valid formula with each constant replaced by its value. The result does not depend on spaces or redundant
 * parentheses. It is part of cache keys and stream keys, so its format must never change.
 */
export function substituteConstants(text: string, constants: NumbersByName): string {
  const tree = parseSyntaxTree(text, (message) => {
    throw new InputError(message);
  });
  return formatNode(tree, constants);
}
