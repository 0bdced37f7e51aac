import { createRequire } from "node:module";

export const FONT = "DejaVu Sans";

const resolve = createRequire(import.meta.url).resolve;
export const FONT_FILES = {
  regular: resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf"),
  bold: resolve("dejavu-fonts-ttf/ttf/DejaVuSans-Bold.ttf"),
};

/** scripts/build.js defines this constant. */
declare const GLYPH_WIDTHS: string;

/** The advance widths, by code point. */
const FONT_METRICS: Record<
  keyof typeof FONT_FILES,
  { unitsPerEm: number; widths: Record<number, number | undefined> }
> = JSON.parse(GLYPH_WIDTHS);

export function measureText(text: string, size: number, bold = false): number {
  const { unitsPerEm, widths } = bold ? FONT_METRICS.bold : FONT_METRICS.regular;
  let units = 0;
  // A browser takes a missing glyph from another font, where it is usually one em wide.
  for (const character of text) units += widths[character.codePointAt(0) as number] ?? unitsPerEm;
  return (size * units) / unitsPerEm;
}

export function listMissingGlyphs(text: string): string[] {
  const isMissing = (character: string): boolean =>
    !((character.codePointAt(0) as number) in FONT_METRICS.regular.widths);
  return [...new Set(text)].filter((character) => /\S/.test(character) && isMissing(character));
}

/** Matches a formula that should stay on one line: a norm with its bound, an interval, or `name = value`. */
const FORMULA = /(?:sup )?([‖|])[^‖|]*\1\S*( > \S+)?|\[[^\]]*\]|\S+ = \S+/g;
const NON_BREAKING_SPACE = "\0";

/** Wraps `text` to `width` pixels, preferably after punctuation. It never breaks one of `unbreakablePhrases`. */
export function wrapText(
  text: string,
  width: number,
  size: number,
  unbreakablePhrases: Iterable<string> = [],
): string[] {
  const protectSpaces = (phrase: string): string => phrase.replaceAll(" ", NON_BREAKING_SPACE);
  const restoreSpaces = (phrase: string): string => phrase.replaceAll(NON_BREAKING_SPACE, " ");
  const fitsWidth = (line: string): boolean => measureText(restoreSpaces(line), size) <= width;
  const fillLines = (pieces: string[], separator: string): string[] => {
    const lines: string[] = [];
    for (const piece of pieces) {
      if (lines.length > 0 && fitsWidth(lines.at(-1) + separator + piece)) lines[lines.length - 1] += separator + piece;
      else lines.push(piece);
    }
    return lines;
  };
  let protectedText = text.replaceAll(NON_BREAKING_SPACE, "␀").replace(/\s+/g, " ").trim();
  if (fitsWidth(protectedText)) return [protectedText];
  for (const phrase of unbreakablePhrases) protectedText = protectedText.replaceAll(phrase, protectSpaces);
  protectedText = protectedText.replace(FORMULA, (formula) => (fitsWidth(formula) ? protectSpaces(formula) : formula));
  const splitClause = (clause: string): string[] =>
    clause
      .split(" ")
      .flatMap((word) => (fitsWidth(word) || word.includes(NON_BREAKING_SPACE) ? word : fillLines([...word], "")));
  const pieces = protectedText
    .split(/(?<=[,;.]) /)
    .flatMap((clause) => (fitsWidth(clause) ? clause : splitClause(clause)));
  return fillLines(pieces, " ").map(restoreSpaces);
}
