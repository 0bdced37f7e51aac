import { dirname, relative, resolve, sep } from "node:path";
import { z } from "zod";
import type { ReplicationTable } from "../model/replication-table.js";
import type { Study } from "../plan/study.js";
import { reportKeys } from "../spec/schema/report-keys.js";
import { listSourceFiles } from "../user-code/user-code.js";
import { build } from "../util/build-info.js";
import { computeFingerprint, toCanonicalJson } from "../util/canonical.js";
import { isRecord } from "../util/is-record.js";

// What a baseline was made with, and what has changed since.

const names = z.record(z.string(), z.string());

/** 0.1.0 did not record the optional fields. */
export const provenanceSchema = z.object({
  seed: z.number(),
  version: z.string(),
  commit: z.string().nullable(),
  node: z.string(),
  platform: z.string(),
  /** The revisions of plim's parts and measures. */
  revisions: z.record(z.string(), z.number()).default({}),
  /** The revision of the rules that turn stored values into rows and slopes. */
  analysisRevision: z.number().default(1),
  /** A hash of each of the user's source files, by its path from the spec. 0.2.0 did not record these. */
  sources: names.optional(),
  /** A hash of each file that the user's code read. */
  files: names.optional(),
  /** The versions of R, Python and their packages. */
  software: names.optional(),
  /** The spec as written, with aliases resolved. */
  spec: z.record(z.string(), z.unknown()).optional(),
});
export type Provenance = z.output<typeof provenanceSchema>;

export interface Cause {
  kind: "seed" | "count" | "sampler" | "formula" | "setting" | "file" | "software" | "plim";
  text: string;
}

/** Keys that no number depends on, or that are compared as they took effect. */
const INERT_KEYS = ["description", "seed", "time_limit", ...Object.keys(reportKeys)];
const MAX_VALUE_LENGTH = 40;
export const ANALYSIS_REVISION = 2;
/** plim's own files, which Node may read on behalf of the user's code. */
const PLIM_FILE = /(^|\/)node_modules\/plim\//;

export function getPathFromSpec(file: string, specFile: string): string {
  return relative(dirname(resolve(specFile)), file).replaceAll(sep, "/");
}

/** Line endings are normalised, since a checkout may convert them. */
function hashSourceFiles(input: Study["input"]): [string, string][] {
  const files = [...(input.scenarioFile ? [input.scenarioFile] : []), ...listSourceFiles(input)];
  return files.map(({ file, text }) => [file.replaceAll(sep, "/"), computeFingerprint(text.replaceAll("\r\n", "\n"))]);
}

function omitPlimFiles(hashes: [string, string][]): Record<string, string> {
  return Object.fromEntries(hashes.filter(([file]) => !PLIM_FILE.test(file)));
}

export function createProvenance({ config: head, input, groups, spec }: Study, table: ReplicationTable): Provenance {
  const measureRevisions = groups.flatMap(({ method, cells }) =>
    cells.flatMap(({ series }) =>
      series.map(({ measure, revision }) => [`${measure} of ${method}`, revision] as const),
    ),
  );
  const revisions = [...groups.flatMap((group) => Object.entries(group.revisions)), ...measureRevisions];
  return {
    seed: head.seed,
    version: build.version,
    commit: build.commit,
    node: process.version,
    platform: `${process.platform} ${process.arch}`,
    revisions: Object.fromEntries(revisions.filter(([, revision]) => revision > 1)),
    analysisRevision: ANALYSIS_REVISION,
    sources: omitPlimFiles(hashSourceFiles(input)),
    files: omitPlimFiles([...table.getFileHashes()].map(([file, hash]) => [getPathFromSpec(file, input.file), hash])),
    software: table.getSoftwareVersions(),
    spec: spec as Provenance["spec"],
  };
}

function formatValue(value: unknown): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "none");
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH - 1)}…` : text;
}

/** The innermost paths at which two parts of a spec differ. */
function listSpecEdits(before: unknown, after: unknown, path: string): Cause[] {
  if (toCanonicalJson(before) === toCanonicalJson(after)) return [];
  if (isRecord(before) && isRecord(after)) {
    const keys = Object.keys({ ...before, ...after }).filter(
      (key) => path || !(INERT_KEYS.includes(key) || key.startsWith(".")),
    );
    return keys.flatMap((key) => listSpecEdits(before[key], after[key], path ? `${path}.${key}` : key));
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return before.flatMap((item, i) => listSpecEdits(item, after[i], `${path}[${i + 1}]`));
  if (/\breplications\b/.test(path)) return [];
  const kind = [before, after].some((value) => typeof value === "string" && /[()*/^+]| - /.test(value))
    ? "formula"
    : "setting";
  return [{ kind, text: `the ${kind} ${path} (${formatValue(before)} → ${formatValue(after)})` }];
}

function listChangedKeys<Value>(
  before: Record<string, Value> | undefined,
  after: Record<string, Value> = {},
): string[] {
  return Object.keys(after).filter((key) => before?.[key] !== undefined && before[key] !== after[key]);
}

/**
 * The user's own changes first, including `otherCauses`. plim's version and the platform are named only where nothing else
 * can be the cause.
 */
export function listCauses(
  before: Provenance,
  after: Provenance,
  counts?: [before: number, after: number],
  otherCauses: readonly Cause[] = [],
): Cause[] {
  const describeChange = (kind: Cause["kind"], label: string, old: unknown, current: unknown): Cause[] =>
    old === current ? [] : [{ kind, text: `${label} (${old} → ${current})` }];
  const revised = Object.keys({ ...before.revisions, ...after.revisions });
  const changedFiles = new Set([
    ...listChangedKeys(before.sources, after.sources),
    ...listChangedKeys(before.files, after.files),
  ]);
  const specific = [
    ...(before.spec ? listSpecEdits(before.spec, after.spec, "") : []),
    ...describeChange("seed", "the seed", before.seed, after.seed),
    ...describeChange("count", "the number of replications", counts?.[0], counts?.[1]),
    ...[...changedFiles].map((file): Cause => ({ kind: "file", text: `your code or data in ${file}` })),
    ...otherCauses,
    ...listChangedKeys(before.software, after.software).flatMap((name) =>
      describeChange("software", name, before.software?.[name], after.software?.[name]),
    ),
    ...revised.flatMap((part) =>
      describeChange("sampler", `plim's revision of ${part}`, before.revisions[part] ?? 1, after.revisions[part] ?? 1),
    ),
  ];
  if (specific.length > 0) return specific;
  const formatRelease = ({ version, commit }: Provenance): string => [version, commit].filter(Boolean).join(" at ");
  return [
    ...describeChange("plim", "plim", formatRelease(before), formatRelease(after)),
    ...describeChange("software", "Node", before.node, after.node),
    ...describeChange("software", "the platform", before.platform, after.platform),
  ];
}

/** Whether the changes give new random numbers for the same study, and nothing else. */
export function changesOnlyRandomNumbers(causes: readonly Cause[]): boolean {
  return causes.length > 0 && causes.every(({ kind }) => kind === "seed" || kind === "count" || kind === "sampler");
}
