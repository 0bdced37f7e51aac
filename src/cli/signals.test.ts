import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { CLI, createProbePlugin, createProbeSpec, createSandbox, SMALL_SPEC, waitUntil } from "../testing/sandbox.js";

test.each([[["SIGHUP"]], [["SIGINT", "SIGINT"]]])(
  "%j counts as one interrupt, after which the finished replications are published",
  async (signals) => {
    const slowPlugin = createProbePlugin("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20); return u;");
    const sandbox = createSandbox({ "study.yaml": createProbeSpec({ replications: 100_000 }), "probe.ts": slowPlugin });
    const { child, exited } = sandbox.start("run", "study.yaml", "--workers", 1);
    await waitUntil(() => sandbox.listBatchFiles().length > 0);
    for (const signal of signals) {
      child.kill(signal);
      await sleep(5);
    }
    expect(await exited).toBe(130);
    expect(sandbox.readCsv("results/study/summary.csv")[0].used).toBeGreaterThan(0);
  },
);

test("exceeding ulimit -f gives an error message and status 1", () => {
  const sandbox = createSandbox({ "study.yaml": SMALL_SPEC });
  const result = sandbox.exec("bash", [
    "-c",
    'ulimit -f 1; exec "$@"',
    "-",
    process.execPath,
    CLI,
    "run",
    "study.yaml",
  ]);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("file too large") });
});
