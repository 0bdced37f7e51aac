import { expect, test } from "vitest";
import { createSandboxWithBaseline } from "../testing/baseline-sandbox.js";
import { createProbePlugin, createProbeSpec, SMALL_SPEC } from "../testing/sandbox.js";

test("--quick detects a relative error of 1e-6 in a built-in measure", async () => {
  const sandbox = await createSandboxWithBaseline({ ...SMALL_SPEC, n: 2000 });
  const edit = `editMeasure(catalog, "rate-function", "psi", ({ value }) => ({
    value: (...inputs) => value(...inputs) * (1 + 1e-6),
  }));`;
  expect(await sandbox.runCliWithCatalog(edit, "check", "study.yaml", "--quick")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("mean psi"),
  });
  await sandbox.runCliOrThrow("check", "study.yaml", "--quick");
});

test("--statistical notices noise that has grown or shrunk a hundredfold about the same mean", async () => {
  const createNoisyPlugin = (size) => createProbePlugin(`return 5 + ${size} * (u - 0.5);`);
  const sandbox = await createSandboxWithBaseline(createProbeSpec(), { "probe.ts": createNoisyPlugin(1) });
  await sandbox.runCliOrThrow("check", "study.yaml", "--statistical", "--seed", 2);
  for (const size of [100, 0.01]) {
    sandbox.write("probe.ts", createNoisyPlugin(size));
    expect(await sandbox.runCli("check", "study.yaml", "--statistical", "--seed", 2)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("changed in spread"),
    });
  }
});
