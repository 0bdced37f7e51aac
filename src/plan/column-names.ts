import { mapKeys, omit } from "es-toolkit";
import { RESERVED_COLUMNS } from "../model/columns.js";
import type { ParameterValues, Settings } from "../model/settings.js";
import type { Path, SpecDocument } from "../spec/document.js";
import { getShape } from "../spec/schema/introspect.js";
import type { Catalog } from "./catalog.js";
import { listParamNames } from "./conditions/conditions.js";
import { flattenEntries, listDataEntries, listRoles, METHOD_ROLES } from "./function-entries.js";
import { listStageKeys } from "./stages/references.js";

type Side = "data" | "method";

const COMPONENT_COLUMNS = ["model", "method"];

/** The column of the results that shows a column of `scenarios`. */
export function qualifyScenarioColumn(name: string): string {
  return RESERVED_COLUMNS.includes(name) || COMPONENT_COLUMNS.includes(name) ? `scenario.${name}` : name;
}

/** Names the columns of a study's settings. A name that is taken gets the prefix `data.`, `method.` or `scenario.`, in every row. */
export class ColumnNames {
  /** The names that a plain function's settings cannot have without a prefix. */
  private readonly takenNames: Record<Side, Set<string>>;

  constructor(
    private readonly document: SpecDocument,
    catalog: Catalog,
    spec: Settings,
    private readonly scenarioColumns: readonly string[],
  ) {
    const params = [...scenarioColumns, ...listParamNames(spec)];
    /** `theta: theta` passes a param on, and shares its column. */
    const listShadowedParams = (entries: { raw: Settings }[]): string[] =>
      params.filter((name) => entries.some(({ raw }) => name in raw && raw[name] !== name));
    const data = listDataEntries(spec);
    const dataNames = data
      .flatMap(({ raw }) =>
        Object.keys({
          ...getShape(catalog.models.get(String(raw.model))?.settings),
          ...omit(raw, listStageKeys("generate", raw)),
        }),
      )
      .filter((name) => !params.includes(name));
    const methods = flattenEntries(spec.methods, []).filter(({ raw }) => listRoles(raw, METHOD_ROLES).length > 0);
    this.takenNames = {
      data: new Set([...COMPONENT_COLUMNS, "n", ...listShadowedParams(data)]),
      method: new Set([...COMPONENT_COLUMNS, "n", ...listShadowedParams(methods), ...dataNames]),
    };
  }

  qualifyParams(params: ParameterValues): ParameterValues {
    return mapKeys(params, (_, name) => (this.scenarioColumns.includes(name) ? qualifyScenarioColumn(name) : name));
  }

  qualify(side: Side, columns: ParameterValues, plainFunction: boolean): ParameterValues {
    const isTaken = (name: string): boolean =>
      RESERVED_COLUMNS.includes(name) || (plainFunction && this.takenNames[side].has(name));
    if (!Object.keys(columns).some(isTaken)) return columns;
    return Object.fromEntries(
      Object.entries(columns).map(([name, value]) => [isTaken(name) ? `${side}.${name}` : name, value]),
    );
  }

  join(path: Path, ...parts: ParameterValues[]): ParameterValues {
    const joined: ParameterValues = {};
    for (const [name, value] of parts.flatMap((part) => Object.entries(part))) {
      if (RESERVED_COLUMNS.includes(name) || (Object.hasOwn(joined, name) && joined[name] !== value))
        this.document.addError(
          path,
          `"${name}" would name two columns of the results. Rename the parameter or setting.`,
        );
      joined[name] = value;
    }
    return joined;
  }
}
