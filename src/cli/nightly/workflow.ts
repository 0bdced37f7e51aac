import { stringify } from "yaml";
import { isUnmodifiedLegacyWorkflow } from "../../output/migrations/workflow-0.2.js";
import { computeFingerprint } from "../../util/canonical.js";
import { formatCommandLine } from "../../util/shell.js";
import type { Step } from "./languages.js";

/** A check that finishes writes check.xml and its own summary. The log is indented as code, so that it stays text. */
const FAILURE_SUMMARY_SCRIPT = `[ -f check.xml ] && exit 0
{
  printf '## plim check did not finish\\n\\n'
  if [ -f check.log ]; then
    tail -n 40 check.log | sed 's/^/    /'
  else
    echo "The installation failed. See the log of the failed step."
  fi
} >> "$GITHUB_STEP_SUMMARY"
`;

function formatCheckCommand(specDirectory: string): string {
  return `plim check ${formatCommandLine([specDirectory])} --junit check.xml`;
}

function addChecksumLine(body: string): string {
  return `# plim init nightly updates this file unless you edit it. Checksum: ${computeFingerprint(body)}\n${body}`;
}

/** Returns a GitHub Actions workflow that runs `setupSteps`, and then checks the specs in `specDirectory`. */
export function formatWorkflow(specDirectory: string, setupSteps: Step[]): string {
  const steps: Step[] = [
    { uses: "actions/checkout@v7" },
    { uses: "actions/setup-node@v7", with: { "node-version": 26, cache: "npm" } },
    ...setupSteps,
    { run: "npm ci" },
    {
      name: "Compare the studies with their baselines",
      run: `set -o pipefail
npx --no -- ${formatCheckCommand(specDirectory)} --summary "$GITHUB_STEP_SUMMARY" 2>&1 | tee check.log
`,
    },
    { name: "Summarise an unfinished check", if: "failure()", run: FAILURE_SUMMARY_SCRIPT },
    { uses: "actions/upload-artifact@v7", if: "always()", with: { name: "check", path: "check.xml\ncheck.log\n" } },
  ];
  const workflow = {
    name: "Nightly check",
    on: { schedule: [{ cron: "17 2 * * *" }], workflow_dispatch: null },
    permissions: { contents: "read" },
    jobs: { check: { "runs-on": "ubuntu-latest", "timeout-minutes": 180, steps } },
  };
  return addChecksumLine(stringify(workflow, { lineWidth: 0, nullStr: "" }));
}

/** True if `text` is a workflow exactly as some version of plim wrote it. */
export function isUnmodifiedWorkflow(text: string): boolean {
  const body = text.slice(text.indexOf("\n") + 1);
  return text === addChecksumLine(body) || isUnmodifiedLegacyWorkflow(text);
}

export function checksDirectory(workflowText: string, specDirectory: string): boolean {
  return workflowText.includes(formatCheckCommand(specDirectory));
}
