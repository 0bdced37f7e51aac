import { resolve } from "node:path";
import { omit } from "es-toolkit";
import { z } from "zod";
import { type CellValue, parseTable } from "../../csv/table.js";
import { catchInputError } from "../../metrics/references.js";
import { getColumnsKey } from "../../metrics/selection.js";
import type { ScenarioFile } from "../../model/cell.js";
import type { ParameterValues, Settings } from "../../model/settings.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import { LIMITS } from "../../spec/limits.js";
import { formatConstraint } from "../../spec/messages.js";
import { sampleSizeSchema } from "../../spec/schema/config.js";
import { getShape } from "../../spec/schema/introspect.js";
import { encodeWrittenNumber } from "../../user-code/settings.js";
import { isRecord } from "../../util/is-record.js";
import { readText } from "../../util/read-text.js";
import { Expander } from "../sweeps/expander.js";
import { expandParamMap, type ParamValues } from "./params.js";

/** One row of `scenarios`. An empty cell is absent from `value` and `columns`, and so is n. */
export interface Scenario extends ParamValues {
  n?: number;
  /** Names the row in error messages, such as "scenarios.csv, row 3". */
  description: string;
  /** The same for equal rows, wherever they are in the table. */
  key: string;
}

export interface ScenarioTable {
  /** All the columns but n. */
  columnNames: string[];
  hasSizes: boolean;
  scenarios: Scenario[];
  /** Undefined if the spec lists the scenarios itself. */
  source?: ScenarioFile;
}

/** A row whose n is still among its columns. */
interface Row extends ParamValues {
  description: string;
  path: Path;
}

export const scenarioFileSchema = z.strictObject({
  file: z.string().describe("a delimited text file with a header row, relative to the spec"),
  decimal: z.enum([".", ","]).optional().describe("the decimal mark, if the file's numbers do not determine it"),
});

const PATH = ["scenarios"];
const MAX_ROW_ERRORS = 10;

function toParamValues(columnNames: string[], cells: CellValue[]): ParamValues {
  const value: Settings = {};
  const columns: ParameterValues = {};
  for (const [index, cell] of cells.entries()) {
    if (cell === undefined) continue;
    const name = columnNames[index];
    const isInfinite = cell === Infinity || cell === -Infinity;
    value[name] = isInfinite ? encodeWrittenNumber(cell) : cell;
    if (isInfinite) columns[name] = cell > 0 ? "Inf" : "-Inf";
    else columns[name] = typeof cell === "boolean" ? String(cell) : cell;
  }
  return { value, columns };
}

/** Reads the scenarios. Every error in them is fatal, because the settings that read them would repeat it. */
class ScenarioReader {
  private rowErrorCount = 0;

  constructor(private readonly document: SpecDocument) {}

  readList(items: unknown[]): ScenarioTable {
    const rows = items.flatMap((item, index): Row[] => {
      const path = [...PATH, index];
      if (!isRecord(item)) this.document.throwError(path, "a scenario must be a map, such as { n: 100, rho: 0.5 }");
      const choices = expandParamMap(this.document, item as Settings, path, false);
      return choices.map((choice) => ({ ...choice, path, description: `scenarios[${index}]` }));
    });
    return this.createTable([...new Set(rows.flatMap(({ value }) => Object.keys(value)))], rows);
  }

  readFile(raw: Settings, directory: string, snapshot?: ScenarioFile): ScenarioTable {
    const { document } = this;
    const expander = new Expander(document, new Map(), { params: {} }, false);
    const [options] = expander.expandObject(getShape(scenarioFileSchema), raw, { path: PATH, name: "" });
    if (!options) document.throwIfErrors();
    const { file, decimal } = options.value as z.output<typeof scenarioFileSchema>;
    if (/\.(xlsx?|ods|rds|rda|rdata|parquet)$/i.test(file))
      document.throwError(PATH, `${file} is not a text file. Save it as CSV.`);
    const result = catchInputError(document, PATH, () => {
      const source = snapshot ?? { file, text: readText(resolve(directory, file), LIMITS.scenarioBytes) };
      const decimalAdvice = `Write scenarios: { file: ${file}, decimal: "." }, or decimal: ",".`;
      return { source, ...parseTable(file, source.text, { decimal, decimalAdvice }) };
    });
    if (!result) document.throwIfErrors();
    const { source, columnNames, rows } = result as NonNullable<typeof result>;
    const describedRows = rows.map(({ rowNumber, values }) => ({
      ...toParamValues(columnNames, values),
      path: PATH,
      description: `${file}, row ${rowNumber}`,
    }));
    return { ...this.createTable(columnNames, describedRows), source };
  }

  private createTable(columnNames: string[], rows: Row[]): ScenarioTable {
    const { document } = this;
    if (rows.length === 0 && !document.hasErrorsUnder(PATH)) document.addError(PATH, "scenarios has no rows");
    const firstRows = new Map<string, Row>();
    const scenarios = rows.map((row): Scenario => {
      const { value, columns, description } = row;
      const key = getColumnsKey(columns);
      const firstRow = firstRows.getOrInsert(key, row);
      if (firstRow !== row)
        this.addRowError(row.path, `${description} repeats ${firstRow.description}. Remove one of them.`);
      return { value: omit(value, ["n"]), columns: omit(columns, ["n"]), n: this.readSize(row), description, key };
    });
    if (document.hasErrorsUnder(PATH)) document.throwIfErrors();
    return { columnNames: columnNames.filter((name) => name !== "n"), hasSizes: columnNames.includes("n"), scenarios };
  }

  private readSize({ value, columns, path, description }: Row): number | undefined {
    if (value.n === undefined) return undefined;
    const { data, error } = sampleSizeSchema.safeParse(value.n);
    if (error)
      this.addRowError(
        [...path, "n"],
        `${description}, column "n": "${columns.n}" ${formatConstraint(error.issues[0])}`,
      );
    return data;
  }

  private addRowError(path: Path, message: string): void {
    if (this.rowErrorCount++ < MAX_ROW_ERRORS) this.document.addError(path, message);
  }
}

/** Reads the spec's `scenarios`, if it has any. A file is read from `snapshot` if there is one, or else from `directory`. */
export function readScenarios(
  document: SpecDocument,
  raw: unknown,
  directory: string,
  snapshot?: ScenarioFile,
): ScenarioTable | undefined {
  if (raw === undefined) return undefined;
  const reader = new ScenarioReader(document);
  if (Array.isArray(raw)) return reader.readList(raw);
  if (typeof raw === "string") return reader.readFile({ file: raw }, directory, snapshot);
  if (isRecord(raw) && "file" in raw) return reader.readFile(raw, directory, snapshot);
  return document.throwError(PATH, "scenarios must be the name of a CSV file, or a list of maps");
}
