import {
  collectColumns,
  type DesignRow,
  groupRows,
  listConditionColumns,
  listConfoundedColumns,
  listDependentSettings,
} from "../metrics/design.js";
import { describeColumns, listVaryingColumns, matchesWhere } from "../metrics/selection.js";
import type { SpecDocument } from "../spec/document.js";
import type { Where } from "../spec/schema/selection-keys.js";
import { formatSuggestion } from "../util/suggest.js";

const PATH = ["null_condition"];

/** The columns of `nullCondition`, and those that change with them, such as a setting that is a formula in the effect. */
function listVariedColumns(rows: readonly DesignRow[], nullCondition: Where): Set<string> {
  const named = Object.keys(nullCondition);
  // A critical value of one sample size never serves another.
  const candidates = collectColumns(rows, listConditionColumns).filter((name) => name !== "n" && !named.includes(name));
  const varied = [...named, ...listConfoundedColumns(rows, named, [], candidates)];
  const settings = groupRows(rows, ["method"]).flatMap((ofMethod) => listDependentSettings(ofMethod, varied));
  return new Set([...varied, ...settings]);
}

/** For each of `rows`, the row that meets `nullCondition` and has its other settings. Errors go to `document`. */
export function matchNullRows<Row extends DesignRow>(
  document: SpecDocument,
  rows: readonly Row[],
  nullCondition: Where,
): Map<Row, Row> {
  const names = collectColumns(rows);
  const unknown = Object.keys(nullCondition).filter((name) => !names.includes(name));
  for (const name of rows.length > 0 ? unknown : [])
    document.addError([...PATH, name], `the study has no column "${name}". ${formatSuggestion(name, names)}`, "key");
  const matches = new Map<Row, Row>();
  if (unknown.length > 0) return matches;

  const varied = listVariedColumns(rows, nullCondition);
  const fixed = names.filter((name) => !varied.has(name));
  for (const group of groupRows(rows, fixed)) {
    const nullRows = group.filter((row) => matchesWhere(row, nullCondition));
    if (nullRows.length !== 1) {
      const settings = describeColumns(group[0].columns, listVaryingColumns(rows, fixed));
      const count = nullRows.length === 0 ? "no row meets" : `${nullRows.length} rows meet`;
      document.addError(
        PATH,
        `${count} null_condition${settings && ` at ${settings}`}, but size_adjusted_power needs exactly one`,
      );
      break;
    }
    for (const row of group) matches.set(row, nullRows[0]);
  }
  return matches;
}
