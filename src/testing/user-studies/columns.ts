import { formatScript, type Language, PYTHON, R, TYPESCRIPT } from "./languages.js";
import { type CommandResult, createProject, type Files, type Project } from "./project.js";

// Studies in which a generator returns literal columns, and a method in each language records what it received.

export type ColumnKind = "number" | "text" | "logical" | "factor" | "date";

/** A date is written as 2024-01-31, and a missing value as null. */
export interface Column {
  kind: ColumnKind;
  values: (number | string | boolean | null)[];
  levels?: string[];
}

/** Each writes one line for each column: its name, its kind, its levels and its values, separated by tabs. */
const RECORDERS: Record<Language["name"], string> = {
  R: `describe_column <- function(column, name) {
  kind <- if (is.factor(column)) "factor" else if (inherits(column, "Date")) "date" else
    switch(class(column)[1], logical = "logical", character = "text", numeric = , integer = "number", class(column)[1])
  values <- if (kind == "number") sprintf("%.17g", as.numeric(column)) else as.character(column)
  values[is.na(column)] <- "<missing>"
  paste(c(name, kind, paste(levels(column), collapse = "|"), values), collapse = "\\t")
}
record_in_R <- function(data) {
  writeLines(enc2utf8(mapply(describe_column, data, names(data))), "R.tsv", useBytes = TRUE)
  list(estimate = 0)
}`,
  Python: `import pandas as pd

KINDS = {"boolean": "logical", "string": "text", "floating": "number", "integer": "number", "datetime64": "date",
         "categorical": "factor"}

def describe_column(name, column):
    inferred = pd.api.types.infer_dtype(column, skipna=True)
    kind = KINDS.get(inferred, inferred)
    levels = "|".join(map(str, column.categories)) if kind == "factor" else ""
    values = ["<missing>" if pd.isna(value) else str(value)[: 10 if kind == "date" else None] for value in column]
    return "\\t".join([name, kind, levels, *values]) + "\\n"

def record_in_Python(data):
    with open("Python.tsv", "w", encoding="utf-8") as file:
        file.writelines(describe_column(name, data[name]) for name in data)
    return {"estimate": 0}`,
  TypeScript: `const isMissing = (value) => value === null || Number.isNaN(value);

function describeColumn([name, column]) {
  const present = Array.from(column).find((value) => !isMissing(value));
  const primitiveKind = { boolean: "logical", string: "text" }[typeof present] ?? typeof present;
  const kind = column.levels ? "factor" : present instanceof Date ? "date" : primitiveKind;
  const format = (value) => (kind === "date" ? value.toISOString().slice(0, 10) : String(value));
  const values = Array.from(column, (value) => (isMissing(value) ? "<missing>" : format(value)));
  return [name, kind, column.levels?.join("|") ?? "", ...values].join("\\t") + "\\n";
}

export function record_in_TypeScript({ data }) {
  fs.writeFileSync("TypeScript.tsv", Object.entries(data).map(describeColumn).join(""));
  return { estimate: 0 };
}`,
};

export const ALL_LANGUAGES = [R, PYTHON, TYPESCRIPT];

/** `script` defines `generate` in the language `source`. */
export function createColumnProject(source: Language, script: string, targets: Language[]): Project {
  const files: Files = { [`generator.${source.extension}`]: formatScript(source, script) };
  for (const target of targets) files[`recorder.${target.extension}`] = formatScript(target, RECORDERS[target.name]);
  return createProject(files, {
    replications: 1,
    data: { generate: `generator.${source.extension}#generate` },
    methods: targets.map(({ name, extension }) => ({ estimate: `recorder.${extension}#record_in_${name}` })),
  });
}

function parseValue(kind: string, text: string): Column["values"][number] {
  if (text === "<missing>") return null;
  if (kind === "number") return Number(text);
  return kind === "logical" ? text.toLowerCase() === "true" : text;
}

/** The columns that the method in `target` received, by name. */
export function readReceivedColumns(project: Project, target: Language): Record<string, Column> {
  const lines: string[] = project.read(`${target.name}.tsv`).split("\n").slice(0, -1);
  return Object.fromEntries(
    lines.map((line) => {
      const [name, kind, levels, ...values] = line.split("\t");
      const column = { kind: kind as ColumnKind, values: values.map((text) => parseValue(kind, text)) };
      return [name, kind === "factor" ? { ...column, levels: levels.split("|") } : column];
    }),
  );
}

function formatElements(values: Column["values"], missing: string, format: (value: never) => string = JSON.stringify) {
  return values.map((value) => (value === null ? missing : format(value as never))).join(", ");
}

/** An expression that evaluates to the column. A Python script must import pandas as `pd`. */
export const COLUMN_LITERALS: Record<Language["name"], (column: Column) => string> = {
  R({ kind, values, levels = [] }) {
    if (kind === "logical") return `c(${formatElements(values, "NA").toUpperCase()})`;
    const vector = `c(${formatElements(values, "NA")})`;
    if (kind === "factor") return `factor(${vector}, levels = c(${formatElements(levels, "NA")}))`;
    return kind === "date" ? `as.Date(${vector})` : vector;
  },
  Python({ kind, values, levels }) {
    if (kind === "logical")
      return `np.array([${formatElements(values, "None", (value) => (value ? "True" : "False"))}])`;
    if (kind === "number") return `np.array([${formatElements(values, "np.nan")}])`;
    const list = `[${formatElements(values, "None")}]`;
    if (kind === "factor") return `pd.Categorical(${list}, categories=${JSON.stringify(levels)})`;
    return kind === "date" ? `np.array(${list}, dtype="datetime64[D]")` : list;
  },
  TypeScript({ kind, values, levels }) {
    if (kind === "date") return `[${formatElements(values, "null", (value) => `new Date("${value}")`)}]`;
    const array = `[${formatElements(values, kind === "number" ? "NaN" : "null")}]`;
    return kind === "factor" ? `Object.assign(${array}, { levels: ${JSON.stringify(levels)} })` : array;
  },
};

/** Runs `plim replay` on the first cell with `--save-data file`. */
export function saveData(project: Project, file: string): CommandResult {
  const [{ cell }] = project.readCsv("results/study/timings.csv");
  return project.runCommand(["replay", "study.yaml", "--cell", cell, "--replication", 1, "--save-data", file]);
}
