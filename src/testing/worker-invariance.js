import { expect } from "vitest";
import { createSandbox } from "./sandbox.js";

/** Runs a spec that has a rate curve on 1, 2 and 7 workers, and compares all of its files. */
export async function expectSameBytesOnAnyWorkers(spec) {
  const sandbox = createSandbox({ "study.yaml": spec });
  const [expected, ...snapshots] = await Array.fromAsync([1, 2, 7], async (workers) => {
    await sandbox.runCliOrThrow("run", "study.yaml", "--workers", workers, "--out", `on${workers}`);
    return sandbox.takeSnapshot(`on${workers}/study`);
  });
  expect(Object.keys(expected)).toEqual(
    expect.arrayContaining(["summary.csv", "replications.csv", "analysis.csv", "report.html", "figures/psi.svg"]),
  );
  for (const snapshot of snapshots) expect(snapshot).toEqual(expected);
}
