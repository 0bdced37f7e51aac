import { mkdirSync, mkdtempDisposableSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CLI, createProbePlugin, createProbeSpec, createSandbox } from "../testing/sandbox.js";

const STUDY = createProbeSpec({ n: [10, 20], replications: 8 });
const FAILING_STUDY = createProbeSpec({ n: [10, 20], replications: 8 }, { mode: "throw" });
const PROBE = createProbePlugin('if (mode === "throw" && u < 0.5) throw new Error("boom"); return u;');
const REFUSED = { status: 2, stderr: expect.stringContaining("--overwrite") };
const STORE = "results/.store";
const INDEX = "results/study/.plim-run";
const MANIFEST = "results/study/manifest.json";

function remove(sandbox, ...paths) {
  for (const path of paths) rmSync(sandbox.getPath(path), { recursive: true, force: true });
}

function append(sandbox, file, text) {
  sandbox.write(file, sandbox.read(file) + text);
}

function listReportFiles(sandbox) {
  return sandbox.list("results/study").filter((file) => /^(figures|tables|report)/.test(file));
}

/** A sandbox in which study.yaml has run once. */
async function createFinishedRun(...options) {
  const sandbox = createSandbox({ "study.yaml": STUDY, "probe.ts": PROBE });
  await sandbox.runCliOrThrow("run", "study.yaml", ...options);
  return sandbox;
}

describe("an edited output file", () => {
  test.each([
    ["run", "tables/score.tex"],
    ["run", "summary.csv"],
    ["merge", "report.html"],
    ["report", "figures/score.svg"],
  ])("makes plim %s fail without replacing a file: %s", async (command, file) => {
    const sandbox = await createFinishedRun();
    append(sandbox, `results/study/${file}`, "\n");
    const before = sandbox.takeSnapshot("results/study");
    expect(await sandbox.runCli(command, "study.yaml", "--format", "svg")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`results/study/${file} was modified after plim wrote it`),
    });
    expect(sandbox.takeSnapshot("results/study")).toEqual(before);
  });

  test("is replaced with --overwrite", async () => {
    const sandbox = await createFinishedRun();
    const before = sandbox.takeSnapshot("results/study");
    append(sandbox, "results/study/tables/score.tex", "% mine\n");
    await sandbox.runCliOrThrow("run", "study.yaml", "--overwrite");
    expect(sandbox.takeSnapshot("results/study")).toEqual(before);
  });

  test("stays protected when it becomes outdated", async () => {
    const sandbox = await createFinishedRun();
    append(sandbox, "results/study/tables/score.tex", "% mine\n");
    const { stderr } = await sandbox.runCliOrThrow("run", "study.yaml", "--no-report", "--seed", 2);
    expect(stderr).toContain("kept results/study/tables/score.tex, which is outdated");
    expect(listReportFiles(sandbox)).toEqual(["tables/score.tex"]);
    expect(await sandbox.runCli("run", "study.yaml")).toMatchObject(REFUSED);
  });

  test("is no conflict if it already has the new content, as after a git pull", async () => {
    const sandbox = await createFinishedRun("--no-report");
    await sandbox.runCliOrThrow("run", "study.yaml", "--no-report", "--seed", 2, "--out", "pulled");
    sandbox.write("results/study/summary.csv", sandbox.read("pulled/study/summary.csv"));
    expect((await sandbox.runCli("run", "study.yaml", "--no-report", "--seed", 2)).status).toBe(0);
  });
});

describe("a file that plim did not write", () => {
  test.each(["summary.csv", "report.html", "figures/score.svg"])(
    "is replaced only with --overwrite: %s",
    async (file) => {
      const sandbox = createSandbox({ "study.yaml": STUDY, "probe.ts": PROBE, [`results/study/${file}`]: "mine" });
      expect(await sandbox.runCli("run", "study.yaml")).toMatchObject(REFUSED);
      expect(sandbox.takeSnapshot("results/study")).toEqual({ [file]: "mine" });
      await sandbox.runCliOrThrow("run", "study.yaml", "--overwrite");
      expect(sandbox.read(`results/study/${file}`)).not.toBe("mine");
    },
  );

  test("is not removed through an index entry outside the directory", async () => {
    const sandbox = await createFinishedRun("--no-report");
    sandbox.write("results/copy.csv", sandbox.read("results/study/summary.csv"));
    append(sandbox, INDEX, `${/^\w+(?= {2}summary.csv)/m.exec(sandbox.read(INDEX))[0]}  ../copy.csv\n`);
    await sandbox.runCliOrThrow("run", "study.yaml", "--no-report");
    expect(sandbox.has("results/copy.csv")).toBe(true);
  });
});

describe("--no-report", () => {
  test("names the report files that it removes when the results change", async () => {
    const sandbox = await createFinishedRun();
    expect((await sandbox.runCliOrThrow("run", "study.yaml", "--no-report", "--seed", 2)).stderr).toMatch(
      /removed outdated files from results\/study: \d+ files in figures\/, report.html, 2 files in tables\/\. plim report/,
    );
    expect(listReportFiles(sandbox)).toEqual([]);
  });

  test("keeps the report files when the results are unchanged", async () => {
    const sandbox = await createFinishedRun();
    const before = sandbox.takeSnapshot("results/study");
    expect((await sandbox.runCliOrThrow("run", "study.yaml", "--no-report")).stderr).not.toContain("removed");
    expect(sandbox.takeSnapshot("results/study")).toEqual(before);
  });
});

describe("a directory without its store", () => {
  const createTwoSpecs = (secondStudy) =>
    createSandbox({ "a/study.yaml": STUDY, "a/probe.ts": PROBE, "b/study.yaml": secondStudy, "b/probe.ts": PROBE });

  test.each([[[]], [[INDEX]], [[INDEX, MANIFEST]]])(
    "loses only its outdated files, also without %j",
    async (lostFiles) => {
      const sandbox = createSandbox({ "study.yaml": FAILING_STUDY, "probe.ts": PROBE });
      expect((await sandbox.runCli("run", "study.yaml")).status).toBe(1);
      expect(sandbox.list("results/study")).toEqual(expect.arrayContaining(["failures.csv", "tables/score.tex"]));
      sandbox.write("results/study/figures/score-mine.svg", sandbox.read("results/study/figures/score.svg"));
      remove(sandbox, STORE, ...lostFiles);
      sandbox.write("study.yaml", STUDY);
      await sandbox.runCliOrThrow("run", "study.yaml", "--no-report");
      expect(listReportFiles(sandbox)).toEqual(["figures/score-mine.svg"]);
      expect(sandbox.has("results/study/failures.csv")).toBe(false);
    },
  );

  test("still belongs to its spec", async () => {
    const sandbox = createTwoSpecs(STUDY);
    await sandbox.runCliOrThrow("run", "a/study.yaml", "--no-report");
    remove(sandbox, STORE);
    expect(await sandbox.runCli("run", "b/study.yaml", "--no-report")).toMatchObject(REFUSED);
    await sandbox.runCliOrThrow("run", "a/study.yaml", "--no-report");
  });

  test("and without a manifest is backed up whenever a run changes its summary", async () => {
    const sandbox = createTwoSpecs({ ...STUDY, seed: 2 });
    const runInClone = async (spec) => {
      remove(sandbox, STORE, INDEX, MANIFEST);
      return (await sandbox.runCliOrThrow("run", spec)).stderr;
    };
    await sandbox.runCliOrThrow("run", "a/study.yaml");
    const before = sandbox.takeSnapshot("results/study");
    await runInClone("a/study.yaml");
    expect(sandbox.has("results/study/replaced")).toBe(false);
    expect(await runInClone("b/study.yaml")).toContain("are kept in results/study/replaced");
    await runInClone("a/study.yaml");
    expect(sandbox.takeSnapshot("results/study/replaced")).toEqual(before);
    expect(sandbox.read("results/study/replaced-2/summary.csv")).not.toBe(before["summary.csv"]);
  });
});

test("after an edit of the spec, report shows the spec that ran, with the new figures and tables", async () => {
  const createClaim = (says, below) => ({ claims: [{ says, measure: "score", value: { below } }] });
  const sandbox = createSandbox({
    "study.yaml": { ...STUDY, seed: 4, ...createClaim("as run", 9) },
    "probe.ts": PROBE,
  });
  await sandbox.runCliOrThrow("run", "study.yaml");
  const reportKeys = { figures: [{ name: "new", measure: "score" }], tables: [{ name: "new", measure: "score" }] };
  sandbox.write("study.yaml", {
    ...STUDY,
    seed: 987654,
    replications: 876,
    ...createClaim("as edited", -9),
    ...reportKeys,
  });
  expect((await sandbox.runCliOrThrow("report", "study.yaml")).stderr).toContain("shows the one that was run");
  const page = sandbox.read("results/study/report.html");
  for (const text of ["says: as run", "seed: 4", "replications: 8\n"]) expect(page).toContain(text);
  for (const text of ["as edited", "seed: 987654", "seed=987654", "replications: 876"])
    expect(page).not.toContain(text);
  expect(sandbox.list("results/study/figures")).toEqual(["new.svg", "new.vl.json"]);
  expect(sandbox.list("results/study/tables")).toEqual(["new.md", "new.tex"]);
});

describe("a run that is killed during its commit", () => {
  const KILL_AT_RENAME = `import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    const rename = fs.renameSync;
    fs.renameSync = (from, to) => to.endsWith("summary.csv") ? process.kill(process.pid, "SIGKILL") : rename(from, to);
    syncBuiltinESMExports();`;

  async function createKilledRun() {
    const sandbox = await createFinishedRun();
    sandbox.write("kill.mjs", KILL_AT_RENAME);
    const killed = sandbox.exec(process.execPath, ["--import", "./kill.mjs", CLI, "run", "study.yaml", "--seed", "2"]);
    expect(killed.status).toBe(null);
    // The next command would wait 10 s before it removes the stale lock.
    remove(sandbox, `${INDEX}.lock`);
    return sandbox;
  }

  test("leaves an incomplete directory that report rejects", async () => {
    const sandbox = await createKilledRun();
    expect(JSON.parse(sandbox.read(MANIFEST)).complete).toBe(false);
    expect(await sandbox.runCli("report", "study.yaml")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("half written"),
    });
  });

  test("is cleaned up by the next run", async () => {
    const sandbox = await createKilledRun();
    mkdirSync(sandbox.getPath("results/.store/study/staging-a1B2c3"));
    await sandbox.runCliOrThrow("run", "study.yaml", "--no-report");
    const paths = readdirSync(sandbox.getPath("results"), { recursive: true });
    expect(paths.filter((path) => /staging|\.svg/.test(path))).toEqual([]);
    expect(JSON.parse(sandbox.read(MANIFEST)).complete).toBe(true);
  });
});

test("a truncated index and owner file are rebuilt", async () => {
  const sandbox = await createFinishedRun();
  sandbox.write(INDEX, "");
  sandbox.write("results/.store/study/folder.json", "");
  await sandbox.runCliOrThrow("run", "study.yaml", "--no-report", "--seed", 2);
  expect(listReportFiles(sandbox)).toEqual([]);
});

test("the store can be on another file system", async () => {
  const sandbox = createSandbox({ "study.yaml": STUDY, "probe.ts": PROBE });
  using store = mkdtempDisposableSync(process.platform === "linux" ? "/dev/shm/plim-" : sandbox.getPath("disk-"));
  mkdirSync(sandbox.getPath("results"));
  symlinkSync(store.path, sandbox.getPath(STORE));
  await sandbox.runCliOrThrow("run", "study.yaml", "--no-report");
  expect(sandbox.has("results/study/summary.csv")).toBe(true);
});

test("report reproduces the files of a study with an empty string as a setting", async () => {
  const figures = [{ measure: "score" }, { kind: "paths", measure: "score" }];
  const study = createProbeSpec({ n: [10, 20], replications: 8, figures }, { mode: ["", "a"] });
  const sandbox = createSandbox({ "study.yaml": study, "probe.ts": createProbePlugin("return u + mode.length;") });
  await sandbox.runCliOrThrow("run", "study.yaml");
  const files = sandbox.takeSnapshot("results/study");
  await sandbox.runCliOrThrow("report", "study.yaml");
  expect(sandbox.takeSnapshot("results/study")).toEqual(files);
});
