import { CUSTOM_DATA_NOTE, UNKNOWN_TRUTH } from "../data/custom-data.js";
import type { DataGenerator, DataSource } from "../data/generator.js";
import type { Truth } from "../data/model.js";
import { type Inspection, type Method, OUTPUTS } from "../methods/method.js";
import type { Cell, Group, Series } from "../model/cell.js";
import { TRUTH, type TruthSource } from "../model/estimator.js";
import { NO_SIZE, type ParameterValues, type Settings } from "../model/settings.js";
import type { Path, SpecDocument } from "../spec/document.js";
import type { StageSettings } from "../user-code/stages/stage-call.js";
import { computeFingerprint } from "../util/canonical.js";
import { getErrorMessage } from "../util/errors.js";
import type { Catalog } from "./catalog.js";
import type { ColumnNames } from "./column-names.js";
import type { DataSetting } from "./data-entries.js";
import { validateDataRequirements } from "./data-requirements.js";
import type { Entry } from "./entries.js";
import { FixedSettings } from "./fixed-settings.js";
import { IRREPRODUCIBLE_NOTE, isDeclaredReproducible } from "./reproducible.js";
import { computeCodeHash, SHARED_REVISIONS } from "./revisions.js";
import { isSameRule } from "./stopping-groups.js";
import type { Variant } from "./sweeps/variants.js";

type Mutable<Value> = { -readonly [Key in keyof Value]: Value[Key] };

export interface MeasureVariant extends Variant<Settings> {
  name: string;
}

/** One choice of a method's own settings. */
export interface FitVariant extends Variant<Settings> {
  /** For each index, what its column shows for each value. A formula in n is shown as it is written. */
  indexLabels?: readonly (readonly (string | number)[])[];
  /** Set if the function is called once for each level under `confidence`. */
  confidence?: number;
}

/** One choice from every sweep that applies to an entry. */
export interface SweepChoice {
  entry: Entry;
  /** The scenario's columns and the params, by the names that formulas use. */
  params: ParameterValues;
  /** Identifies the row of `scenarios`, if the study has them. */
  scenarioKey?: string;
  n: number;
  data: DataSetting;
  fit: FitVariant;
  measures: MeasureVariant[];
  /** The settings of the series that stores a truth from code, if the cell needs one. */
  truthSettings?: StageSettings;
}

/** A choice with its cell. Two choices that differ only in name share a cell, but not their columns. */
export interface CellChoice extends SweepChoice {
  cell: Cell;
  columns: ParameterValues;
  /** The truth that the data's generator provides, against which methods are measured. */
  truth: Truth;
  /** Set if the estimates are scored against a truth function, or against a generated truth. */
  truthSource?: TruthSource;
}

/** The groups, cells and series of a study: what is computed and stored. Errors go to the document. */
export class CellTable {
  readonly groups = new Map<string, Group>();
  private readonly cells = new Map<string, Mutable<Cell>>();
  private readonly firstEntries = new Map<Cell, Entry>();
  private readonly series = new Map<string, Mutable<Series>>();
  private readonly fixedSettings = new FixedSettings();
  private readonly noColumns: ReadonlySet<string> = new Set();

  constructor(
    private readonly document: SpecDocument,
    private readonly catalog: Catalog,
    private readonly names: ColumnNames,
    private readonly seed: number,
  ) {}

  /** Returns undefined if the method does not accept these data. */
  addCell(choice: SweepChoice): CellChoice | undefined {
    const { entry, data, fit, n } = choice;
    const dataSource = data.openDataSource();
    if (!dataSource || !validateDataRequirements(this.document, entry, data.model)) return undefined;
    const truth = (dataSource.truth ?? UNKNOWN_TRUTH) as Truth;
    const inspection = this.inspect(choice, truth);
    const columns = this.joinColumns(choice);
    const id = computeFingerprint([this.seed, data.key, entry.method.name, fit.value, n]);
    const cell = this.cells.getOrInsertComputed(id, () => this.createCell(id, choice, columns, dataSource, inspection));
    cell.fixedColumns = this.recordFixedColumns(choice);
    const firstEntry = this.firstEntries.getOrInsert(cell, entry);
    if (!isSameRule(cell.stopping, entry.stopping))
      this.document.addError(
        entry.path,
        `${formatPath(entry.path)} and ${formatPath(firstEntry.path)} define the same cell with different \`replications\``,
      );
    const method = this.catalog.getPlainFunction(entry.method);
    cell.isReproducible &&= data.isReproducible && isDeclaredReproducible(this.document, entry.raw, entry.path, method);
    const notes = [...cell.notes, ...(inspection.notes ?? [])];
    if (truth.hasCustomData && entry.method.accepts !== "columns") notes.push(CUSTOM_DATA_NOTE);
    if (!cell.isReproducible) notes.push(IRREPRODUCIBLE_NOTE);
    cell.notes = [...new Set(notes)];
    const cellChoice = { ...choice, cell, columns, truth };
    return choice.truthSettings
      ? { ...cellChoice, truthSource: this.addTruthSeries(cellChoice, choice.truthSettings) }
      : cellChoice;
  }

  /** The series of a measure, or of `OUTPUTS`, with at least the replications that the entry requests. */
  addSeries(
    { cell, entry }: CellChoice,
    measure: string,
    settings: Settings,
    replications = entry.replications,
  ): Series {
    const id = computeFingerprint([cell.id, measure, settings]);
    const series = this.series.getOrInsertComputed(id, () => {
      const revision = entry.method.measures[measure]?.revision ?? 1;
      const created = { id, measure, settings, revision, replications: 0 };
      cell.series.push(created);
      return created;
    });
    series.replications = Math.max(series.replications, replications);
    return series;
  }

  /** The series of the fits comes first, since a cell's times and failures are listed under its first series. */
  private addTruthSeries(cellChoice: CellChoice, settings: StageSettings): TruthSource {
    const isPerReplication = settings.$truth === "generated";
    this.addSeries(cellChoice, OUTPUTS, {});
    return { series: this.addSeries(cellChoice, TRUTH, settings, isPerReplication ? undefined : 1), isPerReplication };
  }

  private inspect({ entry: { method, path }, fit, n, measures }: SweepChoice, truth: Truth): Inspection {
    let inspection: Inspection;
    try {
      const requested = measures.map(({ name, value }) => ({
        measure: name,
        settings: this.catalog.parseMeasureSettings(method, name, value),
      }));
      inspection = method.inspect?.(this.catalog.parseSettings(method, fit.value), n, truth, requested) ?? {};
    } catch (error) {
      inspection = { errors: [getErrorMessage(error)] };
    }
    for (const error of inspection.errors ?? []) this.document.addError(path, `${method.name}: ${error}`);
    return inspection;
  }

  /** The columns of a cell, or of the parts of one that have been chosen so far. */
  joinColumns({
    entry,
    params,
    n,
    data,
    fit,
  }: Pick<SweepChoice, "params" | "n"> & Partial<SweepChoice>): ParameterValues {
    const { names, catalog } = this;
    const parts = [names.qualifyParams(params)];
    if (n !== NO_SIZE) parts.push({ n });
    if (data)
      parts.push(
        { model: data.model.name },
        names.qualify("data", data.columns, !!catalog.getPlainFunction(data.model) || "$response" in data.value),
      );
    if (entry) parts.push({ method: entry.method.name });
    if (entry && fit) parts.push(names.qualify("method", fit.columns, !!catalog.getPlainFunction(entry.method)));
    return names.join(entry?.path ?? ["params"], ...parts);
  }

  /** A built-in's or a plugin's name does not stand for its settings, so it has no fixed columns. */
  private recordFixedColumns({ entry: { method }, params, fit }: SweepChoice): ReadonlySet<string> {
    if (!this.catalog.getPlainFunction(method)) return this.noColumns;
    return this.fixedSettings.addFit(method, params, this.names.qualify("method", fit.columns, true));
  }

  private createCell(
    id: string,
    choice: SweepChoice,
    columns: ParameterValues,
    data: DataSource,
    inspection: Inspection,
  ): Cell {
    const { entry, fit, n } = choice;
    const cell: Cell = {
      id,
      n,
      settings: fit.value,
      columns: fit.confidence === undefined ? columns : { ...columns, confidence: fit.confidence },
      fixedColumns: this.noColumns,
      series: [],
      stopping: entry.stopping,
      isReproducible: true,
      notes: [],
      dataBytes: data.estimateBytes(n),
      bytes: inspection.bytes ?? 0,
      keptBytes: inspection.keptBytes ?? 0,
      views: listViews(entry.method, choice.data.model),
    };
    this.getGroup(entry.method, choice.data, fit.value).cells.push(cell);
    return cell;
  }

  private getGroup(method: Method, { model, key, value }: DataSetting, settings: Settings): Group {
    const origins = this.catalog.listOrigins(method, model, [value, settings]);
    return this.groups.getOrInsertComputed(JSON.stringify([method.name, key, origins.map(({ hash }) => hash)]), () => {
      const revisions = Object.assign(
        {
          ...SHARED_REVISIONS,
          [`model ${model.name}`]: model.revision ?? 1,
          [`method ${method.name}`]: method.revision ?? 1,
        },
        ...this.catalog
          .listFunctionFamilies([value, settings])
          .map(({ name, revision = 1 }) => ({ [`function ${name}`]: revision })),
        ...origins.map((origin) => origin.revisions),
      );
      // A fit plot may show anything that a measure reads.
      const increments = Object.values(method.measures).map(({ revision = 1 }) => revision - 1);
      return {
        model: model.name,
        data: value,
        dataKey: key,
        method: method.name,
        revisions,
        origins,
        codeHash: computeCodeHash(this.seed, { model: model.name, method: method.name, revisions, origins }),
        legacyCodeHash: computeCodeHash(this.seed, {
          model: model.name,
          method: method.name,
          revisions,
          origins: origins.map((origin) => ({ ...origin, hash: origin.legacyHash })),
        }),
        fitPlotRevision: increments.reduce((total, increment) => total + increment, 1),
        cells: [],
      };
    });
  }
}

/** A regression method's fit plot shows the truth, so a generator's data have none. */
function listViews({ picture, accepts = "regression", views = {} }: Method, model: DataGenerator): string[] {
  return [...(picture && model.provides.includes(accepts) ? ["fit"] : []), ...Object.keys(views)];
}

/** For example methods[2]. */
function formatPath([key, ...indices]: Path): string {
  return `${key}${indices.map((index) => `[${index}]`).join("")}`;
}
