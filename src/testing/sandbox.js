import { spawn, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import Papa from "papaparse";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { assertNoPendingCommand, drainPendingCommand, runInProcess, trackCommand } from "./in-process.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/cli.js");

/** vitest cannot time out a test that is blocked in spawnSync. */
const SPAWN_TIMEOUT_MILLISECONDS = 280_000;
const CATALOG_EDITS_URL = new URL("./catalog-edits.js", import.meta.url).href;
let catalogModuleCount = 0;

function assertSuccess(argv, result) {
  if (result.status === 0) return result;
  throw new Error(`plim ${argv.join(" ")} exited with ${result.status}\n${result.stdout}${result.stderr}`);
}

/**
 * Creates a temporary directory with `files`, in which commands run. It is removed when the test ends.
 * `runCli`, `runCliOrThrow`, `runCliWithEnv` and `runCliWithCatalog` run the source in this process, and must be awaited one at a time.
 * `spawnCli` and `start` run the build in a new process.
 */
export function createSandbox(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), "plim-test-"));
  onTestFinished(() => drainPendingCommand().finally(() => rmSync(dir, { recursive: true, force: true })));
  const runCommand = (argv, io) => runInProcess(argv.map(String), { cwd: dir, ...io });
  const sandbox = {
    dir,
    getPath(file) {
      assertNoPendingCommand();
      return join(dir, file);
    },
    has: (file) => existsSync(sandbox.getPath(file)),
    read: (file) => readFileSync(sandbox.getPath(file), "utf8"),
    /** Content that is neither a string nor a Buffer is written as YAML. */
    write(file, content) {
      mkdirSync(dirname(sandbox.getPath(file)), { recursive: true });
      writeFileSync(
        sandbox.getPath(file),
        typeof content === "string" || Buffer.isBuffer(content) ? content : stringify(content),
      );
    },
    runCli: (...argv) => sandbox.runCliWithEnv({}, ...argv),
    runCliWithEnv: (env, ...argv) => trackCommand(argv, () => runCommand(argv, { env })),
    /** Throws unless the exit status is 0. */
    runCliOrThrow: (...argv) => trackCommand(argv, async () => assertSuccess(argv, await runCommand(argv))),
    /** `body` is code that modifies `catalog` with the functions of catalog-edits.js, in the main thread and in each worker. */
    runCliWithCatalog(body, ...argv) {
      const file = `catalog-${catalogModuleCount++}.mjs`;
      const imports = `import { editMeasure, editMethod, editModel } from ${JSON.stringify(CATALOG_EDITS_URL)};`;
      sandbox.write(file, `${imports}\nexport default (catalog) => { ${body} };`);
      const catalogModule = pathToFileURL(sandbox.getPath(file)).href;
      return trackCommand(argv, () => runCommand(argv, { catalogModule }));
    },
    exec(program, argv, env = {}) {
      assertNoPendingCommand();
      const { status, stdout, stderr } = spawnSync(program, argv, {
        cwd: dir,
        encoding: "utf8",
        env: { ...process.env, ...env },
        maxBuffer: 1e9,
        timeout: SPAWN_TIMEOUT_MILLISECONDS,
      });
      return { status, stdout, stderr };
    },
    spawnCli: (...argv) => sandbox.exec(process.execPath, [CLI, ...argv.map(String)]),
    start(...argv) {
      const child = spawn(process.execPath, [CLI, ...argv.map(String)], { cwd: dir, stdio: "ignore" });
      return { child, exited: new Promise((resolve) => child.on("exit", resolve)) };
    },
    readCsv: (file) => Papa.parse(sandbox.read(file), { header: true, skipEmptyLines: true, dynamicTyping: true }).data,
    list: (directory) =>
      sandbox.has(directory)
        ? readdirSync(sandbox.getPath(directory), { recursive: true })
            .filter((file) => statSync(sandbox.getPath(join(directory, file)), { throwIfNoEntry: false })?.isFile())
            .sort()
        : [],
    /** The content of each file, except the manifest, the timings, and the file index, which has their hashes. */
    takeSnapshot: (directory) =>
      Object.fromEntries(
        sandbox
          .list(directory)
          .filter((file) => !/^(manifest\.json|timings|\.plim-run)/.test(file))
          .map((file) => [file, readFileSync(sandbox.getPath(join(directory, file)), "latin1")]),
      ),
    readComputedCount: (directory = "results/study") => JSON.parse(sandbox.read(`${directory}/manifest.json`)).computed,
    listBatchFiles: (out = "results") =>
      sandbox
        .list(`${out}/.store`)
        .filter((file) => file.endsWith(".batches"))
        .map((file) => `${out}/.store/${file}`),
  };
  for (const [file, content] of Object.entries(files)) sandbox.write(file, content);
  return sandbox;
}

export async function waitUntil(condition, timeoutSeconds = 120) {
  for (const deadline = Date.now() + 1000 * timeoutSeconds; !condition(); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`timed out after ${timeoutSeconds} s waiting for ${condition}`);
  }
}

/** A plugin whose one measure, `score`, is the value of `body`, in which `u` is the replication's first x. */
export function createProbePlugin(body, prelude = "") {
  return `import { defineMethod, z } from "plim";
${prelude}
export default defineMethod({
  name: "probe",
  settings: z.object({ mode: z.string().default("plain") }),
  start: ({ sample, random }) => ({ mode }, n) => ({ mode, n, random, ...sample(n), u: sample(1).x[0] }),
  measures: { score: { value: ({ mode, n, random, x, y, u }) => { ${body} } } },
});
`;
}

export function createProbeSpec(extra = {}, method = {}) {
  return {
    plugins: ["probe.ts"],
    replications: 30,
    n: 10,
    data: { model: "binary", f0: 0.5 },
    methods: [{ method: "probe", ...method }],
    ...extra,
  };
}

/** A small study of three built-in methods. */
export const SMALL_SPEC = {
  replications: 6,
  n: [50, 200],
  data: { model: "binary", f0: "sine" },
  methods: [
    {
      method: "uniform-mixture",
      nu: [{ family: "geometric", mean: 5 }],
      draws: 40,
      measures: ["l1_radius", "log_evidence"],
    },
    { method: "rate-function", alpha: [0.5, 2], measures: ["psi"] },
    { method: "nested-tree", k: 3, measures: ["l1_error"] },
  ],
};

/** A much cheaper study of the same shape, for tests that do not depend on any method's numbers. */
export const TINY_SPEC = {
  ...SMALL_SPEC,
  methods: [
    { method: "dyadic", nu: [{ family: "geometric", mean: 5 }], measures: ["end_zone_log_odds", "log_evidence"] },
    SMALL_SPEC.methods[1],
    { method: "nested-tree", k: 3, measures: ["point_error"] },
  ],
  figures: [{ measure: "psi" }],
};
