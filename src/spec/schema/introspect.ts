import { z } from "zod";
import type { Role } from "../../data/settings.js";

// Interprets a zod schema as a setting. The expander, the JSON Schema and `plim list` all switch on the resulting `Form`.

/** What a user may write for a single value of a setting. */
export type Form =
  /** A number, or a formula that evaluates to one. */
  | { kind: "number"; schema: z.ZodNumber }
  /** A number, or a list of coordinates inside the swept list. */
  | { kind: "point" }
  | { kind: "true-function"; presets: Readonly<Record<string, string>> }
  | { kind: "function-of-n" }
  | { kind: "formula-text"; variable: string }
  /** true, false, or a key of BOOLEAN_WORDS in any letter case. */
  | { kind: "switch" }
  /** Text. A number is converted to text. */
  | { kind: "text" }
  | { kind: "choice"; options: readonly (string | number)[] }
  /** A list. A lone element is short for a list of one. */
  | { kind: "list"; element: Setting }
  | { kind: "map"; schema: z.ZodObject }
  /** A map whose `key` names one or more families. A family's name is short for such a map. */
  | { kind: "families"; key: string; families: ReadonlyMap<string, Family> }
  /** `map` applies if the value is a map, and `short` otherwise. */
  | { kind: "short-or-map"; short: Setting; map: Setting }
  /** A value that zod validates as it was written. */
  | { kind: "other" };

/** One option of a discriminated union. */
export interface Family {
  schema: z.ZodObject;
  /** The shape of `schema`, without the discriminator key. */
  shape: Record<string, z.ZodType>;
}

export interface Setting {
  form: Form;
  /** Validates the value as it was written. It excludes `optional`, `default` and `transform`. */
  schema: z.ZodType;
  /** The schema including its `transform`, if it has one. */
  transformSchema?: z.ZodType;
  description?: string;
  required: boolean;
  /** The default, as a user would write it. */
  inputDefault?: unknown;
  /** A default declared after a `transform`. zod fills it in without transforming it. */
  outputDefault?: unknown;
}

export const BOOLEAN_WORDS: Readonly<Record<string, boolean>> = { yes: true, no: false, on: true, off: false };

const shorthandUnions = new WeakMap<z.core.$ZodTypeDef, [short: z.ZodType, map: z.ZodType]>();
const settingCache = new WeakMap<z.ZodType, Setting>();

/** Creates a union of the form "short-or-map". An ordinary `z.union` has the form "other". */
export function createShorthandUnion<Short extends z.ZodType, Map extends z.ZodType>(
  short: Short,
  map: Map,
): z.ZodUnion<[Short, Map]> {
  const union = z.union<[Short, Map]>([short, map]);
  shorthandUnions.set(union.def, [short, map]);
  return union;
}

export function introspectSetting(schema: z.ZodType): Setting {
  return settingCache.getOrInsertComputed(schema, () => unwrapSchema(schema));
}

/** Removes `optional`, `default` and `transform` one at a time. The outermost role and description take precedence. */
function unwrapSchema(schema: z.ZodType, outerRole?: Role): Setting {
  const role = outerRole ?? (schema.meta()?.role as Role | undefined);
  const unwrapInner = (innerSchema: unknown): Setting => {
    const setting = unwrapSchema(innerSchema as z.ZodType, role);
    return { ...setting, description: schema.description ?? setting.description };
  };
  const roleHasDefault = role !== undefined && "fallback" in role;
  if (schema instanceof z.ZodOptional) return { ...unwrapInner(schema.unwrap()), required: false };
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    const inner = { ...unwrapInner(schema.unwrap()), required: false };
    if (roleHasDefault) return inner;
    return inner.transformSchema && schema instanceof z.ZodDefault
      ? { ...inner, inputDefault: undefined, outputDefault: schema.def.defaultValue }
      : { ...inner, inputDefault: schema.def.defaultValue };
  }
  if (schema instanceof z.ZodPipe && !(schema.in instanceof z.ZodTransform))
    return { ...unwrapInner(schema.in), transformSchema: schema };
  const inputDefault = roleHasDefault ? role.fallback : undefined;
  const { description } = schema;
  return { form: classifyForm(schema, role), schema, description, required: inputDefault === undefined, inputDefault };
}

function classifyForm(schema: z.ZodType, role?: Role): Form {
  if (role && role.kind !== "number") return role;
  const [short, map] = shorthandUnions.get(schema.def) ?? [];
  if (short && map) return { kind: "short-or-map", short: introspectSetting(short), map: introspectSetting(map) };
  if (schema instanceof z.ZodNumber) return { kind: "number", schema };
  if (schema instanceof z.ZodBoolean) return { kind: "switch" };
  if (schema instanceof z.ZodString) return { kind: "text" };
  if (schema instanceof z.ZodEnum) return { kind: "choice", options: schema.options };
  if (schema instanceof z.ZodArray) return { kind: "list", element: introspectSetting(schema.element as z.ZodType) };
  if (schema instanceof z.ZodObject) return { kind: "map", schema };
  if (!(schema instanceof z.ZodDiscriminatedUnion)) return { kind: "other" };
  const key = schema.def.discriminator;
  const families = (schema.options as z.ZodObject[]).map((option): [string, Family] => {
    const { [key]: name, ...shape } = getShape(option);
    return [String((name as z.ZodLiteral).value), { schema: option, shape }];
  });
  return { kind: "families", key, families: new Map(families) };
}

export function getShape(schema: z.ZodObject | undefined): Record<string, z.ZodType> {
  return (schema?.shape ?? {}) as Record<string, z.ZodType>;
}

/** True if a user may write a range instead of a value. */
export function acceptsRange({ kind }: Form): boolean {
  return ["number", "point", "true-function", "function-of-n"].includes(kind);
}

/** The nesting depth of lists in a single value. A list around that value is a sweep. */
export function getListDepth(form: Form): number {
  return form.kind === "list" ? 1 + getListDepth(form.element.form) : 0;
}

/** True if a value contains a function of x. The coordinates of x depend on the sibling setting `d`. */
export function containsTrueFunction(form: Form): boolean {
  if (form.kind === "list") return containsTrueFunction(form.element.form);
  if (form.kind === "map")
    return Object.values(getShape(form.schema)).some((field) => containsTrueFunction(introspectSetting(field).form));
  return form.kind === "true-function";
}
