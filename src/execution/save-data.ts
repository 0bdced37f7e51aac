import { writeFileSync } from "node:fs";
import { extname, resolve } from "node:path";
import { type Field, writeCsv } from "../csv/write.js";
import type { Column, ReplicationData } from "../data/generator.js";
import type { Task } from "../model/task.js";
import type { Catalog } from "../plan/catalog.js";
import { type DataColumns, isTypedColumn, type TypedColumn } from "../user-code/columns.js";
import { getDataSource, getTypedColumns } from "../user-code/components/generator.js";
import { decodeTypedColumn } from "../user-code/javascript/values.js";
import type { ScriptLanguage } from "../user-code/user-code.js";
import { CrashError, getErrorMessage, InputError } from "../util/errors.js";
import { startNativeRunner, supplyInput } from "./native-runner.js";
import type { TaskExecutor } from "./task-executor.js";

const NATIVE_FORMATS: Record<string, ScriptLanguage> = { ".rds": "R", ".pkl": "Python" };
const DATE_LENGTH = "2027-01-01".length;

function formatLogical(value: boolean): string {
  return String(value).toUpperCase();
}

function toFields(column: Column | TypedColumn): ArrayLike<Field> {
  if (!Array.isArray(column) && !isTypedColumn(column)) return column;
  const type = isTypedColumn(column) ? column.type : undefined;
  return (isTypedColumn(column) ? decodeTypedColumn(column) : column).map((value) => {
    if (value === null || Number.isNaN(value)) return undefined;
    if (value instanceof Date) return value.toISOString().slice(0, type === "date" ? DATE_LENGTH : undefined);
    return typeof value === "boolean" || type === "logical" ? formatLogical(Boolean(value)) : (value as string);
  });
}

/** CSV cannot hold the order of a factor's levels, so they go to a file beside it. Returns a note if they do. */
function writeColumns(file: string, data: DataColumns, isRegression: boolean): string[] {
  const names = Object.keys(data);
  const columns = Object.values(data).map(toFields);
  function* generateRows(): Generator<Field[]> {
    for (let row = 0; row < columns[0].length; row++) yield columns.map((column) => column[row]);
  }
  // Formulas name a regression model's lone covariate x.
  writeCsv(file, isRegression && names.length === 2 ? ["x", "y"] : names, generateRows());
  const factors = Object.entries(data).flatMap(([name, column]) =>
    isTypedColumn(column) && column.levels ? [[name, column.levels]] : [],
  );
  if (factors.length === 0) return [];
  const levelsFile = `${file.slice(0, file.length - extname(file).length)}.levels.json`;
  writeFileSync(levelsFile, `${JSON.stringify(Object.fromEntries(factors))}\n`);
  return [`The levels of its factors are in ${levelsFile}, in order`];
}

async function writeNative(
  catalog: Catalog,
  task: Task,
  data: ReplicationData,
  file: string,
  language: ScriptLanguage,
): Promise<void> {
  const runner = await startNativeRunner(catalog, task, language);
  const input = await supplyInput(await getDataSource([data], task.jobs[0].cells[0].n), runner);
  await runner.saveValue?.(input, resolve(file));
}

/** Writes the data of a task's first fit, in the format that the file's extension names. Returns notes for the user. */
export async function saveData(catalog: Catalog, executor: TaskExecutor, task: Task, file: string): Promise<string[]> {
  const [data] = await executor.generateData(task, task.replications.slice(0, 1));
  const language = NATIVE_FORMATS[extname(file).toLowerCase()];
  try {
    if (!language) {
      const columns = await getTypedColumns(data, task.jobs[0].cells[0].n);
      return writeColumns(file, columns, catalog.getModel(task.model).provides.includes("regression"));
    }
    await writeNative(catalog, task, data, file, language);
    return [];
  } catch (error) {
    if (error instanceof CrashError) throw error;
    throw new InputError(
      `The data cannot be saved as ${file}: ${getErrorMessage(error)}. Without --save-data the replication still runs.`,
    );
  }
}
