import { z } from "zod";
import { createQuantileStatistic } from "../../model/statistic.js";

const scalarSchema = z.union([z.string(), z.number(), z.boolean()]);
const rangeEndSchema = z.union([z.number(), z.string()]).optional();
export const where = z
  .record(
    z.string(),
    z.union([scalarSchema, z.array(scalarSchema), z.strictObject({ from: rangeEndSchema, to: rangeEndSchema })]),
  )
  .describe("keeps the rows whose columns have these values, or lie in these ranges");
export type Where = z.output<typeof where>;

export const statistic = z
  .union([z.enum(["mean", "median"]), z.strictObject({ quantile: z.number().gt(0).lt(1) })], {
    error: "it must be mean, median, or a map such as { quantile: 0.05 } with a probability between 0 and 1",
  })
  .transform((given) => (typeof given === "string" ? given : createQuantileStatistic(given.quantile)))
  .optional()
  .describe("mean, median or { quantile: q }; the mean by default, or the median where the variance is infinite");

/** The keys by which a claim, a figure or a table selects its rows. */
export const selectionKeys = { measure: z.string(), where: where.optional(), statistic };

const scale = z.enum(["linear", "log"]).optional();
/** The keys that set the axes of a slope. */
export const axes = {
  against: z.string().optional().describe("a formula in n; n itself by default"),
  x_scale: scale.describe("log by default"),
  y_scale: scale.describe("log by default, but linear for a measure that can be negative"),
};
export type Axes = z.output<z.ZodObject<typeof axes>>;
