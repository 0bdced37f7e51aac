import { readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readEstimates } from "../testing/replication-values.js";
import { CLI, createSandbox, waitUntil } from "../testing/sandbox.js";
import { expectUniform } from "../testing/statistics.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];

/** In each language: a script whose `probe` runs `body`, where u is the first observation, and statements for `body`. */
const LANGUAGES = {
  R: {
    file: "own.R",
    helper: ["helper.R", 'source("helper.R")', (k) => `scale <- function() ${k}`],
    script: (body, top = "") => `${top}
generate <- function(n) data.frame(y = runif(n))
plain <- function(data) c(estimate = data$y[1])
probe <- function(data, mode = "") {
  u <- data$y[1]
  ${body}
  list(estimate = u)
}
`,
    when: (test, action) => `if (${test}) ${action}`,
    fail: 'stop("too low")',
    warn: 'warning("rather low")',
    print: 'print(data); message("hello"); closeAllConnections()',
    quit: "quit(status = 3)",
    crash: "tools::pskill(Sys.getpid(), 9)",
    hang: '{ writeLines(as.character(Sys.getpid()), "pid"); while (file.exists("hold")) NULL }',
    log: 'log <- file("log"); writeLines(format(u), log); close(log); readLines("log")',
    read: 'u <- read.csv("k.csv")$k',
    threads: 'u <- as.numeric(Sys.getenv("OPENBLAS_NUM_THREADS")) * as.numeric(Sys.getenv("OMP_NUM_THREADS"))',
    set: (value) => `u <- ${value}`,
    draws: ["runif(1)", "pnorm(rnorm(1))", "(sample(1e9, 1) - 1) / 1e9"],
    missing: ["library(notapackage)", "notapackage::fit()"],
    software: "R",
  },
  Python: {
    file: "own.py",
    helper: ["helper.py", "from helper import scale", (k) => `def scale():\n    return ${k}`],
    script: (body, top = "") => `import os, random, sys, warnings; import numpy as np; ${top}
def generate(n, rng): return {"y": rng.random(n)}
def plain(data): return {"estimate": data["y"][0]}
def probe(data, rng, mode=""):
    u = data["y"][0]
    ${body}
    return {"estimate": u}
`,
    when: (test, action) => `if ${test}: ${action}`,
    fail: 'raise ValueError("too low")',
    warn: 'warnings.warn("rather low")',
    print: 'print(data); os.write(1, b"hello"); sys.stdin.read(); data["y"][:] = 0',
    quit: "quit(3)",
    crash: "os.kill(os.getpid(), 9)",
    hang: 'np.savetxt("pid", [os.getpid()], "%d"); any(iter(lambda: not os.path.exists("hold"), True))',
    log: 'np.savetxt("log", [u]); open("log").close()',
    read: 'u = np.loadtxt("k.csv", skiprows=1)',
    threads: 'u = int(os.environ["OPENBLAS_NUM_THREADS"]) * int(os.environ["OMP_NUM_THREADS"])',
    set: (value) => `u = ${value}`,
    draws: ["rng.random()", "np.random.rand()", "random.random()", "np.random.default_rng().random()"],
    missing: ["import notapackage", "import notapackage"],
    software: "Python numpy",
  },
};

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

describe.each(Object.entries(LANGUAGES))("%s", (languageName, language) => {
  const { file, script, when, set } = language;
  const createStudy = (extra = {}, probe = {}) => ({
    replications: 40,
    n: 5,
    data: { generate: `${file}#generate` },
    methods: [{ estimate: `${file}#probe`, ...probe }, { estimate: `${file}#plain` }],
    measures: "estimate",
    ...extra,
  });
  const createDataSandbox = (body, extra, top) =>
    createSandbox({ [file]: script(body, top), "study.yaml": createStudy(extra) });
  const countBelow = (sandbox, limit) =>
    readEstimates(sandbox, { method: "plain" }).filter((value) => value < limit).length;
  const expectProbeFailures = (sandbox, failureCount) =>
    expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject([
      { method: "probe", used: 40 - failureCount, failed: failureCount },
      { method: "plain", used: 40, failed: 0 },
    ]);

  test("each generator has its own reproducible stream", async () => {
    const body = language.draws
      .map((draw, i) => when(`mode == "m${i}"`, set(draw)))
      .join(file === "own.R" ? "\n" : "\n    ");
    const sandbox = createSandbox({
      [file]: script(body),
      "study.yaml": createStudy({ replications: 600 }, { mode: language.draws.map((_, i) => `m${i}`) }),
    });
    await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--workers", 1);
    for (const shard of ["1/2", "2/2"])
      await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--workers", 2, "--shard", shard, "--out", "sharded");
    await sandbox.runCliOrThrow("merge", "study.yaml", "--no-report", "--out", "sharded");
    expect(sandbox.takeSnapshot("sharded/study")).toEqual(sandbox.takeSnapshot("results/study"));
    await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--seed", 2, "--out", "reseeded");
    for (const [i] of language.draws.entries()) {
      const values = ["results", "reseeded"].flatMap((out) => readEstimates(sandbox, { mode: `m${i}` }, out));
      expectUniform(values);
      expect(new Set([...values, ...readEstimates(sandbox, { method: "plain" })]).size).toBe(1800);
    }
    expect(JSON.parse(sandbox.read("sharded/study/manifest.json")).software[language.software]).toMatch(/^\d+\.\d+/);
  });

  test("an error is a failure whose traceback replay shows", async () => {
    const sandbox = createDataSandbox(when("u < 0.3", language.fail));
    const { status, stdout } = await sandbox.runCli(...RUN_ARGUMENTS);
    const failureCount = countBelow(sandbox, 0.3);
    expect(status).toBe(1);
    expectProbeFailures(sandbox, failureCount);
    const [, ...command] = stdout.match(/too low\n {2}(.*)/)[1].split(" ");
    expect(await sandbox.runCli(...command, "--save-data", "data.csv")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/own\.(R:6|py", line 6)/),
    });
    expect(sandbox.readCsv("data.csv")).toHaveLength(5);
    expect(sandbox.readCsv("data.csv")[0].y).toBeLessThan(0.3);
  });

  test("warnings are counted and stored, whatever the function prints", async () => {
    const sandbox = createDataSandbox(`${when("u < 0.3", language.warn)}\n    ${language.print}`);
    for (let run = 0; run < 2; run++) {
      expect((await sandbox.runCliOrThrow(...RUN_ARGUMENTS)).stdout).not.toContain("hello");
      expect(sandbox.readCsv("results/study/warnings.csv")).toMatchObject([
        { method: "probe", cause: expect.stringContaining("rather low"), warned: countBelow(sandbox, 0.3) },
      ]);
    }
    expect(readEstimates(sandbox, { method: "probe" })).toEqual(readEstimates(sandbox, { method: "plain" }));
  });

  test.each(["quit", "crash", "hang"])("a %s fails only its own replication", async (kind) => {
    const sandbox = createDataSandbox(when("u < 0.1", language[kind]), { time_limit: 2 });
    sandbox.write("hold", "");
    await sandbox.runCli(...RUN_ARGUMENTS);
    const failureCount = countBelow(sandbox, 0.1);
    expect(failureCount).toBeGreaterThan(0);
    expectProbeFailures(sandbox, failureCount);
    expect(sandbox.readCsv("results/study/failures.csv")[0].cause).toMatch(
      { quit: /3/, crash: /signal 9/, hang: /time limit/ }[kind],
    );
  });

  test.each(["SIGKILL", "SIGINT"])("no interpreter outlives %s", async (signal) => {
    const sandbox = createDataSandbox(when("u < 2", language.hang));
    sandbox.write("hold", "");
    const { child, exited } = sandbox.start(...RUN_ARGUMENTS, "--workers", 1);
    await waitUntil(() => sandbox.has("pid") && sandbox.read("pid").endsWith("\n"));
    const pid = Number(sandbox.read("pid"));
    expect(isRunning(pid)).toBe(true);
    child.kill(signal);
    await exited;
    await waitUntil(() => !isRunning(pid), 10);
  });

  test("an edit recomputes only the cells that use the helper or data file", async () => {
    const [helperFile, load, helper] = language.helper;
    const sandbox = createDataSandbox(set("scale()"), {}, load);
    const writeAndRun = async (name, text) => {
      sandbox.write(name, text);
      await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
      return { computed: sandbox.readComputedCount(), estimate: readEstimates(sandbox, { method: "probe" })[0] };
    };
    expect(await writeAndRun(helperFile, helper(2))).toEqual({ computed: 80, estimate: 2 });
    expect(await writeAndRun(helperFile, `\ufeff# A comment.\r\n${helper(2)}\r\n`)).toEqual({
      computed: 0,
      estimate: 2,
    });
    expect(await writeAndRun(helperFile, helper(3))).toEqual({ computed: 40, estimate: 3 });
    sandbox.write("k.csv", "k\n4\n");
    expect(await writeAndRun(file, script(language.read, load))).toEqual({ computed: 40, estimate: 4 });
    sandbox.write("k.csv", "k\n5\n");
    expect((await sandbox.runCliOrThrow(...RUN_ARGUMENTS)).stderr).toContain(
      "k.csv, which their code reads, has changed",
    );
    expect(readEstimates(sandbox, { method: "probe" })).toEqual(new Array(40).fill(5));
  });

  test("an edit of a script or its helper does not affect a running study, even when its interpreter restarts", async () => {
    const [helperFile, load, helper] = language.helper;
    const separator = file === "own.R" ? "\n" : "\n    ";
    const isBlocked = file === "own.R" ? 'file.exists("hold")' : 'os.path.exists("hold")';
    const crashAfterHang =
      file === "own.R" ? `{ ${language.hang}; ${language.crash} }` : `${language.hang}; ${language.crash}`;
    const sandbox = createDataSandbox(when(isBlocked, crashAfterHang) + separator + set("scale()"), {}, load);
    sandbox.write(helperFile, helper(2));
    sandbox.write("hold", "");
    const { exited } = sandbox.start(...RUN_ARGUMENTS, "--workers", 1);
    await waitUntil(() => sandbox.has("pid"));
    for (const name of [helperFile, file, "hold"]) rmSync(sandbox.getPath(name));
    expect(await exited).toBe(0);
    expect(readEstimates(sandbox, { method: "probe" })).toEqual(new Array(40).fill(2));
  });

  test("a file that a function writes is not one of its inputs", async () => {
    const sandbox = createDataSandbox(language.log);
    for (const expectedCount of [80, 0]) {
      await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--workers", 1);
      expect(sandbox.readComputedCount()).toBe(expectedCount);
    }
  });

  test("numerical libraries get one thread", () => {
    const sandbox = createDataSandbox(language.threads, { replications: 2 });
    sandbox.exec(process.execPath, [CLI, ...RUN_ARGUMENTS], { OMP_NUM_THREADS: "8", OPENBLAS_NUM_THREADS: "8" });
    expect(readEstimates(sandbox, { method: "probe" })).toEqual([1, 1]);
  });

  test("a report needs no interpreter", async () => {
    const sandbox = createDataSandbox(set("1"), { replications: 2 });
    await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
    const missingInterpreters = { PLIM_RSCRIPT: "absent", PLIM_PYTHON: "absent" };
    expect(sandbox.exec(process.execPath, [CLI, "report", "study.yaml"], missingInterpreters).status).toBe(0);
  });

  test.each([
    ["function", set("1"), "", { estimate: `${file}#prob` }, /no function prob\. Did you mean "probe"/],
    ["argument", set("1"), "", { mdoe: 1 }, /probe has no argument mdoe\. Did you mean "mode"/],
    ["argument for the data", set("1"), "", { estimate: `${file}#generate` }, /needs an argument named data/],
    ["package at the top level", set("1"), language.missing[0], {}, /notapackage/],
    ["bracket", set("(1"), "", {}, /own\.(R:7|py, line 6)/],
  ])("a missing %s is reported with its location in the spec", async (_, body, top, probe, message) => {
    const sandbox = createSandbox({ [file]: script(body, top), "study.yaml": createStudy({}, probe) });
    const { status, stderr } = await sandbox.runCli(...RUN_ARGUMENTS);
    expect(status).toBe(2);
    expect(stderr).toMatch(/^study\.yaml:\d+:\d+: /);
    expect(stderr).toMatch(message);
  });

  test("a missing package stops the run when a call needs it", async () => {
    const { status, stderr } = await createDataSandbox(language.missing[1]).runCli(...RUN_ARGUMENTS);
    expect(status).toBe(2);
    expect(stderr).toContain(`${file}#probe needs the ${languageName} package notapackage, which is not installed`);
  });
});
