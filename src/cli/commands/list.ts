import { z } from "zod";
import { FUNCTION_NAMES } from "../../formula/formula.js";
import type { Method } from "../../methods/method.js";
import { PERFORMANCE_MEASURES } from "../../metrics/estimators/performance-measures.js";
import type { Catalog } from "../../plan/catalog.js";
import { formatTextTable } from "../../report/format.js";
import { formatMarkdownRows } from "../../report/tables/markdown.js";
import { getShape, introspectSetting, type Setting } from "../../spec/schema/introspect.js";
import { isRecord } from "../../util/is-record.js";
import { loadCatalog } from "../catalog.js";
import type { CommandContext } from "../context.js";
import { EXIT_SUCCESS } from "../exit-status.js";

interface Section {
  title: string;
  text?: string;
  tables: string[][][];
}

function describeRange(schema: z.ZodNumber): string {
  const { minimum, exclusiveMinimum, maximum, exclusiveMaximum } = z.toJSONSchema(schema);
  const formatBound = (bracket: string, bound: unknown): string[] | undefined => {
    if (typeof bound !== "number" || Math.abs(bound) === Number.MAX_SAFE_INTEGER) return undefined;
    return [bracket, bound >= 1e5 ? bound.toExponential().replace("+", "") : String(bound)];
  };
  const [open, low] = formatBound("[", minimum) ?? formatBound("(", exclusiveMinimum) ?? ["(", "−∞"];
  const [close, high] = formatBound("]", maximum) ?? formatBound(")", exclusiveMaximum) ?? [")", "∞"];
  return `${schema.isInt ? "whole, " : ""}${open}${low}, ${high}${close}`;
}

function describeFields(shape: Record<string, z.ZodType>): string {
  return Object.entries(shape)
    .map(([key, field]) => `${key}: ${describeValues(introspectSetting(field))}`)
    .join("; ");
}

function describeValues({ form }: Setting): string {
  switch (form.kind) {
    case "number":
      return describeRange(form.schema);
    case "point":
      return "a point";
    case "true-function":
    case "function-of-n":
    case "formula-text":
      return "a formula";
    case "switch":
      return "true, false";
    case "choice":
      return form.options.join(", ");
    case "list":
      return "a list";
    case "map":
      return describeFields(getShape(form.schema));
    case "families":
      return "a family";
    case "short-or-map":
      return `${describeValues(form.short)}; or ${describeValues(form.map)}`;
    case "text":
    case "other":
      return "text";
  }
}

function describeDefault({ required, inputDefault, outputDefault }: Setting): string {
  const value = inputDefault ?? outputDefault;
  if (value === undefined) return required ? "required" : "";
  if (Array.isArray(value) || value === "") return JSON.stringify(value);
  return isRecord(value) ? Object.values(value).join() : String(value);
}

function tabulateSettings(shape: Record<string, z.ZodType>): string[][] {
  const rows = Object.entries(shape).map(([name, schema]) => {
    const setting = introspectSetting(schema);
    return [name, describeValues(setting), describeDefault(setting), setting.description ?? ""];
  });
  return [["setting", "values", "default", "meaning"], ...rows];
}

/** Measures that one of `previousMethods` also has are not repeated: the text refers to that method. */
function createMethodSection(method: Method, previousMethods: Method[]): Section {
  const methodMeasures = Object.entries(method.measures);
  const listSharedMeasures = (other: Method): typeof methodMeasures =>
    methodMeasures.filter(([name, { value }]) => other.measures[name]?.value === value);
  const baseMethod =
    previousMethods.findLast((other) => listSharedMeasures(other).length === Object.keys(other.measures).length) ??
    previousMethods.find((other) => listSharedMeasures(other).length > 0);
  const additionalMeasures = baseMethod
    ? methodMeasures.filter((entry) => !listSharedMeasures(baseMethod).includes(entry))
    : methodMeasures;
  const missingNames = Object.keys(baseMethod?.measures ?? {}).filter((name) => !(name in method.measures));
  const sharingNote = baseMethod
    ? ` It has the measures of ${baseMethod.name}, with their settings${missingNames.length > 0 ? `, except ${missingNames.join(", ")}` : ""}.`
    : "";
  const measures = additionalMeasures.map(([name, { by = [], onRequest, description = "" }]) => [
    name,
    onRequest ? "" : "yes",
    by.join(", "),
    description,
  ]);
  const shape = {
    ...getShape(method.settings),
    ...(baseMethod && baseMethod.measureSettings === method.measureSettings ? {} : getShape(method.measureSettings)),
  };
  return {
    title: `Method ${method.name}`,
    text: `${formatSentence(method.description)}${sharingNote}`,
    tables: [tabulateSettings(shape), [["measure", "default", "reads", "meaning"], ...measures]],
  };
}

function formatSentence(text = ""): string {
  return text && `${text[0].toUpperCase()}${text.slice(1)}.`;
}

function createSections({ methods, models, functions }: Catalog): Section[] {
  const settings = new Map(
    [...methods.values(), ...models.values()].flatMap((definition) => Object.entries(getShape(definition.settings))),
  );
  const choices = [...settings].flatMap(([name, settingSchema]): Section[] => {
    const { form } = introspectSetting(settingSchema);
    if (form.kind === "true-function")
      return [{ title: `Presets for ${name}`, tables: [[["preset", "formula"], ...Object.entries(form.presets)]] }];
    if (form.kind !== "families") return [];
    const rows = [...form.families].map(([family, { schema, shape }]) => [
      family,
      describeFields(shape),
      schema.description ?? "",
    ]);
    return [{ title: `Families for ${name}`, tables: [[[form.key, "settings", "meaning"], ...rows]] }];
  });
  const performance = Object.entries(PERFORMANCE_MEASURES).map(([name, { needs = "", description }]) => [
    name,
    needs,
    description,
  ]);
  return [
    ...[...methods.values()].map((method, i, all) => createMethodSection(method, all.slice(0, i))),
    {
      title: "Performance measures",
      text: "Of the outputs of an estimate function. Any method can list the two rates.",
      tables: [[["measure", "needs", "meaning"], ...performance]],
    },
    ...[...models.values(), ...functions.values()].map(({ kind, name, description, settings: definitionSettings }) => ({
      title: `${kind === "model" ? "Data model" : "Function"} ${name}`,
      text: formatSentence(description),
      tables: [tabulateSettings(getShape(definitionSettings))],
    })),
    ...choices.filter(({ tables }) => tables[0].length > 1),
    { title: "Functions in formulas", text: [...FUNCTION_NAMES, "sum"].sort().join(", "), tables: [] },
  ];
}

function formatMarkdownTable([header, ...body]: string[][]): string {
  const rows = [header, ...body.map(([name, ...rest]) => [`\`${name}\``, ...rest])];
  return formatMarkdownRows(rows.map((cells) => cells.map((cell) => cell.replace(/[|*<]/g, "\\$&")))).join("\n");
}

export default async function runListCommand(
  context: CommandContext,
  specFile: string | undefined,
  { markdown }: { markdown?: boolean },
): Promise<number> {
  const blocks = createSections(await loadCatalog(context, specFile)).flatMap(({ title, text, tables }) => [
    markdown ? `## ${title}` : `${title}\n${"=".repeat(title.length)}`,
    text,
    ...tables.filter((table) => table.length > 1).map(markdown ? formatMarkdownTable : formatTextTable),
  ]);
  context.terminal.log(
    [markdown && "# Reference\n\nThis page is the output of `plim list --markdown`.", ...blocks]
      .filter(Boolean)
      .join("\n\n"),
  );
  return EXIT_SUCCESS;
}
