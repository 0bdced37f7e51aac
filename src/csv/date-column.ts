import { InputError } from "../util/errors.js";
import {
  type CalendarDate,
  DATE_ORDERS,
  DAY_MS,
  type DateFormat,
  type DateOrder,
  type ParsedDate,
  parseDate,
} from "./dates.js";
import type { RawColumn } from "./raw-column.js";
import { describeCell, type ScannedRows } from "./scan.js";

/** Two-digit years identify their centuries only within a span of this many years. */
const MAX_SHORT_YEAR_SPAN = 50;
/** A two-digit year that has no other year to go by is taken from 1950 to 2049. */
const DEFAULT_REFERENCE_YEAR = 2000;
const ORDER_NAMES = { dmy: "day, month, year", mdy: "month, day, year", ymd: "year, month, day" };

/** How a column's dates were read. A second file with the same column is read consistently with it. */
export interface DateConvention extends DateFormat {
  /** Undefined if no date depended on the order. */
  order?: DateOrder;
  /** A two-digit year is taken in the century that puts it nearest to this year. */
  referenceYear: number;
  hasTimes: boolean;
}

export interface DateColumnOptions {
  /** The order that the user specified. */
  order?: DateOrder;
  /** The convention of the same column in an earlier file. */
  earlier?: DateConvention;
}

export interface DateColumn {
  /** Milliseconds since 1970 for each text of the column, or NaN for one that is not a date. */
  timestamps: number[];
  convention: DateConvention;
}

/** Returns the year nearest to `referenceYear` that ends in `year`, unless `year` has four digits. */
function expandYear(year: number, referenceYear: number): number {
  return year < 100 ? year + 100 * Math.floor((referenceYear + 49 - year) / 100) : year;
}

function isSameDate(a?: CalendarDate, b?: CalendarDate): boolean {
  return a === b || (a?.year === b?.year && a?.month === b?.month && a?.day === b?.day);
}

/** Resolves what a single cell leaves open by looking at the whole column: the order, the century and the time zone. */
class DateColumnParser {
  /** By the code of each text. */
  private readonly dates: (ParsedDate | undefined)[];

  constructor(
    private readonly scan: ScannedRows,
    private readonly column: RawColumn,
    private readonly options: DateColumnOptions,
  ) {
    this.dates = column.texts.map((text) => (column.missingMarks.has(text) ? undefined : parseDate(text)));
  }

  parse(): DateColumn {
    const order = this.options.order ?? this.inferOrder();
    const calendarDates = this.dates.map((date) => date?.candidates[order ?? "dmy"]);
    const referenceYear = this.chooseReferenceYear(calendarDates);
    const timestamps = calendarDates.map((date, code) => {
      if (!date) return Number.NaN;
      const midnight = Date.UTC(expandYear(date.year, referenceYear), date.month - 1, date.day);
      return midnight + (this.dates[code]?.time?.milliseconds ?? 0);
    });
    const { hasTimes, isUtc } = this.inferTimeZone();
    const dividesAll = (unitMs: number): boolean =>
      timestamps.every((time) => Number.isNaN(time) || time % unitMs === 0);
    const resolutionMs = (isUtc ? [1000] : [DAY_MS, 1000]).find(dividesAll) ?? 1;
    return { timestamps, convention: { order, referenceYear, hasTimes, isUtc, resolutionMs } };
  }

  /** Returns the code of the first date that satisfies `predicate`, or −1. */
  private findCode(predicate: (date: ParsedDate) => boolean): number {
    return this.dates.findIndex((date) => date !== undefined && predicate(date));
  }

  private describeText(code: number): string {
    return describeCell(this.scan, this.column, this.column.findFirstCell(code));
  }

  private throwError(message: string): never {
    throw new InputError(`${this.scan.file.path}: ${message}`);
  }

  /** Returns the only order under which every date is valid, or undefined if no date depends on the order. */
  private inferOrder(): DateOrder | undefined {
    const findInvalidCode = (order: DateOrder): number => this.findCode(({ candidates }) => !candidates[order]);
    const validOrders = DATE_ORDERS.filter((order) => findInvalidCode(order) < 0);
    if (validOrders.length === 0) {
      const counterexamples = (["dmy", "mdy"] as const).map(
        (order) => `${this.describeText(findInvalidCode(order))} is not in the order ${ORDER_NAMES[order]}`,
      );
      this.throwError(
        `${counterexamples.join(", and ")}. Use one order throughout, or --categories if these are not dates.`,
      );
    }
    const [firstOrder] = validOrders;
    const ambiguousCode = this.findCode(({ candidates }) =>
      validOrders.some((order) => !isSameDate(candidates[order], candidates[firstOrder])),
    );
    if (ambiguousCode < 0) {
      if (validOrders.length === 1) return firstOrder;
      return firstOrder === "dmy" ? undefined : firstOrder;
    }
    const earlierOrder = this.options.earlier?.order;
    if (earlierOrder && validOrders.includes(earlierOrder)) return earlierOrder;
    const choices = validOrders.map((order) => `--date-order ${order} (${ORDER_NAMES[order]})`);
    return this.throwError(`${this.describeText(ambiguousCode)} is an ambiguous date. Pass ${choices.join(" or ")}.`);
  }

  /** Returns the middle of the column's years. Throws if two-digit years span too long a period to be expanded. */
  private chooseReferenceYear(calendarDates: (CalendarDate | undefined)[]): number {
    const years = [...new Set(calendarDates.map((date) => date?.year))].filter((year) => year !== undefined);
    const { earlier } = this.options;
    if (years.length === 0) return earlier?.referenceYear ?? DEFAULT_REFERENCE_YEAR;
    // The largest year has four digits if any does.
    const anchorYear = earlier?.referenceYear ?? expandYear(Math.max(...years), DEFAULT_REFERENCE_YEAR);
    const fullYears = years.map((year) => expandYear(year, anchorYear));
    const firstYear = Math.min(...fullYears);
    const lastYear = Math.max(...fullYears);
    const shortYearCode = calendarDates.findIndex((date) => date !== undefined && date.year < 100);
    if (shortYearCode >= 0 && lastYear - firstYear > MAX_SHORT_YEAR_SPAN) {
      this.throwError(
        `${this.describeText(shortYearCode)} has a two-digit year, and the column spans more than ${MAX_SHORT_YEAR_SPAN} years, so the century is ambiguous. Save the years with four digits.`,
      );
    }
    return earlier?.referenceYear ?? Math.round((firstYear + lastYear) / 2);
  }

  /** Throws if times with an offset from UTC would be compared with times of an unknown zone. */
  private inferTimeZone(): Pick<DateConvention, "hasTimes" | "isUtc"> {
    const offsetCode = this.findCode(({ time }) => time?.hasOffset === true);
    const localCode = this.findCode(({ time }) => time?.hasOffset === false);
    const advice = "Give every time an offset, or none.";
    if (offsetCode >= 0 && localCode >= 0)
      this.throwError(
        `${this.describeText(offsetCode)} has an offset from UTC, but ${this.describeText(localCode)} has none. ${advice}`,
      );
    const isUtc = offsetCode >= 0;
    const timeCode = isUtc ? offsetCode : localCode;
    const { earlier } = this.options;
    if (timeCode >= 0 && earlier?.hasTimes && earlier.isUtc !== isUtc)
      this.throwError(
        `${this.describeText(timeCode)} has ${isUtc ? "an" : "no"} offset from UTC, unlike the fitted times. ${advice}`,
      );
    return { hasTimes: timeCode >= 0, isUtc };
  }
}

/** Converts a column's texts to timestamps. Throws if the order, the century or the time zone is ambiguous. */
export function parseDateColumn(scan: ScannedRows, column: RawColumn, options: DateColumnOptions): DateColumn {
  return new DateColumnParser(scan, column, options).parse();
}
