import { z } from "zod";
import type { Settings } from "../model/settings.js";
import type { Path } from "../spec/document.js";
import { evaluateNumber } from "../spec/number-formula.js";
import { introspectSetting } from "../spec/schema/introspect.js";
import { INDEX_TOLERANCE } from "../user-code/index-axis.js";
import { INDEX_KEY, type IndexValue } from "../user-code/output-index.js";
import type { UserFunction } from "../user-code/user-code.js";
import { InputError } from "../util/errors.js";
import { isRecord } from "../util/is-record.js";
import type { FitVariant } from "./cells.js";
import { isIndexKey } from "./index-key.js";
import type { Expander } from "./sweeps/expander.js";

// An entry's `index`: the values of which one call returns a row each.

const NUMBER_SETTING = introspectSetting(z.number());
const INDEX_NAME = /^[\p{L}_.][\p{L}\p{N}_.]*$/u;
/** The arguments that plim passes to the stages that may also name an index. */
const RESERVED_NAMES = ["data", "n", "rng", "random", "setup", "truth", "fit", "replication", "confidence"];
/** A single word, or a label such as 10-20, is text even if it could be a formula. */
const LABEL = /^(?:[\p{L}_.][\p{L}\p{N}_.]*|\d[\d.]*-\d[\d.]*)$/u;

interface IndexItem {
  value: IndexValue;
  label: string | number;
}

function isFormula({ scope }: Expander, text: string): boolean {
  if (LABEL.test(text)) return false;
  try {
    evaluateNumber(text, scope);
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return false;
  }
}

function readText(raw: unknown): string | undefined {
  const text = isRecord(raw) && Object.keys(raw).length === 1 ? raw.text : raw;
  return ["string", "number", "boolean"].includes(typeof text) ? String(text) : undefined;
}

/** The values are numbers if each is a number, a range or a formula. Otherwise they are booleans, or text as written. */
function expandItems(expander: Expander, name: string, raw: unknown, path: Path): IndexItem[] {
  const items = [raw].flat(Infinity);
  if (items.length === 0) return expander.addError(path, `${name} has no value`);
  const isNumeric = (item: unknown): boolean =>
    typeof item === "string"
      ? isFormula(expander, item)
      : typeof item === "number" || (isRecord(item) && "from" in item);
  if (items.every(isNumeric))
    return expander
      .expandValue(NUMBER_SETTING, raw, { path, name })
      .map(({ value, columns }) => ({ value: value as number, label: columns[name] }));
  if (items.every((item) => typeof item === "boolean")) return items.map((value) => ({ value, label: String(value) }));
  const texts = items.map(readText);
  if (texts.every((text): text is string => !!text)) return texts.map((value) => ({ value, label: value }));
  return expander.addError(
    path,
    `${name} must be a list of numbers or of text, or a range such as { from: 0, to: 1, points: 11 }`,
  );
}

/** Two numbers that one returned number could match count as equal. */
function findDuplicate(items: readonly IndexItem[]): IndexItem | undefined {
  const sorted = items.toSorted((a, b) => (a.value < b.value ? -1 : +(a.value > b.value)));
  return sorted.find(({ value }, i) => {
    const previous = sorted[i - 1]?.value;
    if (typeof value !== "number" || typeof previous !== "number") return value === previous;
    return value - previous <= 2 * INDEX_TOLERANCE * Math.abs(value);
  });
}

function validateName(expander: Expander, entry: Settings, name: string, path: Path): void {
  const addError = (message: string): void => expander.document.addError(path, message, "key");
  if (!INDEX_NAME.test(name)) addError(`"${name}" is not a valid name for an index`);
  else if (RESERVED_NAMES.includes(name)) addError(`an index cannot be named ${name}, which plim reserves. Rename it.`);
  else if (Object.hasOwn(entry, name))
    addError(`${name} is both an index and a key of this entry. Remove one of them.`);
}

/** Adds the entry's index, if it has one, to each choice of its settings. Errors go to the expander's document. */
export function addIndex(
  expander: Expander,
  callee: UserFunction,
  raw: Settings,
  entryPath: Path,
  fits: FitVariant[],
): FitVariant[] {
  if (!isIndexKey(raw, callee)) return fits;
  const path = [...entryPath, "index"];
  if (!isRecord(raw.index) || Object.keys(raw.index).length === 0)
    return expander.addError(path, "index must map each name to its values, such as index: { term: [x1, x2] }");
  const indices = Object.entries(raw.index).map(([name, values]) => {
    validateName(expander, raw, name, [...path, name]);
    const items = expandItems(expander, name, values, [...path, name]);
    const duplicate = findDuplicate(items);
    if (duplicate) expander.addError([...path, name], `${name} lists ${duplicate.value} twice`);
    return { name, items };
  });
  const rowCount = indices.reduce((count, { items }) => count * items.length, 1);
  if (rowCount === 0) return [];
  expander.withRowLimit().checkVariantCount(path, rowCount);
  const index = indices.map(({ name, items }) => [name, items.map(({ value }) => value)]);
  const indexLabels = indices.map(({ items }) => items.map(({ label }) => label));
  return fits.map((fit) => ({ ...fit, value: { ...fit.value, [INDEX_KEY]: index }, indexLabels }));
}
