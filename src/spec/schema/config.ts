import { z } from "zod";
import { LIMITS } from "../limits.js";
import { createShorthandUnion } from "./introspect.js";
import { stoppingSchema } from "./stopping-rule.js";

export const sampleSizeSchema = z.int().min(1).max(LIMITS.n);
const replicationCountSchema = z.int().min(1).max(LIMITS.replications);
export const replicationsSchema = createShorthandUnion(replicationCountSchema, stoppingSchema);
export type Replications = z.output<typeof replicationsSchema>;

/** The top-level keys that belong to no kind of metric and not to the report. */
export const generalKeys = {
  description: z.string().optional(),
  seed: z.int().default(1),
  replications: replicationsSchema.optional(),
  time_limit: z.number().positive().optional().describe("the timeout in seconds for one cell of one replication"),
  plugins: z.array(z.string()).default([]).describe(".ts or .js files, relative to the spec"),
  score: z
    .string()
    .optional()
    .describe("FILE#FUNCTION, which turns what each `estimate` function returns into outputs"),
  measures: z.array(z.string()).optional().describe("the measures of each entry of methods that lists none"),
};
export const SWEEP_KEYS = ["n", "params", "scenarios", "exclude", "data", "methods"] as const;
export const ENTRY_KEYS = [
  "method",
  "n",
  "replications",
  "data",
  "measures",
  "best",
  "reproducible",
  "allow_failures",
] as const;

/** The options by which a command line or a library call overrides a spec. */
export const overridesSchema = z.object({
  seed: z.int().optional(),
  replications: replicationCountSchema.optional(),
  timeLimit: z.number().positive().optional(),
  workers: z.int().min(1).max(1024).optional(),
});
