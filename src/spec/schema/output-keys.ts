import { z } from "zod";
import { OUTPUT_ROLES } from "../../model/estimator.js";

const formulaSchema = z.union([z.number(), z.string()]);

const outputDeclarationSchema = z.strictObject({
  bounds: z
    .tuple([z.number(), z.number()])
    .refine(([minimum, maximum]) => minimum < maximum, "the first bound must be less than the second")
    .optional()
    .describe("the minimum and maximum of the output"),
  target: z.number().optional().describe("the ideal value, which best aims for and figures mark"),
  label: z.string().optional().describe("the axis title in figures"),
  reproducible: z
    .boolean()
    .default(true)
    .describe("false if the output may differ between identical runs, as a timing does"),
  role: z
    .enum([...OUTPUT_ROLES, "none"])
    .optional()
    .describe("the output's role in performance measures, if its name does not imply it"),
});

/** The top-level keys that describe what estimators return. */
export const outputKeys = {
  outputs: z
    .record(z.string(), outputDeclarationSchema)
    .default({})
    .describe("properties of the estimators' outputs, by name"),
  null_value: z
    .union([formulaSchema, z.record(z.string(), formulaSchema)])
    .default(0)
    .describe(
      "the null value for power if no p-value is returned: a formula as for truth, or a map of formulas by estimand",
    ),
};
