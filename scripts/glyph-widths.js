// Reads the shipped font's advance widths at build time, since opening the font would add a tenth to each report's time.
import { createRequire } from "node:module";
import { openSync } from "fontkit";

function readGlyphWidths(name) {
  const font = openSync(createRequire(import.meta.url).resolve(`dejavu-fonts-ttf/ttf/${name}.ttf`));
  const codePoints = font.characterSet.filter((codePoint) => font.hasGlyphForCodePoint(codePoint));
  const widths = codePoints.map((codePoint) => [codePoint, font.glyphForCodePoint(codePoint).advanceWidth]);
  return { unitsPerEm: font.unitsPerEm, widths: Object.fromEntries(widths) };
}

/** The source text that the bundler substitutes for GLYPH_WIDTHS, which is a string literal containing JSON. */
export const GLYPH_WIDTHS = JSON.stringify(
  JSON.stringify({ regular: readGlyphWidths("DejaVuSans"), bold: readGlyphWidths("DejaVuSans-Bold") }),
);
