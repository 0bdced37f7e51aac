import { renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readValues } from "../testing/replication-values.js";
import { CLI, createProbePlugin, createProbeSpec, createSandbox } from "../testing/sandbox.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];
const FS_IMPORT = 'import { appendFileSync, existsSync, readFileSync } from "node:fs";';

describe("a file that a plugin reads", () => {
  // Only the larger n uses the file. The expected message shows that the dependency, not the spot check, detects the change.
  const SAMPLE_SIZES = { n: [5, 10] };
  test.each([
    [
      "as it loads",
      "return n > 5 ? K : u;",
      `${FS_IMPORT} const K = Number(readFileSync("k.txt", "utf8"));`,
      "k.txt",
      "$",
    ],
    [
      "as it runs",
      'return n > 5 ? Number(readFileSync(new URL("./k.txt", import.meta.url))) : u;',
      FS_IMPORT,
      "k.txt",
      "$",
    ],
    [
      "through createRequire",
      'return n > 5 ? createRequire(import.meta.url)("./k.cjs") : u;',
      'import { createRequire } from "node:module";',
      "k.cjs",
      "module.exports = $;",
    ],
  ])("%s invalidates values only when it changes", async (_, body, prelude, file, text) => {
    const sandbox = createSandbox({
      "study.yaml": createProbeSpec(SAMPLE_SIZES),
      "probe.ts": createProbePlugin(body, prelude),
    });
    const runWithValue = async (k, ...argv) => {
      sandbox.write(file, text.replace("$", k));
      return (await sandbox.runCliOrThrow(...RUN_ARGUMENTS, ...argv)).stderr;
    };
    await runWithValue(1);
    await runWithValue(1);
    expect(sandbox.readComputedCount()).toBe(0);
    expect(await runWithValue(2, "--replications", 40)).toContain(`${file}, which their code reads, has changed`);
    expect(readValues(sandbox).slice(40)).toEqual(new Array(40).fill(2));
    expect((await sandbox.runCliOrThrow("prune", "study.yaml")).stdout).not.toContain("dropped 0");
    await runWithValue(2);
    expect(sandbox.readComputedCount()).toBe(0);
  });

  test("stops the run without results if it changes during the run", async () => {
    const body = `if (callCount++ === 25) execSync("echo 20 > k.txt"); return Number(readFileSync("k.txt", "utf8"));`;
    const prelude = `${FS_IMPORT} import { execSync } from "node:child_process"; let callCount = 0;`;
    const sandbox = createSandbox({
      "study.yaml": createProbeSpec(),
      "probe.ts": createProbePlugin(body, prelude),
      "k.txt": "1",
    });
    expect((await sandbox.runCli(...RUN_ARGUMENTS, "--workers", 1)).stderr).toContain(
      "k.txt changed while the study was reading it",
    );
    expect(sandbox.has("results/study/summary.csv")).toBe(false);
    await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--workers", 1);
    expect(readValues(sandbox)).toEqual(new Array(30).fill(20));
  });

  test("invalidates nothing when the project moves, or when the plugin appends to it", async () => {
    const body = `appendFileSync("log", "x"); readFileSync("log"); return u * Number(readFileSync(new URL("k.txt", import.meta.url)));`;
    const sandbox = createSandbox({
      "a/study.yaml": createProbeSpec(),
      "a/probe.ts": createProbePlugin(body, FS_IMPORT),
      "a/k.txt": "3",
    });
    await sandbox.runCliOrThrow("run", "a/study.yaml", "--no-report");
    renameSync(sandbox.getPath("a"), sandbox.getPath("b"));
    await sandbox.runCliOrThrow("run", "b/study.yaml", "--no-report");
    expect(sandbox.readComputedCount()).toBe(0);
  });

  test("is resolved as by Node, from a module in a subdirectory", async () => {
    const sandbox = createSandbox({
      "study.yaml": createProbeSpec({ replications: 1 }),
      "probe.ts": createProbePlugin(
        "return 10 * a + b;",
        'import { a } from "./sub/a.js"; import b from "./sub/b.cjs";',
      ),
      "sub/a.ts": `${FS_IMPORT} export const a = Number(readFileSync(new URL("./t.txt", import.meta.url), "utf8"));`,
      "sub/b.cjs": 'module.exports = Number(require("fs").readFileSync(__dirname + "/t.txt", "utf8"));',
      "sub/t.txt": "2",
      "t.txt": "7",
    });
    await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
    expect(readValues(sandbox)).toEqual([22]);
  });
});

test.each([
  ["reading", 'if (u < 0.3) readFileSync("needed.txt"); return u;'],
  ["looking for", 'if (u < 0.3 && !existsSync("needed.txt")) throw new Error("no file"); return u;'],
])("a failure in %s a file is retried only once the file exists", async (_, body) => {
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": createProbePlugin(body, FS_IMPORT) });
  await sandbox.runCli(...RUN_ARGUMENTS);
  expect((await sandbox.runCli(...RUN_ARGUMENTS)).status).toBe(1);
  expect(sandbox.readComputedCount()).toBe(0);
  sandbox.write("needed.txt", "");
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject([{ used: 30, failed: 0 }]);
});

test("a plugin that imports a CommonJS package has the same code hash in every working directory", async () => {
  const sandbox = createSandbox({
    "project/study.yaml": createProbeSpec(),
    "project/probe.ts": createProbePlugin("return twice(u);", 'import twice from "twice";'),
    "project/node_modules/twice/index.js": "module.exports = (value) => 2 * value;",
  });
  await sandbox.runCliOrThrow("run", "project/study.yaml", "--no-report");
  const command = `cd project && exec "$@" prune study.yaml --out ../results`;
  expect(sandbox.exec("sh", ["-c", command, "sh", process.execPath, CLI]).stdout).toContain(
    "dropped 0 stored value(s)",
  );
});
