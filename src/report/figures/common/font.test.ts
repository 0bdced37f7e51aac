import { expect, test } from "vitest";
import { measureText, wrapText } from "./font.js";

const LONG_LABEL = `noise = student-t, df = 1.5, ${"y".repeat(40)}`;

test("measureText sums the font's advance widths", () => {
  // The advance widths of W and i in DejaVu Sans are 2025 and 569 of 2048.
  expect(measureText("Wi", 2048)).toBe(2025 + 569);
});

test("wrapText breaks lines after commas", () => {
  expect(wrapText(LONG_LABEL, 100, 10).slice(0, 2)).toEqual(["noise = student-t,", "df = 1.5,"]);
});

test("wrapText breaks a word that exceeds the width", () => {
  for (const line of wrapText(LONG_LABEL, 100, 10)) expect(measureText(line, 10)).toBeLessThanOrEqual(100);
});
