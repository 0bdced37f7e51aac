import { PIXELS_PER_POINT } from "../figures/common/theme.js";
import type { TextLayer, TextLine } from "../figures/output/text-layer.js";
import { convertToLatex, SIGNATURE_COMMENT } from "./text.js";

const BOX_POSITIONS = { start: "lb", middle: "b", end: "rb" };

/** \plimink colours text through the color package if the document has it, and otherwise through pdfTeX. */
const PRELUDE = String.raw`\begingroup
\setlength{\unitlength}{${1 / PIXELS_PER_POINT}bp}%
\def\plimink#1#2#3#4{\ifdefined\color\textcolor[rgb]{#1,#2,#3}{#4}\else
  \ifdefined\pdfliteral\pdfliteral direct{#1 #2 #3 rg}#4\pdfliteral direct{0 g}\else#4\fi\fi}%
\edef\plimfolder{\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi}%`;

const round = (value: number): number => Number(value.toFixed(2));

/** Returns red, green and blue in [0, 1], or undefined for black. */
function parseRgb(colour: string): number[] | undefined {
  const digits = /^#(\w)(\w)(\w)$|^#(\w\w)(\w\w)(\w\w)$/.exec(colour === "white" ? "#fff" : colour);
  const bytes = digits
    ? digits.slice(1).flatMap((hex) => (hex ? Number.parseInt(hex.padEnd(2, hex), 16) : []))
    : /^rgb\((\d+), ?(\d+), ?(\d+)\)$/.exec(colour)?.slice(1).map(Number);
  return bytes?.some((byte) => byte > 0) ? bytes.map((byte) => round(byte / 255)) : undefined;
}

function formatTextLine(
  { text, x, y, angle, anchor, size, bold, colour }: TextLine,
  height: number,
  texByText: Map<string, string>,
): string {
  // Every LaTeX font has the integer sizes.
  const points = Math.round(size / PIXELS_PER_POINT);
  const font = `\\fontsize{${points}}{${points}}\\selectfont${bold ? "\\bfseries" : ""}`;
  const channels = parseRgb(colour);
  const latex =
    /^−?[\d.]+$/.test(text) && !texByText.has(text) ? `$${text.replace("−", "-")}$` : convertToLatex(text, texByText);
  const coloured = channels ? `\\plimink{${channels.join("}{")}}{${latex}}` : latex;
  const box = `\\makebox(0,0)[${BOX_POSITIONS[anchor]}]{\\smash{${font} ${coloured}}}`;
  return `\\put(${round(x)},${round(height - y)}){${angle === 0 ? box : `\\rotatebox{${round(-angle)}}{${box}}`}}%`;
}

/** Returns a picture environment for \input, which typesets the text over `graphicsFile` from the same directory. */
export function formatLatexFigure(
  { width, height, textLines }: TextLayer,
  graphicsFile: string,
  texByText: Map<string, string>,
): string {
  return [
    `${SIGNATURE_COMMENT} It needs the graphicx package, and ${graphicsFile} beside it.`,
    PRELUDE,
    "\\normalfont\\ifvmode\\noindent\\fi",
    `\\begin{picture}(${round(width)},${round(height)})%`,
    `\\put(0,0){\\includegraphics{\\plimfolder ${graphicsFile}}}%`,
    ...textLines.map((line) => formatTextLine(line, height, texByText)),
    "\\end{picture}%",
    "\\endgroup",
    "",
  ].join("\n");
}
