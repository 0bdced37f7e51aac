import { Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, Scalar, visit } from "yaml";
import type { Path } from "../../spec/document.js";
import { LIMITS } from "../../spec/limits.js";
import { InputError } from "../../util/errors.js";
import { WholeFloat } from "./request.js";

// Converts a spec from a JSON value to YAML, and positions in that YAML back to paths in the value.

/** An error at one value of a spec. */
export interface Diagnostic {
  path: Path;
  message: string;
}

function createWholeFloatScalar(_key: unknown, value: unknown): unknown {
  return value instanceof WholeFloat ? Object.assign(new Scalar(value.value), { minFractionDigits: 1 }) : value;
}

/** Every string is quoted, since the caller's language has already told "no" from false. */
export function formatSpec(spec: object): string {
  const document = new Document(spec, createWholeFloatScalar);
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  const text = document.toString({
    defaultKeyType: "PLAIN",
    defaultStringType: "QUOTE_DOUBLE",
    doubleQuotedAsJSON: true,
    flowCollectionPadding: false,
    lineWidth: 0,
  });
  const byteCount = Buffer.byteLength(text);
  if (byteCount > LIMITS.specBytes)
    throw new InputError(`the spec has ${byteCount} bytes as YAML, past the limit of ${LIMITS.specBytes}`);
  // The parser reads a literal non-breaking space as a space.
  return text.replaceAll("\u00a0", "\\_");
}

/** A map starts at the same offset as its first key. An error at that offset is attributed to the map. */
function findPath(node: unknown, offset: number): Path {
  if (!isNode(node) || node.range?.[0] === offset) return [];
  const containsOffset = (child: unknown): boolean =>
    isNode(child) && !!child.range && child.range[0] <= offset && offset < child.range[1];
  if (isSeq(node)) {
    const index = node.items.findIndex(containsOffset);
    return index < 0 ? [] : [index, ...findPath(node.items[index], offset)];
  }
  const pair = isMap(node) && node.items.find(({ key, value }) => containsOffset(key) || containsOffset(value));
  return pair ? [String(pair.key), ...findPath(pair.value, offset)] : [];
}

/** Splits `message` into its errors, each of which starts with `file`:LINE:COLUMN. Empty if it has another form. */
export function listDiagnostics(message: string, file: string, text: string): Diagnostic[] {
  const [preamble, ...errors] = message.split(new RegExp(`^${RegExp.escape(file)}:(?=\\d+:\\d+: )`, "m"));
  if (preamble !== "") return [];
  const lineCounter = new LineCounter();
  const { contents } = parseDocument(text, { lineCounter });
  return errors.map((error) => {
    const [position, line, column] = /^(\d+):(\d+): /.exec(error) as string[];
    const offset = lineCounter.lineStarts[Number(line) - 1] + Number(column) - 1;
    return { path: findPath(contents, offset), message: error.slice(position.length).trimEnd() };
  });
}
