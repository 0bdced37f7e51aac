import { type AnyNode, type Comment, type Function as FunctionNode, parse, parseExpressionAt } from "acorn";
import { computeFingerprint } from "../../util/canonical.js";
import { findFileNamesInCode, isStatefulCode, type Statement } from "../dependencies/definitions.js";
import { OPEN_SIGNATURE, type Signature } from "../roles.js";
import { INSTALLED_PATH } from "./bundle.js";
import type { InstrumentedCode } from "./instrumented-module.js";
import { classifyVariables, listBoundNames, serializeSyntax } from "./syntax.js";

const PARSER_OPTIONS = { ecmaVersion: "latest", sourceType: "module" } as const;
const GENERATOR_WORDS = /rand|rng|lcg|seed|mulberry|xor|sfc32|splitmix|alea|stream|uniform/i;

interface Insertion {
  offset: number;
  text: string;
}

function isFunctionNode(node: AnyNode | null | undefined): node is AnyNode & FunctionNode {
  return !!node && "params" in node && "body" in node;
}

/** The function that a statement defines, if that is all it does. */
function findDefinedFunction(node: AnyNode): FunctionNode | undefined {
  const value =
    node.type === "VariableDeclaration" && node.declarations.length === 1 ? node.declarations[0].init : node;
  return isFunctionNode(value) ? value : undefined;
}

function listDefinedNames(node: AnyNode): string[] {
  if (node.type === "VariableDeclaration") return node.declarations.flatMap(({ id }) => listBoundNames(id));
  return node.type === "FunctionDeclaration" || node.type === "ClassDeclaration" ? listBoundNames(node.id) : [];
}

/** An import or an export, as one statement for each name. */
function describeAliases(node: AnyNode): Statement[] | undefined {
  const createAlias = (name: string, target: string, references: string[]): Statement => ({
    kind: "alias",
    defines: [name],
    references,
    hash: computeFingerprint(target),
    fileNames: [],
  });
  const getName = (part: AnyNode): string =>
    part.type === "Identifier" ? part.name : String("value" in part && part.value);
  if (node.type === "ImportDeclaration")
    return node.specifiers.map((one) =>
      createAlias(one.local.name, `${node.source.value} ${"imported" in one ? getName(one.imported) : one.type}`, []),
    );
  if (node.type !== "ExportNamedDeclaration") return undefined;
  const renamed = node.specifiers.map((one) => [getName(one.exported), getName(one.local)]);
  return renamed.filter(([name, local]) => name !== local).map(([name, local]) => createAlias(name, local, [local]));
}

function isConsoleCall(node: AnyNode, code: string): boolean {
  return node.type === "ExpressionStatement" && code.startsWith("console.", node.start);
}

function describeStatement(node: AnyNode, code: string, isInstalled: boolean): Statement {
  const { bound, free } = classifyVariables(node);
  const text = code.slice(node.start, node.end);
  const isFunction = !isInstalled && findDefinedFunction(node) !== undefined;
  return {
    kind: isConsoleCall(node, code) ? "inert" : isFunction ? "function" : "value",
    defines: listDefinedNames(node),
    references: free,
    isStateful: !isInstalled && isStatefulCode(text, isFunction ? "function" : "value"),
    hash: computeFingerprint(isInstalled ? text : serializeSyntax(node, bound)),
    fileNames: isInstalled ? [] : findFileNamesInCode(text),
  };
}

/** The test of its type lets the function's text run elsewhere too, as in a thread that it starts. */
function insertFlag({ body }: FunctionNode, index: number): Insertion[] {
  const flag = `typeof __plimFlags=="object"&&(__plimFlags[${index}]=1)`;
  if (body.type === "BlockStatement") return [{ offset: body.start + 1, text: `${flag};` }];
  return [
    { offset: body.start, text: `(${flag},` },
    { offset: body.end, text: ")" },
  ];
}

function insertAdoptions(node: AnyNode, code: string): Insertion[] {
  if (node.type !== "VariableDeclaration") return [];
  return node.declarations.flatMap(({ init, start, end }) => {
    const isCall = init?.type === "CallExpression" || init?.type === "NewExpression";
    if (!isCall || !GENERATOR_WORDS.test(code.slice(start, end))) return [];
    return [
      { offset: init.start, text: "__plimAdopt(" },
      { offset: init.end, text: ")" },
    ];
  });
}

/** Describes a bundle's top-level statements, and instruments it. Nothing is inserted on a line of its own. */
export function instrumentBundle(code: string): InstrumentedCode & { statements: Statement[] } {
  const comments: Comment[] = [];
  const { body } = parse(code, { ...PARSER_OPTIONS, onComment: comments });
  // esbuild heads the code of each file with a comment that gives its path.
  const headings = comments.filter(({ type, start }) => type === "Line" && (start === 0 || code[start - 1] === "\n"));
  const statements: Statement[] = [];
  const flagNames: string[] = [];
  const insertions: Insertion[] = [];
  for (const node of body) {
    const heading = headings.findLast(({ start }) => start < node.start);
    const isInstalled = !heading || INSTALLED_PATH.test(heading.value.trim());
    const described = describeAliases(node) ?? [describeStatement(node, code, isInstalled)];
    statements.push(...described);
    if (described[0]?.kind === "function")
      insertions.push(
        ...insertFlag(findDefinedFunction(node) as FunctionNode, flagNames.push(described[0].defines[0]) - 1),
      );
    else if (!isInstalled) insertions.push(...insertAdoptions(node, code));
  }
  const offsets = [0, ...insertions.map(({ offset }) => offset)];
  const pieces = offsets.map(
    (offset, index) => (insertions[index - 1]?.text ?? "") + code.slice(offset, offsets[index + 1]),
  );
  const header = `export const __plimFlags = new Uint8Array(${flagNames.length});`;
  return { statements, flagNames, code: header + pieces.join("") };
}

/** The names in a function's `({ a, b = 1 })`. A function of any other form counts as taking every argument. */
export function findSignature(callee: unknown): Signature {
  const text = String(callee);
  const parseFunction = (source: string): AnyNode | undefined => {
    try {
      return parseExpressionAt(source, 0, PARSER_OPTIONS);
    } catch {
      return undefined;
    }
  };
  const node = parseFunction(text);
  const [first] = isFunctionNode(node) ? node.params : [];
  const pattern = first?.type === "AssignmentPattern" ? first.left : first;
  if (pattern?.type !== "ObjectPattern") return OPEN_SIGNATURE;
  const properties = pattern.properties.filter((one) => one.type === "Property").filter(({ computed }) => !computed);
  const listNames = (selected: typeof properties): string[] =>
    selected.flatMap(({ key }) =>
      key.type === "Identifier" ? key.name : key.type === "Literal" ? String(key.value) : [],
    );
  const parameters = listNames(properties);
  const defaulted = listNames(properties.filter(({ value }) => value.type === "AssignmentPattern"));
  return { ...OPEN_SIGNATURE, parameters, defaulted, open: parameters.length < pattern.properties.length };
}
