import { type Document, Lexer, type LineCounter, Parser, parseDocument, visit } from "yaml";
import { getErrorMessage } from "../util/errors.js";
import type { Diagnostics } from "./diagnostics.js";
import { LIMITS } from "./limits.js";

export const NESTING_MESSAGE = `nested deeper than the limit of ${LIMITS.nesting}`;

/** Hints that are appended to the parser's messages, by its error code. */
const HINTS_BY_ERROR_CODE: Record<string, string> = {
  DUPLICATE_KEY: "Keep one, and use a list to try several values.",
  BLOCK_AS_IMPLICIT_KEY: "Put quotes around text that contains a colon, and check the indentation.",
  MULTIPLE_DOCS: "Put each study in its own file.",
};

/** Mistakes for which the parser reports many errors, none of them on the line of the mistake. */
const CASCADING_ERRORS = [
  { pattern: /^ *\t[ \t]*[^\s#]/m, message: "A tab indents this line. Indent with spaces." },
  { pattern: /^```/m, message: "This line is a Markdown code fence, not YAML. Remove it." },
];

/** Parses `rawText` into a syntax tree and a value, and fills `lineCounter`. Throws a SpecError if it is invalid. */
export function parseYaml(
  rawText: string,
  lineCounter: LineCounter,
  diagnostics: Diagnostics,
): { tree: Document; value: unknown } {
  // Editors and web pages replace typed spaces with non-breaking spaces.
  const text = rawText.replaceAll("\u00a0", " ").replace(/\r\n?/g, "\n");
  checkTextDepth(text, lineCounter, diagnostics);
  const tree = parseDocument(text, { merge: true, prettyErrors: false });
  checkSyntax(tree, text, diagnostics);
  checkNodes(tree, text, diagnostics);
  return { tree, value: convertToValue(tree, diagnostics) };
}

/** Runs before `parseDocument`, whose recursion would overflow the stack on deeply nested text. `Parser` is a loop. */
function checkTextDepth(text: string, lineCounter: LineCounter, diagnostics: Diagnostics): void {
  // The parser's stack also contains the document and the current scalar.
  const maxStackSize = LIMITS.nesting + 2;
  lineCounter.addNewLine(0);
  const parser = new Parser(lineCounter.addNewLine);
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > maxStackSize) diagnostics.throwError(parser.offset - lexeme.length, NESTING_MESSAGE);
  }
}

function checkSyntax(tree: Document, text: string, diagnostics: Diagnostics): void {
  if (tree.errors.length > 0) {
    for (const { pattern, message } of CASCADING_ERRORS) {
      const match = pattern.exec(text);
      if (match) diagnostics.addError(match.index, message);
    }
    diagnostics.throwIfErrors();
  }
  for (const { pos, code, message } of [...tree.errors, ...tree.warnings]) {
    const firstClause = message.replace(/[.;].*/s, "");
    diagnostics.addError(pos[0], `${firstClause}. ${HINTS_BY_ERROR_CODE[code] ?? ""}`.trim());
  }
  diagnostics.throwIfErrors();
}

/** Rejects an alias with no anchor, and a number such as 1,000 or 0,05, which YAML splits into two list items. */
function checkNodes(tree: Document, text: string, diagnostics: Diagnostics): void {
  visit(tree, {
    Alias: (_, alias) => {
      if (alias.resolve(tree)) return;
      diagnostics.addError(alias.range?.[0] ?? 0, `no anchor &${alias.source} comes before this alias`);
    },
    Scalar: (_, { value, source, range }) => {
      if (typeof value !== "number" || !range) return;
      const followsComma = text[range[0] - 1] === ",";
      const hasLeadingZero = /^0\d/.test(source ?? "");
      if (!followsComma || !hasLeadingZero) return;
      diagnostics.addError(
        range[0],
        `",${source}" looks like part of a number. A comma separates values: write 1000 or 0.05.`,
      );
    },
  });
  diagnostics.throwIfErrors();
}

function convertToValue(tree: Document, diagnostics: Diagnostics): unknown {
  try {
    return tree.toJS({ maxAliasCount: LIMITS.aliases });
  } catch (error) {
    const message = getErrorMessage(error);
    const exceedsAliasLimit = /alias count/i.test(message);
    diagnostics.throwError(0, exceedsAliasLimit ? `aliases expand past the limit of ${LIMITS.aliases}` : message);
  }
}
