/** The order of day, month and year in a date that is all digits. */
export type DateOrder = "dmy" | "mdy" | "ymd";
export const DATE_ORDERS: readonly DateOrder[] = ["dmy", "mdy", "ymd"];

const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

/** A `year` below 100 was written with two digits. */
export interface CalendarDate {
  year: number;
  month: number;
  day: number;
}

/** A cell's calendar date under each order, or undefined where it is invalid under that order. */
export type DateCandidates = Partial<Record<DateOrder, CalendarDate>>;

export interface TimeOfDay {
  /** Since midnight, less the offset from UTC if there is one. */
  milliseconds: number;
  hasOffset: boolean;
}

export interface ParsedDate {
  candidates: DateCandidates;
  time?: TimeOfDay;
}

/** How the timestamps of a column are written. */
export interface DateFormat {
  /** A day, a second or a millisecond. Every timestamp of the column is a multiple of it. */
  resolutionMs: number;
  /** True if the times had offsets, and were converted to UTC. */
  isUtc: boolean;
}

const MONTH_NAMES = "january february march april may june july august september october november december".split(" ");

/** Forms with one meaning, such as 2024-01-15, 15-Jan-24 and January 15, 2024. A month alone means its first day. */
const UNAMBIGUOUS_FORMS = [
  /^(?<year>\d{4})(?<separator>[-/.])(?<month>\d\d?)\k<separator>(?<day>\d\d?)$/,
  /^(?<year>\d{4})-(?<month>\d\d)$/,
  /^(?<month>\d\d?)\/(?<year>(?:19|20)\d\d)$/,
  /^(?<year>\d{4})年(?<month>\d\d?)月(?<day>\d\d?)日$/,
  /^(?<year>\d{4})[-/ ](?<month>[a-z]{3,})[-/ ](?<day>\d\d?)$/i,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,})\.?,?[-/ ]?(?<year>\d{4}|\d\d)$/i,
  /^(?<month>[a-z]{3,})\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?,?[-/ ](?<year>\d{4}|\d\d)$/i,
  /^(?<month>[a-z]{3,})[- ](?<year>\d{4})$/i,
  /^(?<month>[a-z]{3})-(?<year>\d\d)$/i,
];
/** Forms whose meaning depends on the order. 1.2.10 is a version number, so a dotted date with a short year is padded. */
const ORDERED_FORMS = [
  /^(?<first>\d\d?)(?<separator>[-/])(?<second>\d\d?)\k<separator>(?<third>\d{4}|\d\d)$/,
  /^(?<first>\d\d?)\. ?(?<second>\d\d?)\. ?(?<third>\d{4})$/,
  /^(?<first>\d\d)\.(?<second>\d\d)\.(?<third>\d\d)$/,
];
const WEEKDAY_PREFIX = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const TIME_START = /(?:T|,? )(?=\d\d?:\d\d)/;
const TIME_FORM =
  /^(?<hour>\d\d?):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:[.,]\d+)?))? ?(?<period>[ap]m)? ?(?<offset>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;

function matchForm(forms: RegExp[], text: string): Record<string, string> | undefined {
  for (const form of forms) {
    const groups = form.exec(text)?.groups;
    if (groups) return groups;
  }
  return undefined;
}

/** Parses digits, or an English name or its abbreviation. Returns 0 for any other word. */
function parseMonth(text: string): number {
  return Number(text) || 1 + MONTH_NAMES.findIndex((name) => name.startsWith(text.toLowerCase()));
}

/** Returns undefined for a date that is not in the calendar. */
function createCalendarDate(yearText: string, monthText: string, dayText = "1"): CalendarDate | undefined {
  const date = { year: Number(yearText), month: parseMonth(monthText), day: Number(dayText) };
  const isYearValid = yearText.length === 2 || date.year >= 1000;
  if (!isYearValid || dayText.length > 2 || date.month < 1 || date.month > 12 || date.day < 1) return undefined;
  const fullYear = date.year < 100 ? 2000 + date.year : date.year;
  const overflowsMonth =
    date.day > 28 && Date.UTC(fullYear, date.month - 1, date.day) >= Date.UTC(fullYear, date.month);
  return overflowsMonth ? undefined : date;
}

/** Returns undefined unless `text` is a valid date under some order. */
function parseCalendarDate(text: string): DateCandidates | undefined {
  const fields = matchForm(UNAMBIGUOUS_FORMS, text);
  if (fields) {
    const date = createCalendarDate(fields.year, fields.month, fields.day);
    return date && { dmy: date, mdy: date, ymd: date };
  }
  const { first, second, third } = matchForm(ORDERED_FORMS, text) ?? {};
  if (first === undefined) return undefined;
  const dmy = createCalendarDate(third, second, first);
  const mdy = createCalendarDate(third, first, second);
  const ymd = createCalendarDate(first, second, third);
  return (dmy ?? mdy ?? ymd) && { dmy, mdy, ymd };
}

function parseOffsetMinutes(offset: string): number {
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d):?(\d\d)?$/.exec(offset) ?? [];
  return (sign === "-" ? -1 : 1) * (60 * Number(hours) + Number(minutes));
}

function parseTime(text: string): TimeOfDay | undefined {
  const fields = TIME_FORM.exec(text)?.groups;
  if (!fields) return undefined;
  const { minute, second = "0", period, offset } = fields;
  let hour = Number(fields.hour);
  if (hour > (period ? 12 : 23)) return undefined;
  if (period) hour = (hour % 12) + (period.toLowerCase() === "pm" ? 12 : 0);
  const minutes = 60 * hour + Number(minute) - (offset ? parseOffsetMinutes(offset) : 0);
  const milliseconds = minutes * MINUTE_MS + Math.round(1000 * Number(second.replace(",", ".")));
  return { milliseconds, hasOffset: offset !== undefined };
}

function splitDateAndTime(cell: string): { dateText: string; timeText?: string } {
  const text = cell.replace(/\s+/g, " ").replace(WEEKDAY_PREFIX, "");
  const separator = TIME_START.exec(text);
  if (!separator) return { dateText: text };
  return { dateText: text.slice(0, separator.index), timeText: text.slice(separator.index + separator[0].length) };
}

/** True for a valid date, whether or not the time after it is valid. */
export function startsWithDate(cell: string): boolean {
  return parseCalendarDate(splitDateAndTime(cell).dateText) !== undefined;
}

/** Parses a trimmed date or date-time. Returns undefined if it is invalid under every order. */
export function parseDate(cell: string): ParsedDate | undefined {
  const { dateText, timeText } = splitDateAndTime(cell);
  const candidates = parseCalendarDate(dateText);
  if (!candidates || timeText === undefined) return candidates && { candidates };
  const time = parseTime(timeText);
  return time && { candidates, time };
}

/** Formats milliseconds since 1970 in ISO 8601, rounded to the format's resolution. */
export function formatDate(timestamp: number, { resolutionMs, isUtc }: DateFormat): string {
  const text = new Date(Math.round(timestamp / resolutionMs) * resolutionMs).toISOString();
  if (resolutionMs === DAY_MS) return text.slice(0, "yyyy-mm-dd".length);
  const withoutZone = text.slice(0, resolutionMs === 1 ? -"Z".length : -".000Z".length);
  return isUtc ? `${withoutZone}Z` : withoutZone;
}
