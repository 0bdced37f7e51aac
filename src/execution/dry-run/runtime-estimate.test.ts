import { expect, test } from "vitest";
import { createProbePlugin, createProbeSpec, createSandbox } from "../../testing/sandbox.js";

test("a dry run counts the memory that a user's code allocates", () => {
  const source = createProbePlugin("buffer ??= new Float64Array(5e7).fill(1); return u;", "let buffer;");
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": source });
  const [, gigabytes] = /Memory: about ([\d.]+) GB/.exec(sandbox.spawnCli("run", "study.yaml", "--dry-run").stdout);
  expect(Number(gigabytes)).toBeGreaterThan(0.4);
  expect(Number(gigabytes)).toBeLessThan(0.8);
});

test("a dry run gives a range of times under a stopping rule", async () => {
  const source = createProbePlugin("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100); return u;");
  const replications = { least: 1800, most: 180_000, until: { score: 0.01 } };
  const sandbox = createSandbox({ "study.yaml": createProbeSpec({ replications }), "probe.ts": source });
  const { stdout } = await sandbox.runCliOrThrow("run", "study.yaml", "--dry-run");
  const [, minutes, hours] = /Core time.*: from (\d+) min to ([\d.]+) h/.exec(stdout);
  expect(Number(minutes)).toBeGreaterThanOrEqual(3);
  expect(Number(hours)).toBeGreaterThanOrEqual(5);
  expect(Math.abs(60 * hours - 100 * minutes)).toBeLessThan(70);
});
