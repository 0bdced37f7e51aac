export type DecimalMark = "." | ",";

/** A cell's value under each decimal mark, or NaN where it is not a number under that mark. */
export type NumberCandidates = Record<DecimalMark, number>;

function createNumberPattern(decimalMark: string, thousandsMark: string): RegExp {
  const integerPart = `[1-9]\\d{0,2}([${thousandsMark} '’]\\d{3})+|\\d+`;
  return new RegExp(`^[+-]?((${integerPart})([${decimalMark}]\\d*)?|[${decimalMark}]\\d+)(e[+-]?\\d+)?$`, "i");
}
const POINT_NUMBER = createNumberPattern(".", ",");
const COMMA_NUMBER = createNumberPattern(",", ".");

// The fast paths, for nearly every cell: it needs no normalisation, and its mark cannot be a thousands mark.
const SIMPLE_POINT_NUMBER = /^-?(?:\d{1,15}\.(?:\d{4,}|\d\d?)|0\.\d+)(?:e[+-]\d\d)?$/;
const SIMPLE_COMMA_NUMBER = /^-?(?:\d{1,15},(?:\d{4,}|\d\d?)|0,\d+)$/;
const SIMPLE_INTEGER = /^-?\d{1,15}$/;

/** A spreadsheet saves a currency or percent sign with a cell that has such a format. */
const UNIT_PREFIX = /^([+−-]?)(\p{Sc})\s*(.*)$/u;
const UNIT_SUFFIX = /^(.*?)\s*([\p{Sc}%])$/u;

/** Accounting formats write −1.50 as (1.50) or 1.50-. Without a mark or a unit, (1) and 2- could be labels. */
const ACCOUNTING_NEGATIVE = /^(?=.*[.,\p{Sc}%])(?:\((.+)\)|(.+)-)$/u;

function moveSignToFront(text: string): string {
  return text.replace(ACCOUNTING_NEGATIVE, "-$1$2");
}

/** Converts white space, minus signs and full-width characters to ASCII. */
function normaliseCharacters(cell: string): string {
  return cell
    .trim()
    .replace(/\s/g, " ")
    .replaceAll("−", "-")
    .replace(/[！-～]/g, (character) => character.normalize("NFKC"));
}

function parseFinite(text: string): number {
  const value = Number(text);
  return Number.isFinite(value) ? value : Number.NaN;
}

export function parseNumber(cell: string): NumberCandidates {
  if (SIMPLE_POINT_NUMBER.test(cell)) return { ".": Number(cell), ",": Number.NaN };
  if (SIMPLE_INTEGER.test(cell)) return { ".": Number(cell), ",": Number(cell) };
  if (SIMPLE_COMMA_NUMBER.test(cell)) return { ".": Number.NaN, ",": Number(cell.replace(",", ".")) };
  const text = moveSignToFront(normaliseCharacters(cell));
  return {
    ".": POINT_NUMBER.test(text) ? parseFinite(text.replace(/[, '’]/g, "")) : Number.NaN,
    ",": COMMA_NUMBER.test(text) ? parseFinite(text.replace(/[. '’]/g, "").replace(",", ".")) : Number.NaN,
  };
}

export function isNumber(candidates: NumberCandidates): boolean {
  return !Number.isNaN(candidates["."]) || !Number.isNaN(candidates[","]);
}

/** Returns the only decimal mark under which a number is valid, or undefined if it is valid under both. */
export function getImpliedMark(candidates: NumberCandidates): DecimalMark | undefined {
  if (Number.isNaN(candidates["."])) return ",";
  return Number.isNaN(candidates[","]) ? "." : undefined;
}

/** Splits a trimmed cell into its currency or percent sign, which is "" if it has none, and its amount. */
export function splitUnit(cell: string): { unit: string; amount: string } {
  const text = moveSignToFront(cell);
  const prefixed = UNIT_PREFIX.exec(text);
  if (prefixed) return { unit: prefixed[2], amount: prefixed[1] + prefixed[3] };
  const suffixed = UNIT_SUFFIX.exec(text);
  return suffixed ? { unit: suffixed[2], amount: suffixed[1] } : { unit: "", amount: cell };
}
