import { expect } from "vitest";
import { createPowerLawStudy, POWER_LAW_PLUGIN } from "./power-law-study.js";
import { createSandbox } from "./sandbox.js";

/** Runs `study`, and returns its output in memory, so that several tests can share one run. */
export async function runReport(study, { files = {}, flags = [] } = {}) {
  const sandbox = createSandbox({ "study.yaml": study, ...files });
  const { stderr } = await sandbox.runCliOrThrow("run", "study.yaml", ...flags);
  // Vega-Lite reports an invalid spec with this prefix.
  expect(stderr).not.toContain("WARN");
  const fileNames = Object.keys(sandbox.takeSnapshot("results/study"));
  const contents = Object.fromEntries(fileNames.map((file) => [file, sandbox.read(`results/study/${file}`)]));
  const summary = sandbox.readCsv("results/study/summary.csv");
  const getSpec = (name) => JSON.parse(contents[`figures/${name}.vl.json`]);
  return {
    stderr,
    files: contents,
    summary,
    getSpec,
    getValues: (name, role = "estimate") => getSpec(name).data.values.filter((datum) => datum.role === role),
    findRow: (expected) => summary.find((row) => Object.entries(expected).every(([key, value]) => row[key] === value)),
  };
}

/** Runs `powerStudy(keys, methodSettings)`. */
export function runPowerReport(keys, methodSettings = {}, flags = []) {
  return runReport(createPowerLawStudy(keys, methodSettings), { files: { "power.ts": POWER_LAW_PLUGIN }, flags });
}
