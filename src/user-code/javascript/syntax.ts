import type { AnyNode, Pattern } from "acorn";

// Walks the syntax trees of a bundle. esbuild has renamed every local variable that would hide a global or top-level
// name, so within one top-level statement a name is local wherever it is bound.

function isNode(value: unknown): value is AnyNode {
  return typeof value === "object" && value !== null && "type" in value && "start" in value;
}

/** Whether the child under `key` is a property's or a label's name, and so no variable. */
function isPlainName(parent: AnyNode, key: string): boolean {
  const isComputed = "computed" in parent && parent.computed;
  return ["label", "imported", "exported"].includes(key) || (["key", "property"].includes(key) && !isComputed);
}

function visitNodes(node: AnyNode, visit: (node: AnyNode) => void): void {
  visit(node);
  for (const [key, value] of Object.entries(node)) {
    if (isPlainName(node, key)) continue;
    for (const child of [value].flat()) if (isNode(child)) visitNodes(child, visit);
  }
}

export function listBoundNames(pattern: Pattern | null | undefined): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ArrayPattern":
      return pattern.elements.flatMap(listBoundNames);
    case "ObjectPattern":
      return pattern.properties.flatMap((one) => listBoundNames(one.type === "Property" ? one.value : one));
    case "AssignmentPattern":
      return listBoundNames(pattern.left);
    case "RestElement":
      return listBoundNames(pattern.argument);
    default:
      return [];
  }
}

/** The variables that a statement binds anywhere inside it, and those that it only refers to. */
export function classifyVariables(statement: AnyNode): { bound: string[]; free: string[] } {
  const [bound, named] = [new Set<string>(), new Set<string>()];
  visitNodes(statement, (node) => {
    if (node.type === "Identifier") named.add(node.name);
    const patterns = [
      ...("params" in node ? node.params : []),
      "id" in node ? node.id : null,
      "param" in node ? node.param : null,
    ];
    for (const name of patterns.flatMap(listBoundNames)) bound.add(name);
  });
  return { bound: [...bound], free: [...named.difference(bound)] };
}

/** A statement as text that does not depend on its layout, or on the names of the variables in `bound`. */
export function serializeSyntax(statement: AnyNode, bound: readonly string[]): string {
  const indices = new Map(bound.map((name, index) => [name, index]));
  return JSON.stringify(statement, function (this: AnyNode, key, value) {
    if (["start", "end", "shorthand"].includes(key)) return undefined;
    if (isNode(value) && value.type === "Identifier" && !isPlainName(this, key))
      return indices.get(value.name) ?? value.name;
    return typeof value === "bigint" ? `${value}n` : value;
  });
}
