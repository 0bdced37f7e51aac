import type { z } from "zod";
import { InputError } from "./errors.js";

/** Validates the options of a library call. */
export function parseOptions<Schema extends z.ZodType>(schema: Schema, options: unknown): z.output<Schema> {
  const result = schema.safeParse(options);
  if (result.success) return result.data;
  throw new InputError(
    result.error.issues.map(({ path, message }) => `${["options", ...path].join(".")}: ${message}`).join("\n"),
  );
}
