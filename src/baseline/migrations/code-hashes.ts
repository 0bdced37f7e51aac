import type { Study } from "../../plan/study.js";
import { type Cause, getPathFromSpec, type Provenance } from "../provenance.js";

// Baselines of 0.2.0 have no hash of each source file. Under `files` they have one of each plugin and each function, which
// also covers the files that it imports.

export function listChangedFunctions({ sources, files = {} }: Provenance, { config, input }: Study): Cause[] {
  if (sources) return [];
  const hashes = [
    ...input.bundles.map(({ hash }, i) => [config.plugins[i], hash]),
    ...input.functions.map(({ file, exported, legacyHash }) => [
      `${getPathFromSpec(file, input.file)}#${exported}`,
      legacyHash,
    ]),
  ];
  return hashes
    .filter(([name, hash]) => Object.hasOwn(files, name) && files[name] !== hash)
    .map(([name]) => ({ kind: "file", text: `your code in ${name}, or in a file that it imports` }));
}
