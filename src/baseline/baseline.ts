import { z } from "zod";
import { InputError } from "../util/errors.js";
import { type BaselineEntry, baselineEntrySchema, type EntryIdentity } from "./entry.js";
import { format1Schema, migrateFormat1 } from "./migrations/baseline-1.js";
import { format2Schema, migrateFormat2 } from "./migrations/baseline-2.js";
import { provenanceSchema } from "./provenance.js";

const FORMAT = 3;

const sharedKeys = {
  /** The spec's path from the baseline's directory. */
  file: z.string().optional(),
  provenance: provenanceSchema,
  slice: z.object({ replications: z.int().positive(), largestN: z.number() }),
};
const currentSchema = z.object({
  format: z.literal(FORMAT),
  ...sharedKeys,
  /** Each row's mean, or its median if the variance is infinite. Then the slopes, contrasts and crossings. */
  values: z.array(baselineEntrySchema),
  /** Each row's mean over the slice. */
  quick: z.array(baselineEntrySchema),
});
const baselineSchema = z.discriminatedUnion("format", [
  currentSchema,
  format2Schema.extend(sharedKeys),
  format1Schema.extend(sharedKeys),
]);

export type Baseline = Omit<z.output<typeof currentSchema>, "format" | "values" | "quick"> & {
  /** False for the formats that identify entries by their descriptions. */
  hasIds: boolean;
  /** An entry of an older format gets the id of the member of `expected` that it describes. */
  getEntries(part: "values" | "quick", expected: readonly EntryIdentity[]): BaselineEntry[];
};

/** JSON with one entry on each line, so that a diff shows each change. */
export function formatBaseline(baseline: Omit<z.output<typeof currentSchema>, "format">): string {
  const formatMember = ([name, value]: [string, unknown]): string =>
    `${JSON.stringify(name)}: ${JSON.stringify(value)}`;
  const formatBlock = (lines: string[]): string => `\n${lines.map((line) => `  ${line}`).join(",\n")}\n `;
  const formatEntries = (entries: BaselineEntry[]): string =>
    `[${formatBlock(entries.map((entry) => JSON.stringify(entry)))}]`;
  const parts = [
    formatMember(["format", FORMAT]),
    formatMember(["file", baseline.file]),
    `"provenance": {${formatBlock(Object.entries(baseline.provenance).map(formatMember))}}`,
    formatMember(["slice", baseline.slice]),
    `"values": ${formatEntries(baseline.values)}`,
    `"quick": ${formatEntries(baseline.quick)}`,
  ];
  return `{\n ${parts.join(",\n ")}\n}\n`;
}

export function parseBaseline(file: string, text: string): Baseline {
  try {
    const baseline = baselineSchema.parse(JSON.parse(text));
    return {
      ...baseline,
      hasIds: baseline.format === FORMAT,
      getEntries(part, expected) {
        if (baseline.format === FORMAT) return baseline[part];
        return migrateFormat2(
          baseline.format === 1 ? migrateFormat1(baseline, part, expected) : baseline[part],
          expected,
        );
      },
    };
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? `${error.issues[0].path.join(".")}: ${error.issues[0].message}` : String(error);
    throw new InputError(`${file} is not a baseline of format 1 to ${FORMAT} (${cause})`);
  }
}
