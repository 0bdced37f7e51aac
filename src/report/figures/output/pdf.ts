import { buffer } from "node:stream/consumers";
import Pdf from "pdfkit";
import drawSvg from "svg-to-pdfkit";
import { FONT_FILES } from "../common/font.js";
import { PIXELS_PER_POINT } from "../common/theme.js";
import type { TextLayer } from "./text-layer.js";

const ANCHOR_FRACTIONS = { start: 0, middle: 0.5, end: 1 };

/** Embeds the text as text, in the font that ships with plim. The fixed date makes the bytes reproducible. */
export function renderPdf({ width, height, graphics, textLines: letters }: TextLayer): Promise<Buffer> {
  const toPoints = (pixels: number): number => pixels / PIXELS_PER_POINT;
  const size = { width: toPoints(width), height: toPoints(height) };
  const document = new Pdf({ size: [size.width, size.height], margin: 0, info: { CreationDate: new Date(0) } });
  drawSvg(document, graphics, 0, 0, size);
  for (const { text, x, y, angle, anchor, size: fontSize, bold, colour } of letters) {
    document.save().translate(toPoints(x), toPoints(y)).rotate(angle);
    document.font(bold ? FONT_FILES.bold : FONT_FILES.regular).fontSize(toPoints(fontSize));
    document.fillColor(colour);
    document.text(text, -ANCHOR_FRACTIONS[anchor] * document.widthOfString(text), 0, {
      lineBreak: false,
      baseline: "alphabetic",
    });
    document.restore();
  }
  document.end();
  return buffer(document);
}
