import { createSandbox, TINY_SPEC } from "./sandbox.js";

export const BASELINE = "results/baselines/study.json";

/** Creates a sandbox whose study has a baseline. */
export async function createSandboxWithBaseline(spec = TINY_SPEC, files = {}) {
  const sandbox = createSandbox({ "study.yaml": spec, ...files });
  await sandbox.runCliOrThrow("check", "study.yaml", "--update");
  return sandbox;
}
