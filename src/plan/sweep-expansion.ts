import { getNumericColumns } from "../metrics/settings.js";
import type { Group } from "../model/cell.js";
import type { Metric } from "../model/metric.js";
import { NO_SIZE, type Settings } from "../model/settings.js";
import type { Path, SpecDocument } from "../spec/document.js";
import { LIMITS } from "../spec/limits.js";
import type { FormulaScope } from "../spec/number-formula.js";
import { ENTRY_KEYS, sampleSizeSchema } from "../spec/schema/config.js";
import { getShape, introspectSetting } from "../spec/schema/introspect.js";
import { decodeNumbers } from "../user-code/settings.js";
import type { Catalog } from "./catalog.js";
import { CellTable, type MeasureVariant, type SweepChoice } from "./cells.js";
import { ColumnNames } from "./column-names.js";
import { listParamChoices, type ParamChoice } from "./conditions/conditions.js";
import { Exclusions } from "./conditions/exclusions.js";
import { validateRunsWithoutSize } from "./conditions/sample-size.js";
import type { ScenarioTable } from "./conditions/scenarios.js";
import { addConfidenceLevels, listConfidenceLevels } from "./confidence.js";
import type { StudyConfig } from "./config.js";
import { DataReader, type DataSweep } from "./data-entries.js";
import { type Entry, readEntries } from "./entries.js";
import { addIndex } from "./index-entries.js";
import { ListedMetrics } from "./listed-metrics.js";
import { FitStages } from "./stages/fit-stages.js";
import { addPreprocess } from "./stages/preprocess.js";
import { addSummaryMeasures } from "./summaries.js";
import { Expander } from "./sweeps/expander.js";
import { expandUntypedSettings } from "./sweeps/untyped-settings.js";
import type { Variant } from "./sweeps/variants.js";
import {
  type SizeSweep,
  validateMeasureSettingsAreUsed,
  validateScenarioSizesAreUsed,
  validateSizesAreUsed,
} from "./unused-settings.js";

/** Replaces an invalid `n`, so that the rest of the spec is still validated. */
const PLACEHOLDER_SIZE = 1000;

/** An entry with the data and the sizes that apply to it, under one choice of the params. */
interface Sweep {
  entry: Entry;
  data: DataSweep;
  sizes: number[];
}

/** The parts of a cell that have been chosen so far, besides its params. */
type CellParts = Partial<Pick<SweepChoice, "n" | "entry" | "data" | "fit">>;

export interface ExpandedSweeps {
  groups: Group[];
  /** The metrics that the entries list under `measures`. */
  metrics: Metric[];
  metricsByEntry: Map<Entry, Metric[]>;
}

/** Expands a spec's sweeps into groups, cells and listed metrics. Errors go to the document. */
export class SweepExpansion {
  private readonly dataReader: DataReader;
  private readonly fitStages: FitStages;
  private readonly cellTable: CellTable;
  private readonly listedMetrics: ListedMetrics;
  private readonly exclusions: Exclusions;
  private cellCount = 0;

  constructor(
    private readonly document: SpecDocument,
    private readonly catalog: Catalog,
    private readonly spec: Settings,
    private readonly config: StudyConfig,
    private readonly scenarios?: ScenarioTable,
  ) {
    const names = new ColumnNames(document, catalog, spec, scenarios?.columnNames ?? []);
    this.exclusions = new Exclusions(document, spec.exclude);
    this.dataReader = new DataReader(document, catalog, spec);
    this.fitStages = new FitStages(document, catalog, {
      spec,
      config,
      confidence: listConfidenceLevels(document, config),
    });
    this.cellTable = new CellTable(document, catalog, names, config.seed);
    this.listedMetrics = new ListedMetrics(document, catalog, names, this.cellTable, config);
  }

  /** `forcedCount` overrides the spec's `replications`. */
  expand(forcedCount?: number): ExpandedSweeps {
    const { document, catalog, spec } = this;
    const entries = readEntries(document, catalog, spec, { spec: this.config.replications, forced: forcedCount });
    addSummaryMeasures(document, this.config, entries);
    if (!document.hasErrorsUnder(["methods", "measures"])) validateMeasureSettingsAreUsed(document, entries);
    const choices = listParamChoices(document, spec, this.scenarios).filter((choice) => !this.isExcluded(choice));
    for (const [index, choice] of choices.entries()) {
      using _scenario = choice.scenario && document.enterScenario(choice.scenario.description);
      const sweeps = this.createSweeps(entries, choice);
      if (index === 0) this.validateLimits(sweeps, choice.scope, choices.length);
      const expanded = sweeps.map((sweep) => this.addCells(sweep, choice));
      // A formula with an error may be the one that reads n.
      if (!document.hasErrors) validateSizesAreUsed(document, catalog, expanded);
    }
    const groups = [...this.cellTable.groups.values()];
    for (const group of groups) group.cells.sort((a, b) => a.n - b.n);
    if (!document.hasErrors) this.validateCells(groups);
    return { groups, ...this.listedMetrics.createMetrics() };
  }

  private validateCells(groups: Group[]): void {
    const { document, catalog, scenarios, exclusions } = this;
    if (groups.length === 0) document.addError(["exclude"], "exclude removes every cell of the study");
    else exclusions.validate();
    if (scenarios && groups.length > 0) validateScenarioSizesAreUsed(document, catalog, scenarios, groups);
  }

  /** Whether `exclude` removes every cell with these parts. */
  private isExcluded({ scope, columns: params, scenario }: ParamChoice, parts: CellParts = {}): boolean {
    if (this.exclusions.isEmpty) return false;
    const { n = NO_SIZE, entry, data, fit } = parts;
    const columns = this.cellTable.joinColumns({ ...parts, params, n });
    // The column of a formula in n is text, so its number is that of the setting.
    const settings = decodeNumbers({ ...fit?.value, ...data?.settings }) as Settings;
    const numbers = { ...getNumericColumns(settings), ...getNumericColumns(columns), ...scope.params };
    using _scenario = scenario && !entry ? this.document.enterScenario(scenario.description) : undefined;
    return this.exclusions.excludes({ columns, numbers, isComplete: fit !== undefined });
  }

  /** Omits an entry that `exclude` leaves without any n. */
  private createSweeps(entries: Entry[], choice: ParamChoice): Sweep[] {
    const { scope, scenario } = choice;
    const data = this.dataReader.read(this.spec.data, ["data"], scope);
    const sizes = scenario?.n === undefined ? this.expandSizes(this.spec.n, ["n"], scope) : [scenario.n];
    // The top-level data is validated even if every entry has its own. Under `exclude`, some of it may be invalid.
    if (this.exclusions.isEmpty && (sizes[0] !== NO_SIZE || entries.some(({ raw }) => raw.n === undefined)))
      for (const setting of data(sizes[0] ?? PLACEHOLDER_SIZE)) setting.openDataSource();
    return entries.flatMap((entry) => {
      const { raw, path } = entry;
      const allSizes = raw.n === undefined ? sizes : this.expandSizes(raw.n, [...path, "n"], scope);
      const entrySizes = allSizes.filter((n) => !this.isExcluded(choice, { n, entry }));
      if (entrySizes.length === 0 && allSizes.length > 0) return [];
      const entryData = raw.data === undefined ? data : this.dataReader.read(raw.data, [...path, "data"], scope);
      return { entry, data: entryData, sizes: entrySizes };
    });
  }

  /** Estimates the numbers of cells and rows from the first choice of the params and the first n, before any cell is created. */
  private validateLimits(sweeps: Sweep[], scope: FormulaScope, paramChoiceCount: number): void {
    let [cellCount, rowCount] = [0, 0];
    for (const { entry, data, sizes } of sweeps) {
      const n = sizes[0] ?? PLACEHOLDER_SIZE;
      const { fits, measures } = this.expandEntrySettings(entry, { ...scope, n });
      const entryCellCount = paramChoiceCount * data(n).length * sizes.length * fits.length;
      cellCount += entryCellCount;
      rowCount += entryCellCount * measures.length * this.listedMetrics.countRowsPerMeasure(entry);
    }
    this.createExpander(scope).checkVariantCount(["methods"], cellCount);
    if (rowCount > LIMITS.rows)
      this.document.throwError(["methods"], `the sweeps make ${rowCount} rows, past the limit of ${LIMITS.rows}`);
  }

  /** Adds the cells in the order of the output: by data, then by the fit's settings, then by n. Returns the settings at each n. */
  private addCells({ entry, data, sizes }: Sweep, choice: ParamChoice): SizeSweep {
    const { scope, columns: params, scenario } = choice;
    const bySize = sizes.map((n) => ({ n, settings: data(n), ...this.expandEntrySettings(entry, { ...scope, n }) }));
    const maxDataCount = bySize.reduce((max, { settings }) => Math.max(max, settings.length), 0);
    const maxFitCount = bySize.reduce((max, { fits }) => Math.max(max, fits.length), 0);
    for (let d = 0; d < maxDataCount; d++) {
      for (let f = 0; f < maxFitCount; f++) {
        for (const { n, settings, fits, measures } of bySize) {
          if (!settings[d] || !fits[f]) continue;
          const cell = { entry, params, scenarioKey: scenario?.key, n, data: settings[d], fit: fits[f], measures };
          if (!this.isExcluded(choice, cell)) this.addCell(this.fitStages.bind(cell, { ...scope, n }));
        }
      }
    }
    return { entry, bySize };
  }

  private addCell(choice: SweepChoice): void {
    const { document, catalog } = this;
    const { entry, n, data } = choice;
    // `validateLimits` underestimates the count if the first choice of the params has fewer cells than the others.
    if (++this.cellCount > LIMITS.cells)
      document.throwError(["methods"], `the sweeps make more than ${LIMITS.cells} cells, the limit`);
    if (n === NO_SIZE) {
      const dataPath = entry.raw.data === undefined ? ["data"] : [...entry.path, "data"];
      const paramNames = Object.keys(choice.params);
      if (!validateRunsWithoutSize(document, catalog, data.model, dataPath, paramNames)) return;
      if (!validateRunsWithoutSize(document, catalog, entry.method, entry.path, paramNames)) return;
    }
    const cellChoice = this.cellTable.addCell(choice);
    if (cellChoice) this.listedMetrics.add(cellChoice);
  }

  private createExpander(scope: FormulaScope): Expander {
    return new Expander(this.document, this.catalog.functions, scope);
  }

  private expandSizes(raw: unknown, path: Path, scope: FormulaScope): number[] {
    if (raw === undefined) return [NO_SIZE];
    const location = { path, name: "n" };
    const variants = this.createExpander(scope).expandValue(introspectSetting(sampleSizeSchema), raw, location);
    return [...new Set(variants.map(({ value }) => value as number))].sort((a, b) => a - b);
  }

  private expandEntrySettings(
    entry: Entry,
    scope: FormulaScope,
  ): { fits: Variant<Settings>[]; measures: MeasureVariant[] } {
    const { method, raw, path } = entry;
    const expander = this.createExpander(scope);
    const shape = getShape(method.measureSettings);
    const expandMeasureSettings = (keys: readonly string[]): Variant<Settings>[] => {
      const keyShape = Object.fromEntries(keys.map((key) => [key, shape[key]]));
      return expander.withRowLimit().expandObject(keyShape, raw, { path, name: "" }, Object.keys(raw));
    };
    const fits = this.expandFitSettings(entry, expander);
    for (const key of Object.keys(shape)) if (key in raw) expandMeasureSettings([key]);
    const measures = entry.measures.flatMap((name) =>
      expandMeasureSettings(method.measures[name]?.by ?? []).map((variant) => ({ name, ...variant })),
    );
    return { fits, measures };
  }

  private expandFitSettings(entry: Entry, expander: Expander): Variant<Settings>[] {
    const { method, raw, path } = entry;
    const userFunction = this.catalog.getPlainFunction(method);
    if (userFunction) {
      const own = expandUntypedSettings(expander, userFunction, raw, path);
      const preprocessed =
        userFunction.role === "estimate" ? addPreprocess(expander, this.catalog.runtime.code, entry, own) : own;
      const indexed = addIndex(expander, userFunction, raw, path, preprocessed);
      const fits = addConfidenceLevels(indexed, userFunction, listConfidenceLevels(this.document, this.config));
      return this.fitStages.addConfidenceLevels(entry, fits);
    }
    const location = { path, name: "" };
    const others = [...Object.keys(getShape(method.measureSettings)), ...ENTRY_KEYS];
    return expander.applyRefinements(
      method.settings,
      expander.expandObject(getShape(method.settings), raw, location, others),
      location,
    );
  }
}
