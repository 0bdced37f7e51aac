import { computeSha256 } from "../../util/canonical.js";

/** The hash of the workflow that `plim init nightly` of 0.2.0 wrote for the spec directory ".". It had no checksum line. */
const WORKFLOW_HASH = "48393a3f6b73100e287e840c33d9a3fdc14274d7d23050642ac02b0a106856de";

export function isUnmodifiedLegacyWorkflow(text: string): boolean {
  return computeSha256(text.replace(/plim check .* --junit/, "plim check . --junit")) === WORKFLOW_HASH;
}
