import { catchInputError } from "../metrics/references.js";
import { describeColumns, getColumnsKey, matchesWhere } from "../metrics/selection.js";
import { evaluateInSettings, haveCompatibleColumns, omitColumn } from "../metrics/settings.js";
import type { Series } from "../model/cell.js";
import type { Estimator, OutputSchema } from "../model/estimator.js";
import { NO_SIZE, type ParameterValues } from "../model/settings.js";
import type { SpecDocument } from "../spec/document.js";
import { InputError } from "../util/errors.js";
import { formatSuggestion } from "../util/suggest.js";
import type { CellChoice } from "./cells.js";
import type { ColumnNames } from "./column-names.js";
import { listConfidenceLevels } from "./confidence.js";
import type { StudyConfig } from "./config.js";
import { IndexRows, type PlannedIndexRow } from "./index-rows.js";
import { getTruthFormulaScope } from "./stages/fit-stages.js";

/** One estimand or index row of an estimator's cell, at one confidence level. */
export interface EstimatorRow {
  /** Set if the study has several estimands. Methods are compared only on the same one. */
  estimand?: string;
  /** The cell's columns, with those of the index. */
  columns: ParameterValues;
  /** `estimand` and `confidence`, which no setting may be named. */
  reservedColumns: ParameterValues;
  estimator: Estimator;
  truth?: number;
  nullValue: number;
  confidence: number;
}

/** The first index names the estimands if it has one of these names, or if `truth` is a map. */
const ESTIMAND_INDEX_NAMES = ["term", "estimand"];

/** An estimand's value in the column `estimand`. A name that is a number, such as an event time, is that number. */
export function parseEstimand(name: string): string | number {
  return Number.isFinite(Number(name)) && String(Number(name)) === name ? Number(name) : name;
}

/** An object lists its non-negative integer keys first, so estimands that are all numbers are sorted. */
function listEstimands({ truth }: StudyConfig): string[] {
  const names = typeof truth === "object" ? Object.keys(truth) : [];
  const areNumbers = names.every((name) => typeof parseEstimand(name) === "number");
  return areNumbers ? names.toSorted((a, b) => Number(a) - Number(b)) : names;
}

/** Applies `index`, `truth`, `null_value`, `confidence` and `reference` to the cells of methods that return estimates. */
export class Estimators {
  private readonly schemas = new Map<string, OutputSchema>();
  private readonly estimands: readonly string[];
  private readonly levels: readonly number[];
  private readonly isConfidenceColumn: boolean;
  private readonly indexRows = new IndexRows();
  /** Every row with its cell. It is filled only if the spec has a `reference`. */
  private readonly cellChoices = new Map<EstimatorRow, CellChoice>();
  private readonly estimators = new Map<string, Estimator>();
  /** The reference method, for each row that needs one. */
  private readonly references = new Map<EstimatorRow, Estimator | undefined>();
  /** The names that the keys of a map under `null_value` may have. */
  private readonly mapKeys: Set<string>;

  constructor(
    private readonly document: SpecDocument,
    private readonly config: StudyConfig,
    private readonly names: ColumnNames,
  ) {
    this.estimands = listEstimands(config);
    this.mapKeys = new Set(this.estimands);
    ({ levels: this.levels, isColumn: this.isConfidenceColumn } = listConfidenceLevels(document, config));
  }

  /** Records an estimator's cell, and returns its rows. */
  add(cellChoice: CellChoice, series: Series, functionName: string): EstimatorRow[] {
    const { fit, cell, truthSource } = cellChoice;
    const indexRows = this.indexRows.list(fit);
    const estimands = indexRows || this.estimands.length === 0 ? [undefined] : this.estimands;
    const levels = fit.confidence === undefined ? this.levels : [fit.confidence];
    const common = {
      cell,
      series,
      functionName,
      truthSource,
      schema: this.getSchema(indexRows !== undefined, truthSource !== undefined),
      hasSeveralLevels: levels.length > 1,
    };
    const rows = (indexRows ?? [undefined]).flatMap((indexRow) =>
      estimands.flatMap((estimand) => {
        const key = `${series.id} ${truthSource?.series.id} ${indexRow?.key ?? estimand}`;
        const estimator = this.estimators.getOrInsertComputed(key, () => ({ ...common, estimand, indexRow }));
        const row = this.createRow(cellChoice, estimator, indexRow);
        return levels.map((confidence) => ({
          ...row,
          confidence,
          reservedColumns: this.isConfidenceColumn ? { ...row.reservedColumns, confidence } : row.reservedColumns,
        }));
      }),
    );
    if (this.config.reference !== undefined) for (const row of rows) this.cellChoices.set(row, cellChoice);
    return rows;
  }

  requireReference(row: EstimatorRow, { entry }: CellChoice, measure: string): void {
    if (this.config.reference !== undefined) this.references.set(row, undefined);
    else this.document.addError([...entry.path, "measures"], `${measure} needs the top-level key "reference"`);
  }

  /** Call it after every cell has been added. */
  finish(): void {
    this.resolveReferences();
    const { null_value: nullValue } = this.config;
    for (const name of typeof nullValue === "object" ? Object.keys(nullValue) : []) {
      if (this.mapKeys.has(name)) continue;
      const message = `"${name}" is not an estimand. The keys of truth name those, or the values of an entry's first index.`;
      this.document.addError(["null_value", name], message, "key");
    }
  }

  getReference(row: EstimatorRow): Estimator | undefined {
    return this.references.get(row);
  }

  /** Under an index, each row has its own outputs, so their names include no estimand. */
  private getSchema(isIndexed: boolean, hasTruthSource: boolean): OutputSchema {
    return this.schemas.getOrInsertComputed(`${isIndexed} ${hasTruthSource}`, () => ({
      estimands: new Set(isIndexed ? [] : this.estimands),
      declarations: new Map(Object.entries(this.config.outputs)),
      hasTruthFormula: this.config.truth !== undefined && !hasTruthSource,
    }));
  }

  private createRow(
    cellChoice: CellChoice,
    estimator: Estimator,
    indexRow?: PlannedIndexRow,
  ): Omit<EstimatorRow, "confidence"> {
    const mapKey = indexRow?.firstValue ?? estimator.estimand;
    if (mapKey !== undefined) this.mapKeys.add(mapKey);
    const { hasTruthFormula } = estimator.schema;
    const scoring = {
      estimator,
      truth: hasTruthFormula ? this.evaluateKey("truth", cellChoice, mapKey, indexRow) : undefined,
      nullValue: this.evaluateKey("null_value", cellChoice, mapKey, indexRow) ?? 0,
    };
    if (!indexRow) {
      const reservedColumns: ParameterValues = mapKey === undefined ? {} : { estimand: parseEstimand(mapKey) };
      return { ...scoring, estimand: mapKey, columns: cellChoice.columns, reservedColumns };
    }
    const { path } = cellChoice.entry;
    if (hasTruthFormula && this.estimands.length > 0 && !this.estimands.includes(indexRow.firstValue))
      this.document.addError(
        [...path, "index", indexRow.firstName],
        `truth has no key for ${indexRow.firstName} = ${mapKey}. Its keys match the first index. ${formatSuggestion(String(mapKey), [...this.estimands])}`,
      );
    const { method = cellChoice.columns.method, estimand, ...others } = indexRow.columns;
    const { firstName } = indexRow;
    const namesEstimands =
      firstName !== "method" && (this.estimands.length > 0 || ESTIMAND_INDEX_NAMES.includes(firstName));
    return {
      ...scoring,
      estimand: namesEstimands ? mapKey : undefined,
      columns: this.names.join(path, { ...cellChoice.columns, method }, this.names.qualify("method", others, true)),
      reservedColumns: estimand === undefined ? {} : { estimand },
    };
  }

  /** Finds the reference method's row for the same data, n and estimand. */
  private resolveReferences(): void {
    const { reference } = this.config;
    if (this.references.size === 0) return;
    const where = typeof reference === "string" ? { method: reference } : reference;
    const getConditionKey = (row: EstimatorRow): string => {
      const { params, data, n } = this.cellChoices.get(row) as CellChoice;
      return `${getColumnsKey(params)} ${getColumnsKey(data.columns)} ${data.key} ${n} ${row.confidence}`;
    };
    const matching = this.cellChoices.keys().filter((row) => matchesWhere(row, where));
    const candidates = Map.groupBy(matching, getConditionKey);
    catchInputError(this.document, ["reference"], () => {
      for (const row of this.references.keys())
        this.references.set(row, this.chooseReference(candidates.get(getConditionKey(row)) ?? [], row));
    });
  }

  /** Of several candidates, the one that shares the settings of `row`. */
  private chooseReference(candidates: EstimatorRow[], { columns, estimand }: EstimatorRow): Estimator {
    const ofEstimand = candidates.filter((candidate) => (candidate.estimand ?? estimand) === estimand);
    const distinct = [...new Map(ofEstimand.map((candidate) => [candidate.estimator, candidate])).values()];
    const settings = omitColumn(columns, "method");
    const compatible =
      distinct.length > 1
        ? distinct.filter((candidate) => haveCompatibleColumns(settings, candidate.columns))
        : distinct;
    if (compatible.length === 1) return compatible[0].estimator;
    if (distinct.length > 1)
      throw new InputError("the reference method has several settings. Name one, as in { method: cox, ties: efron }.");
    const names = [...new Set(this.cellChoices.keys().map((row) => row.columns.method))].join(", ");
    throw new InputError(`no reference method runs beside ${describeColumns(columns)}. The estimators are ${names}.`);
  }

  private evaluateKey(
    key: "truth" | "null_value",
    cellChoice: CellChoice,
    mapKey?: string,
    indexRow?: PlannedIndexRow,
  ): number | undefined {
    const suppliedValue = this.config[key];
    const path = typeof suppliedValue === "object" ? [key, String(mapKey)] : [key];
    const formula =
      typeof suppliedValue === "object"
        ? Object.getOwnPropertyDescriptor(suppliedValue, String(mapKey))?.value
        : suppliedValue;
    if (typeof formula !== "string") return formula;
    const settings = { ...indexRow?.numbers, ...getTruthFormulaScope(cellChoice) };
    return catchInputError(this.document, path, () => {
      const value = evaluateInSettings(formula, settings, this.document);
      if (Number.isFinite(value)) return value;
      const shown = cellChoice.n === NO_SIZE ? omitColumn(settings, "n") : settings;
      throw new InputError(`the ${key} is ${value} at ${describeColumns(shown)}`);
    });
  }
}
