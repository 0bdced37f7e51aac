import type { ReportTable } from "./tables.js";

/** The cells must already be escaped. Columns from `firstNumericColumn` on are right-aligned. */
export function formatMarkdownRows([header, ...body]: string[][], firstNumericColumn?: number): string[] {
  const formatLine = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const alignmentRow = header.map((_, i) =>
    firstNumericColumn === undefined ? "---" : i < firstNumericColumn ? ":--" : "--:",
  );
  return [header, alignmentRow, ...body].map(formatLine);
}

export function formatMarkdownTable({ caption, stubHeadings, headings, lines }: ReportTable): string {
  const escapeText = (text: string): string => text.replace(/[\\`*_[\]<>|&~$#^]/g, "\\$&").replace(/\s+/g, " ");
  const header = [...stubHeadings, ...headings.map(({ group, text }) => (group ? `${group}, ${text}` : text))];
  const cells = [header, ...lines.map(({ stub, cells }) => [...stub, ...cells])].map((line) => line.map(escapeText));
  return [escapeText(caption), "", ...formatMarkdownRows(cells, stubHeadings.length), ""].join("\n");
}
