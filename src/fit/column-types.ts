import { startsWithDate } from "../csv/dates.js";
import { isNumber, parseNumber, splitUnit } from "../csv/numbers.js";
import type { RawColumn } from "../csv/raw-column.js";
import { selectEvenlySpaced } from "../util/evenly-spaced.js";

export type ColumnType = "number" | "logical" | "date" | "category";

const MISSING_IN_ANY_COLUMN = /^(|NA|<NA>|#?N\/A|n\/a|NaN|nan|NULL|null)$/;
/** These texts are valid levels of a category, and mean a missing value in any other column. */
const MISSING_OUTSIDE_CATEGORY = /^(na|n\/a|n\.a\.|nan|nat|null|none|missing|[?.–—-]|--)$/i;

const LOGICAL_WORDS = { true: 1, false: 0, yes: 1, no: 0, 1: 1, 0: 0 };
/** A logical column uses only one of these vocabularies, so that the F in a column of F and M is not read as false. */
const LOGICAL_VOCABULARIES: Record<string, number>[] = [
  { ...LOGICAL_WORDS, t: 1, f: 0 },
  { ...LOGICAL_WORDS, y: 1, n: 0 },
];
const LOGICAL_VALUES = new Map(LOGICAL_VOCABULARIES.flatMap(Object.entries<number>));

// A mixture of numbers and words is an ordinal scale, such as 0, 1, 2, 3+, if it has few levels and the words are
// too frequent to be typing errors.
const MAX_SCALE_LEVELS = 12;
const MIN_SCALE_WORD_FRACTION = 0.05;
const MIN_SCALE_WORD_COUNT = 3;

const DATE_SAMPLE_SIZE = 1000;

/** The names that R, readr and pandas give to a column of row names. */
export const ROW_NAMES_HEADER = /^(unnamed: \d+(\.\d+)?|\.\.\.\d+)?$/i;
/** Names of an index column that a covariate could also have. */
const INDEX_HEADER = /^(X(\.\d+)?|V1|[Ii]ndex|id|I[Dd]|[Rr]ow(\.?names?)?)$/;
/** The row numbers of a shuffled subset are at most this multiple of its row count. */
const MAX_ROW_NUMBER_RATIO = 20;

export function isMissing(column: RawColumn, text: string, type: ColumnType): boolean {
  if (MISSING_IN_ANY_COLUMN.test(text) || column.missingMarks.has(text)) return true;
  return type !== "category" && MISSING_OUTSIDE_CATEGORY.test(text);
}

/** Returns 1 or 0 for a word such as yes or FALSE, and NaN for any other text. */
export function parseLogical(text: string): number {
  return LOGICAL_VALUES.get(text.toLowerCase()) ?? Number.NaN;
}

function areLogical(texts: string[]): boolean {
  return LOGICAL_VOCABULARIES.some((vocabulary) =>
    texts.every((text) => Object.hasOwn(vocabulary, text.toLowerCase())),
  );
}

function areMostlyDates(texts: string[]): boolean {
  const sample = selectEvenlySpaced(texts, DATE_SAMPLE_SIZE);
  return 2 * sample.filter(startsWithDate).length >= sample.length;
}

/**
 * Infers a column's type. A column of numbers or dates with a few words keeps its type, so that the words are reported
 * as errors. `isQuotedAsText` makes numbers with any word a category.
 */
export function inferColumnType(column: RawColumn, isQuotedAsText = false): ColumnType {
  const { texts, codes, numbers } = column;
  if (numbers.length > 0) return "number";
  const presentTexts = texts.filter((text) => !isMissing(column, text, "number"));
  if (presentTexts.length > 0 && areMostlyDates(presentTexts)) return "date";
  const words = new Set(presentTexts.filter((text) => !isNumber(parseNumber(splitUnit(text).amount))));
  if (words.size === 0) return "number";
  if (areLogical(presentTexts)) return "logical";
  if (isQuotedAsText || 2 * words.size > presentTexts.length) return "category";
  if (presentTexts.length > MAX_SCALE_LEVELS) return "number";
  const wordCount = codes.filter((code) => words.has(texts[code])).length;
  const isOrdinalScale = wordCount >= Math.max(MIN_SCALE_WORD_COUNT, MIN_SCALE_WORD_FRACTION * codes.length);
  return isOrdinalScale ? "category" : "number";
}

/** True if a column has the name of an index, and gives each row a unique label or row number. */
export function isIndexColumn(column: RawColumn): boolean {
  const { name, texts, codes, numbers } = column;
  const hasRepeatedText = texts.length + numbers.length < codes.length;
  if (!INDEX_HEADER.test(name) || hasRepeatedText) return false;
  if (inferColumnType(column) === "category") return true;
  const values = texts.map(Number).concat(numbers);
  if (!values.every((value) => Number.isInteger(value) && value >= 0)) return false;
  const isIncreasing = values.every((value, index) => index === 0 || value > values[index - 1]);
  if (isIncreasing) return true;
  const maxRowNumber = MAX_ROW_NUMBER_RATIO * values.length;
  return values.every((value) => value <= maxRowNumber) && new Set(values).size === values.length;
}
