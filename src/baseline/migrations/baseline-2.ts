import { z } from "zod";
import { getRowId, getRowKey } from "../../metrics/selection.js";
import { type ActualEntry, type BaselineEntry, baselineEntrySchema, type EntryIdentity } from "../entry.js";

// Baselines of format 2, which 0.2.0 wrote. Their entries have no ids, and are identified by their descriptions.

const entrySchema = baselineEntrySchema.omit({ id: true });
export type Format2Entry = z.output<typeof entrySchema>;
export const format2Schema = z.object({
  format: z.literal(2),
  values: z.array(entrySchema),
  quick: z.array(entrySchema),
});

function getDescriptionKey({ kind, statistic, detail = "", columns, measure }: Omit<EntryIdentity, "id">): string {
  return JSON.stringify([kind, statistic, detail, getRowKey(columns, measure)]);
}

/** Two slopes with the same first and last n have one description, so formats 1 and 2 recorded only the first. */
export function omitRepeatedDescriptions(actual: readonly ActualEntry[]): ActualEntry[] {
  return Array.from(Map.groupBy(actual, ({ recorded }) => getDescriptionKey(recorded)).values(), ([first]) => first);
}

/** An analysis entry that describes no member of `expected` gets an id that matches nothing. */
export function migrateFormat2(entries: readonly Format2Entry[], expected: readonly EntryIdentity[]): BaselineEntry[] {
  const idsByKey = new Map(expected.map((identity) => [getDescriptionKey(identity), identity.id]));
  return entries.map((entry) => {
    const key = getDescriptionKey(entry);
    return { id: idsByKey.get(key) ?? (entry.kind === "value" ? getRowId(entry) : key), ...entry };
  });
}
