import { z } from "zod";
import { describeColumns } from "../../metrics/selection.js";
import { type EntryIdentity, storedNumber } from "../entry.js";
import type { Format2Entry } from "./baseline-2.js";

// Baselines of format 1, which 0.1.0 wrote. Each value is a name, with its estimate, standard error and replications.

const valuesSchema = z.record(z.string(), z.tuple([storedNumber, storedNumber, storedNumber]));
export const format1Schema = z.object({ format: z.literal(1), values: valuesSchema, quick: valuesSchema });
const KINDS = ["value", "slope", "contrast", "crossing"];
type Part = "values" | "quick";

/** Past this size or its inverse, the squares behind a standard error overflowed or vanished. */
const LARGEST_SQUARED = 1e140;

function formatName(part: Part, { kind, statistic, measure, detail, columns }: EntryIdentity): string {
  const ofRow = part === "quick" ? "slice of" : statistic;
  const what = kind === "value" ? `${ofRow} ${measure}` : `${kind} of ${statistic} ${measure} (${detail})`;
  return `${what}: ${describeColumns(columns, Object.keys(columns).sort())}`;
}

/** For a name that stands for nothing in the study, and will be reported as missing. */
function parseName(name: string): Omit<EntryIdentity, "id"> {
  const [, kind, statistic, measure = name, detail, settings = ""] =
    /^(?:(\w+) of )?(?:(mean|median) )?(.*?)(?: \((.*)\))?: (.*)$/s.exec(name) ?? [];
  const columns = settings.split(/, (?=[\w.]+ = )/).map((setting) => setting.split(/ = (.*)/s, 2));
  return {
    kind: KINDS.find((known) => known === kind) ?? "value",
    statistic: statistic === "median" ? "median" : "mean",
    measure,
    detail,
    columns: Object.fromEntries(columns),
  };
}

export function migrateFormat1(
  baseline: Record<Part, z.output<typeof valuesSchema>>,
  part: Part,
  expected: readonly EntryIdentity[],
): Format2Entry[] {
  const identities = new Map(expected.map((identity) => [formatName(part, identity), identity]));
  return Object.entries(baseline[part]).map(([name, [value, se, used]]) => {
    const { kind, statistic, measure, columns, detail } = identities.get(name) ?? parseName(name);
    const extreme = value !== 0 && Math.abs(Math.log(Math.abs(value))) > Math.log(LARGEST_SQUARED);
    return { kind, statistic, measure, columns, detail, value, se: extreme ? Number.NaN : se, used };
  });
}
