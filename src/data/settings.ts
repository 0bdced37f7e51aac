// Schemas for settings that have special syntax in a spec. The spec loader reads the role from the schema's metadata.
import { z } from "zod";
import type { Streams, TrueFunction } from "./types.js";

/** A function that is defined in a spec. */
export type SpecFunction = TrueFunction & {
  /** Functions with equal keys are equal. */
  readonly key: string;
  /** Draws one replication's function. It is defined only for a drawn function. */
  draw?(random: Streams): SpecFunction;
};

/** `fallback` is the formula that is used if the setting is omitted. */
export type Role =
  /** A number, a formula in x, a preset or a plugin's function. */
  | { kind: "true-function"; presets: Readonly<Record<string, string>> }
  /** A formula in n, which the method may evaluate at any sample size. */
  | { kind: "function-of-n"; fallback: string }
  /** A formula in `variable`, which the method receives as text, with the params substituted. */
  | { kind: "formula-text"; variable: string }
  /** A number whose default is a formula. */
  | { kind: "number"; fallback: string }
  /** A number, or a list of coordinates nested in the list of swept values. */
  | { kind: "point" };

export function attachRole<Schema extends z.ZodType>(schema: Schema, role: Role, description: string): Schema {
  return schema.meta({ role, description });
}

/** Creates the schema of a setting whose value is a function of x. */
export function trueFunction(
  description: string,
  presets: Readonly<Record<string, string>> = {},
): z.ZodType<SpecFunction> {
  return attachRole(z.custom<SpecFunction>(), { kind: "true-function", presets }, description);
}

export function createFunctionOfNSchema(defaultFormula: string, description: string): z.ZodType<SpecFunction> {
  return attachRole(z.custom<SpecFunction>(), { kind: "function-of-n", fallback: defaultFormula }, description);
}
