import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseDateColumn } from "./date-column.js";
import { formatDate } from "./dates.js";
import { RawColumn } from "./raw-column.js";

/** Reads `cells` as one column, and returns their ISO forms, with null for a cell that is not a date. */
function normaliseDates(cells, options = {}) {
  const column = new RawColumn("when", { keepsText: true, missingMarks: new Set() });
  for (const cell of cells) column.addCell(cell);
  const scan = { file: { path: "data.csv" }, rowNumbers: cells.map((_, index) => index + 2) };
  const { timestamps, convention } = parseDateColumn(scan, column, options);
  return column.codes.map((code) => (Number.isNaN(timestamps[code]) ? null : formatDate(timestamps[code], convention)));
}

test.each([
  ["2024-03-15", "2024-03-15"],
  ["2024/3/15", "2024-03-15"],
  ["2024年3月15日", "2024-03-15"],
  ["15/03/2024", "2024-03-15"],
  ["3/15/24", "2024-03-15"],
  ["15.3.2024", "2024-03-15"],
  ["15-Mar-24", "2024-03-15"],
  ["15MAR2024", "2024-03-15"],
  ["15th March 2024", "2024-03-15"],
  ["Friday, March 15, 2024", "2024-03-15"],
  ["Sept. 5, 1924", "1924-09-05"],
  ["05/05/2024", "2024-05-05"],
  ["2024-03", "2024-03-01"],
  ["Mar-24", "2024-03-01"],
  ["2024-02-29", "2024-02-29"],
  ["2024-03-15 00:00:00", "2024-03-15"],
  ["2024-03-15 13:05", "2024-03-15T13:05:00"],
  ["2024-03-15T13:05:07.25", "2024-03-15T13:05:07.250"],
  ["3/15/2024 12:05 AM", "2024-03-15T00:05:00"],
  ["3/15/2024, 12:05\u202fPM", "2024-03-15T12:05:00"],
  ["2024-03-15T00:00:00Z", "2024-03-15T00:00:00Z"],
  ["2024-03-15T01:00+05:30", "2024-03-14T19:30:00Z"],
  ["2024-03-15 23:00:00-0130", "2024-03-16T00:30:00Z"],
])("%s is read as %s", (cell, expected) => expect(normaliseDates([cell])).toEqual([expected]));

test.each(["2023-02-29", "2024-13-01", "31/04/2024", "2024-03-15 25:00", "2024-03-15 13:00 CET", "1.2.10", "5-Foo-24"])(
  "%s is not a valid date",
  (cell) => expect(normaliseDates([cell])).toEqual([null]),
);

test("dates that Intl formats for several locales are read as Temporal's", async () => {
  const locales = { "en-US": "mdy", "en-GB": "dmy", "de-DE": "dmy", "nl-NL": "dmy", "ja-JP": "ymd", "sv-SE": "ymd" };
  const property = fc.property(fc.integer({ min: -4e9, max: 4e9 }), (seconds) => {
    const dateTime = Temporal.Instant.fromEpochMilliseconds(1000 * seconds + 1000)
      .toZonedDateTimeISO("UTC")
      .toPlainDateTime();
    const expected = dateTime.toString().replace("T00:00:00", "");
    for (const [locale, order] of Object.entries(locales))
      expect(normaliseDates([dateTime.toLocaleString(locale)], { order })).toEqual([expected]);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  [["01/02/2024", "13/02/2024"], "2024-02-01"],
  [["01/02/2024", "02/13/2024"], "2024-01-02"],
])("the other dates of %j determine the order of the first", (cells, expected) => {
  expect(normaliseDates(cells)[0]).toBe(expected);
});

test.each([
  [["1/15/65", "1/15/72"], "1965-01-15"],
  [["1/15/98", "1/15/03"], "1998-01-15"],
  [["1/15/25", "1/15/35"], "2025-01-15"],
  [["1/15/25", "1/15/1930"], "1925-01-15"],
])("the two-digit years of %j are consecutive across a century", (cells, expected) => {
  const [first, second] = normaliseDates(cells);
  expect(first).toBe(expected);
  expect(second > first).toBe(true);
});

test.each([
  [["01/02/2024"], 'row 2, column "when": "01/02/2024" is an ambiguous date. Pass --date-order dmy'],
  [["24-01-15", "23-02-16"], "--date-order dmy (day, month, year) or --date-order ymd"],
  [["13/02/2024", "02/13/2024"], 'row 3, column "when": "02/13/2024" is not in the order day, month, year'],
  [["1/15/35", "1/15/70", "1/15/05"], "the century is ambiguous"],
  [["2024-03-15T10:00Z", "2024-03-15T11:00"], "has an offset from UTC, but row 3"],
])("the column %j is an error", (cells, message) => expect(() => normaliseDates(cells)).toThrow(message));
