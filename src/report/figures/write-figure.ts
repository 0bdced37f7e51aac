import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatLatexFigure } from "../latex/figure.js";
import { describeCharacters, warnOfUnsupportedCharacters } from "../latex/text.js";
import type { Chart } from "./common/chart.js";
import { FONT, FONT_FILES, listMissingGlyphs } from "./common/font.js";
import { type RenderedChart, renderChart } from "./output/svg.js";
import { extractTextLayer, type TextLayer } from "./output/text-layer.js";

export type FigureFormat = "svg" | "png" | "pdf" | "tex";

const SVG_DPI = 96;
const PNG_DPI = 300;

/** Uses only the fonts that ship with plim, so that the bytes are the same on every machine. */
async function renderPng(svg: string): Promise<Buffer> {
  const { Resvg } = await import("@resvg/resvg-js");
  const font = { loadSystemFonts: false, fontFiles: Object.values(FONT_FILES), defaultFontFamily: FONT };
  return new Resvg(svg, { font, dpi: SVG_DPI, fitTo: { mode: "zoom", value: PNG_DPI / SVG_DPI } }).render().asPng();
}

/** Loads the PDF library only when a PDF is requested. */
async function loadAndRenderPdf(textLayer: TextLayer): Promise<Buffer> {
  const { renderPdf } = await import("./output/pdf.js");
  return renderPdf(textLayer);
}

/** Writes the SVG, its Vega-Lite spec, and each of the other `formats`. */
export async function writeFigure(
  directory: string,
  name: string,
  chart: Chart,
  formats: readonly FigureFormat[],
  warn: (message: string) => void = console.error,
): Promise<RenderedChart> {
  const rendered = await renderChart(name, chart, warn);
  const { svg, spec } = rendered;
  const writeOutput = (suffix: string, content: string | Buffer): void =>
    writeFileSync(join(directory, name + suffix), content);
  mkdirSync(directory, { recursive: true });
  writeOutput(".svg", `${svg}\n`);
  writeOutput(".vl.json", `${JSON.stringify(spec, null, 1)}\n`);
  if (formats.every((format) => format === "svg")) return rendered;

  const textLayer = extractTextLayer(svg);
  const missingGlyphs = listMissingGlyphs(textLayer.textLines.map(({ text }) => text).join(""));
  if (missingGlyphs.length > 0 && (formats.includes("png") || formats.includes("pdf")))
    warn(
      `as PNG or PDF, the figure ${name} shows an empty box for ${describeCharacters(missingGlyphs)}, which the font ${FONT} lacks`,
    );
  if (formats.includes("png")) writeOutput(".png", await renderPng(svg));
  if (formats.includes("pdf")) writeOutput(".pdf", await loadAndRenderPdf(textLayer));
  if (formats.includes("tex")) {
    const latex = formatLatexFigure(textLayer, `${name}.art.pdf`, chart.options.overrides.texByText);
    writeOutput(".tex", latex);
    writeOutput(".art.pdf", await loadAndRenderPdf({ ...textLayer, textLines: [] }));
    warnOfUnsupportedCharacters(`figures/${name}.tex`, latex, warn);
  }
  return rendered;
}
