import type { Metric, Statistic } from "../model/metric.js";
import { isQuantile } from "../model/statistic.js";
import type { Path, SpecDocument } from "../spec/document.js";
import type { Where } from "../spec/schema/selection-keys.js";
import { InputError } from "../util/errors.js";
import { formatSuggestion } from "../util/suggest.js";
import { collectColumns } from "./design.js";
import { belongsToFamily, getColumnValue, matchesWhere, selectRows } from "./selection.js";

/** The keys by which a claim, a figure or a table selects metrics. */
export interface MetricSelector<Measure = string> {
  measure: Measure;
  where?: Where;
  statistic?: Statistic;
}

/** Returns the result of `compute`. If that throws an InputError, adds it to `document` at `path` and returns undefined. */
export function catchInputError<Value>(document: SpecDocument, path: Path, compute: () => Value): Value | undefined {
  try {
    return compute();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    document.addError(path, error.message);
    return undefined;
  }
}

/** The rows that the entries under the spec's `key` add. An entry with an error adds none, and the error goes to `document`. */
export function createRowsOfEntries<Entry extends MetricSelector<string[]>>(
  key: string,
  entries: readonly Entry[],
  { document, metrics }: { document: SpecDocument; metrics: readonly Metric[] },
  createRows: (entry: Entry, metrics: readonly Metric[]) => Metric[],
): Metric[] {
  // After an error in the rows so far, some may be absent.
  if (entries.length === 0 || metrics.length === 0 || document.hasErrorsUnder(["derived", "methods"])) return [];
  const validator = new ReferenceValidator(document, metrics, collectColumns(metrics));
  return entries.flatMap((entry, i) => {
    if (!validator.selectMetrics([key, i], entry)) return [];
    return catchInputError(document, [key, i], () => createRows(entry, metrics)) ?? [];
  });
}

function describeAggregate({ measure, averaging }: Metric): string {
  if (!averaging) return `the aggregate measure ${measure}`;
  return `the averages of ${measure}. Leave those out by listing the values of ${averaging.columns[0]} under where`;
}

/** Checks that a part of the spec names measures, columns and values that the study has. Errors go to `document`. */
export class ReferenceValidator {
  private readonly columns: string[];

  constructor(
    readonly document: SpecDocument,
    readonly metrics: readonly Metric[],
    readonly settingColumns: readonly string[],
  ) {
    this.columns = [...settingColumns, "measure"];
  }

  validateColumn(path: Path, name: string, part?: "key"): boolean {
    if (this.columns.includes(name)) return true;
    this.document.addError(path, `the study has no column "${name}". ${formatSuggestion(name, this.columns)}`, part);
    return false;
  }

  /** Also accepts a family, such as `nu` for the column `nu.tail`. */
  validateColumnOrFamily(path: Path, name: string): boolean {
    return this.columns.some((column) => belongsToFamily(column, name)) || this.validateColumn(path, name);
  }

  validateWhere(path: Path, where: Where = {}): boolean {
    return Object.entries(where)
      .map(
        ([name, requested]) =>
          this.validateColumn([...path, name], name, "key") && this.validateValues(path, name, requested),
      )
      .every(Boolean);
  }

  /** Returns the selected metrics, or undefined if there are none. */
  selectMetrics(path: Path, { measure, where, statistic }: MetricSelector<string | string[]>): Metric[] | undefined {
    if (![this.validateWhere(path, { measure }), this.validateWhere([...path, "where"], where)].every(Boolean))
      return undefined;
    const selected = selectRows(this.metrics, measure, where);
    if (selected.length === 0)
      this.document.addError([...path, "where"], `no row of ${measure} meets all of these conditions`);
    const aggregate = statistic !== undefined && statistic !== "mean" && selected.find(({ info }) => info.aggregate);
    if (aggregate)
      this.document.addError(
        [...path, "statistic"],
        `\`statistic: ${isQuantile(statistic) ? "{ quantile }" : statistic}\` is invalid for ${describeAggregate(aggregate)}`,
      );
    return selected.length > 0 ? selected : undefined;
  }

  private validateValues(path: Path, name: string, requested: Where[string]): boolean {
    const absent = [requested]
      .flat()
      .filter((value) => !this.metrics.some((metric) => matchesWhere(metric, { [name]: value })));
    for (const value of absent) {
      const existing = [...new Set(this.metrics.flatMap((metric) => getColumnValue(metric, name) ?? []).map(String))];
      const condition = typeof value === "object" ? "in this range" : `= ${value}`;
      this.document.addError(
        [...path, name],
        `no row has ${name} ${condition}. ${formatSuggestion(String(value), existing)}`,
      );
    }
    return absent.length === 0;
  }
}
