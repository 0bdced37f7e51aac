import { dirname, resolve } from "node:path";
import type { Group } from "../../model/cell.js";
import type { Batch } from "../../model/task.js";
import { computeCodeHash } from "../../plan/revisions.js";
import type { Study } from "../../plan/study.js";
import type { Bundle } from "../../user-code/javascript/bundle.js";
import { computeFingerprint } from "../../util/canonical.js";
import type { PlanIndex } from "../plan-index.js";

// Format 1 of the store named a batch's code by hashes of plim's own bundles. Those of release 0.1.0 stand for
// revision 1 of everything.

const SHARED = { data: "1bb1ac5f42e8edfc5c87", harness: "c67117e9bbfb0f2a12e8", formulas: "d9c3cf9a30eed665e2da" };
const METHODS: Record<string, string> = {
  dyadic: "406c091072e8f6f67e2a",
  metropolis: "37d7dc5571d0262c89cc",
  "nested-tree": "235452f0e7b5e82fe5c1",
  "rate-function": "9533566cf3f3cd22ebc0",
  "refit-tree": "25cdcad44c344042ae86",
  "uniform-mixture": "92a0d34e50f1cdfbf6f5",
};

/** A plugin's hash, as 0.1.0 bundled it. It depended on the directory that plim was run from. */
async function hashPlugin(file: string, workingDirectory: string): Promise<string> {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    absWorkingDir: workingDirectory,
    entryPoints: [file],
    bundle: true,
    write: false,
    platform: "node",
    format: "esm",
    target: "node20",
    minifyWhitespace: true,
    legalComments: "none",
    logLevel: "silent",
    banner: { js: 'import{createRequire as __plimRequire}from"node:module";const require=__plimRequire(__plimFile);' },
    define: { "import.meta.url": "__plimFile" },
    alias: { plim: "plim:entry", zod: "plim:entry" },
    external: ["plim:entry"],
  });
  return computeFingerprint(outputFiles[0].text);
}

/** Returns a function that gives a batch of format 1 its code hash of format 2, if this study's code at revision 1 computed it. */
export function createFirstFormatMigration(
  { input, config }: Study,
  outputDirectory: string,
  plan: PlanIndex,
): (batch: Batch) => Promise<Batch> {
  const likelyDirectories = [process.cwd(), dirname(resolve(input.file)), dirname(resolve(outputDirectory))];
  const getPluginHashes = async (bundle: Bundle): Promise<string[]> => {
    // A plugin that 0.1.0 could not bundle has nothing in such a store.
    bundle.firstFormatHashes ??= await Promise.all(
      likelyDirectories.map((directory) => hashPlugin(bundle.file, directory).catch(() => "")),
    );
    return bundle.firstFormatHashes;
  };
  const listCodes = async ({ method, origins }: Group): Promise<string[]> => {
    if (origins.length === 0) return [computeFingerprint({ ...SHARED, [method]: METHODS[method] })];
    const plugins = origins.flatMap(({ file }) => input.bundles.find((bundle) => bundle.file === file) ?? []);
    const hashes = await Promise.all(plugins.map(getPluginHashes));
    return likelyDirectories.map((_, index) =>
      computeFingerprint([hashes.map((one) => one[index]), { ...SHARED, ...METHODS }]),
    );
  };
  const codesByHash = new Map<string, Promise<string[]>>();

  return async (batch) => {
    const group = plan.findGroup(batch);
    if (!group || !(await codesByHash.getOrInsertComputed(group.codeHash, () => listCodes(group))).includes(batch.code))
      return batch;
    const origins = group.origins.map((origin) => ({ ...origin, hash: origin.legacyHash }));
    return { ...batch, code: computeCodeHash(config.seed, { ...group, origins, revisions: {} }) };
  };
}
