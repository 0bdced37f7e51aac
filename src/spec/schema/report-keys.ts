import { z } from "zod";
import { axes, selectionKeys, statistic, where } from "./selection-keys.js";

const MILLIMETRES_PER_UNIT = { mm: 1, cm: 10, in: 25.4, pt: 25.4 / 72.27 };
const LENGTH_PATTERN = /^(\d+\.?\d*) ?(mm|cm|in|pt)$/;

/** Converts a `page_width` to millimetres. A number with no unit is in millimetres. */
export function toMillimetres(length: string | number): number {
  const [, amount = length, unit = "mm"] = LENGTH_PATTERN.exec(String(length)) ?? [];
  return Number(amount) * MILLIMETRES_PER_UNIT[unit as keyof typeof MILLIMETRES_PER_UNIT];
}

const pageWidthSchema = z
  .union([z.string(), z.number()])
  .refine(
    (length) => toMillimetres(length) >= 40 && toMillimetres(length) <= 1000,
    "it must be a length from 40mm to 1000mm, in mm, cm, in or pt",
  );
const labelSchema = z.union(
  [z.string(), z.number(), z.strictObject({ text: z.string(), tex: z.string().optional() })],
  {
    error: 'it must be text, or { text: "…", tex: "…" }',
  },
);
const scaleSchema = z.enum(["linear", "log"]).optional();
const axisLimitsSchema = z
  .array(z.number())
  .refine((ends) => ends.length === 2 && ends[0] < ends[1], "it must be [low, high]")
  .optional();

/** The keys that figures and tables share. */
const commonKeys = {
  name: z.string().optional().describe("the file's name"),
  title: labelSchema.optional(),
  labels: z.record(z.string(), labelSchema).optional().describe("your text for a column, a value or a whole label"),
  page_width: pageWidthSchema.optional().describe("the width of the whole figure or table, such as 84mm"),
  font_size: z.number().min(7).max(24).optional().describe("in points"),
  note: z.boolean().optional().describe("false drops the line about replications"),
};

const FIGURE_KINDS = [
  "lines",
  "heatmap",
  "paths",
  "fit",
  "jumps",
  "zip",
  "lollipop",
  "nested-loop",
  "histogram",
  "box",
  "ecdf",
  "qq",
  "comparison",
  "chosen",
] as const;

const figureSchema = z.strictObject({
  kind: z.enum(FIGURE_KINDS).default("lines"),
  ...commonKeys,
  measure: z.array(z.string()).optional(),
  where: where.optional(),
  statistic,
  x: z
    .union([z.string(), z.strictObject({ measure: z.string() })], {
      error: "it must be a column, or a map such as { measure: fdr }",
    })
    .optional(),
  along: z.string().optional().describe("the column that a curve follows if x is a measure"),
  y: z.string().optional().describe("the rows of a heat map, a lollipop plot or a box plot"),
  join: z.boolean().optional().describe("whether lines join the points"),
  against: z
    .enum(["normal", "standard-normal", "uniform"])
    .optional()
    .describe("the reference distribution of an ecdf or qq figure; normal by default"),
  difference: z.boolean().optional().describe("subtracts the reference distribution function from an ecdf"),
  bins: z.int().min(1).max(500).optional().describe("the number of bins of a histogram"),
  colour: z.array(z.string()).optional(),
  panels: z.array(z.string()).optional(),
  loops: z.array(z.string()).optional().describe("the order of a nested-loop plot's settings, outermost first"),
  columns: z.int().min(1).max(12).optional().describe("panels in a row"),
  x_title: labelSchema.optional(),
  y_title: labelSchema.optional(),
  x_scale: scaleSchema,
  y_scale: scaleSchema,
  x_limits: axisLimitsSchema,
  y_limits: axisLimitsSchema,
  free_y: z.boolean().optional().describe("give each panel its own y axis"),
  legend: z.enum(["right", "bottom", "inside", "none"]).optional(),
  lines: z
    .array(z.strictObject({ label: labelSchema, formula: z.string() }))
    .optional()
    .describe("theoretical curves, from formulas in the numeric columns"),
  slopes: z.boolean().optional().describe("whether each curve's slope is written beside it"),
  width: z.number().min(50).max(2000).optional().describe("the width of a panel, in pixels"),
  height: z.number().min(50).max(2000).optional(),
  paths: z.int().min(1).max(100).default(8).describe("replications shown as paths"),
  vega: z.record(z.string(), z.unknown()).optional().describe("merged into the Vega-Lite spec, last"),
});

/** The keys that format a number. */
const numberStyleKeys = {
  style: z
    .enum(["standard", "compact", "interval"])
    .optional()
    .describe("0.0864 (0.0027), 0.0864(27) or 0.0864 [0.0811, 0.0917]"),
  digits: z.int().min(0).max(15).optional().describe("decimal places; by default two digits of the standard error"),
};
const slopeSchema = z.union([z.boolean(), z.strictObject(axes)], {
  error: "it must be true, or a map such as { against: n/log(n) }",
});

const tableSchema = z.strictObject({
  kind: z
    .enum(["values", "importance"])
    .optional()
    .describe("importance gives each factor's share of the variance over the conditions"),
  ...commonKeys,
  ...selectionKeys,
  measure: z.array(z.string()),
  rows: z.array(z.string()).optional(),
  columns: z.array(z.string()).optional(),
  ...numberStyleKeys,
  slopes: slopeSchema.optional().describe("adds each curve's slope, after its last n"),
  factors: z
    .array(z.string())
    .min(1)
    .optional()
    .describe("of an importance table; by default the conditions that vary"),
});

const numberSchema = z
  .strictObject({
    ...selectionKeys,
    slope: slopeSchema.optional(),
    contrast: z.strictObject({ of: where, minus: where }).optional(),
    crossing: z.boolean().optional().describe("true for a crossing that is listed under crossings"),
    ...numberStyleKeys,
  })
  .refine(
    (entry) => [entry.slope, entry.contrast, entry.crossing].filter(Boolean).length <= 1,
    "a number is at most one of slope, contrast and crossing",
  );

/** Each entry of `numbers` defines one macro per suffix, named after the entry. */
export const MACRO_SUFFIXES = ["", "Value", "Error", "Lower", "Upper", "Interval"] as const;

export type Label = z.output<typeof labelSchema>;
export type FigureSpec = z.output<typeof figureSchema>;
export type NumberSpec = z.output<typeof numberSchema>;
export type NumberStyle = z.output<z.ZodObject<typeof numberStyleKeys>>;
export type TableSpec = z.output<typeof tableSchema>;

/** The top-level keys that request figures, tables and numbers. */
export const reportKeys = {
  figures: z.array(figureSchema).optional(),
  tables: z.array(tableSchema).optional(),
  numbers: z.record(z.string(), numberSchema).optional().describe("the macros of numbers.tex, by name"),
};
