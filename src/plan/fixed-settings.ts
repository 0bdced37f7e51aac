import type { Method } from "../methods/method.js";
import type { ParameterValues } from "../model/settings.js";

interface MethodSettings {
  /** The columns that no two fits under one choice of the params differ in. */
  fixedColumns: Set<string>;
  sweptColumns: Set<string>;
  /** The current choice of the params, and the settings of its first fit under each choice of `preprocess`. */
  params: ParameterValues;
  firstColumns: Map<string, ParameterValues>;
}

const PREPROCESS_PREFIX = "preprocess.";

/** The names of the `preprocess` functions that a column belongs to, from the outermost. Empty for a method's own setting. */
function getOwnerKey(name: string, columns: ParameterValues): string {
  const owners = [];
  for (let prefix = PREPROCESS_PREFIX; name.startsWith(prefix); prefix += PREPROCESS_PREFIX)
    owners.push(columns[prefix.slice(0, -1)]);
  return owners.join("\n");
}

/** Finds the settings that a method does not sweep, in any of the entries that have its name. The same holds for a `preprocess`. */
export class FixedSettings {
  private readonly settingsByMethod = new Map<Method, MethodSettings>();

  /**
   * Records the columns of one fit's settings. The fits of one `params` object must be added consecutively.
   * Returns the method's fixed columns, which are final only once every fit has been added.
   */
  addFit(method: Method, params: ParameterValues, columns: ParameterValues): ReadonlySet<string> {
    const settings = this.settingsByMethod.getOrInsertComputed(method, () => ({
      fixedColumns: new Set(),
      sweptColumns: new Set(),
      params,
      firstColumns: new Map(),
    }));
    if (settings.params !== params) Object.assign(settings, { params, firstColumns: new Map() });
    const { fixedColumns, sweptColumns, firstColumns } = settings;
    // A fit is the first of its method, and of each of its `preprocess` functions, even if it has none of their settings.
    for (const name of ["", ...Object.keys(columns)])
      firstColumns.getOrInsert(getOwnerKey(`${name}.`, columns), columns);
    for (const name of new Set([...fixedColumns, ...Object.keys(columns)])) {
      const first = firstColumns.getOrInsert(getOwnerKey(name, columns), columns);
      // `k: k` shares its column with the param k.
      if (columns[name] !== first[name] || Object.hasOwn(params, name)) sweptColumns.add(name);
      if (sweptColumns.has(name)) fixedColumns.delete(name);
      else fixedColumns.add(name);
    }
    return fixedColumns;
  }
}
