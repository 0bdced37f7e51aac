import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CLI, createProbePlugin, createProbeSpec, createSandbox, ROOT, waitUntil } from "../../testing/sandbox.js";
import { R } from "../../testing/user-studies/languages.js";
import {
  countCalls,
  createLayout,
  createStageFiles,
  createStageSpec,
  DIGITS,
  SCALES,
} from "../../testing/user-studies/stages.js";

const MAX_CHECK_CALL_COUNT = 10;

const clusterDirectory = mkdtempSync(join(tmpdir(), "plim-slurm-"));
const controlCluster = (action) =>
  execFileSync("bash", [`${ROOT}/scripts/slurm.sh`, action, clusterDirectory], { stdio: "inherit" });
beforeAll(() => {
  process.env.SLURM_CONF = join(clusterDirectory, "slurm.conf");
  controlCluster("start");
});
afterAll(() => {
  controlCluster("stop");
  rmSync(clusterDirectory, { recursive: true });
});

test("resubmission after a cancelled shard completes the study as it was submitted", async () => {
  const source = createProbePlugin(
    "appendFileSync(['thread', process.env.SLURM_ARRAY_TASK_ID, threadId].join('-'), '.'); return u;",
    'import { appendFileSync } from "node:fs"; import { threadId } from "node:worker_threads";',
  );
  const spec = createProbeSpec({ replications: 200 });
  const sandbox = createSandbox({ "study.yaml": spec, "probe.ts": source });
  const submit = (...options) =>
    sandbox.runCli(
      "submit",
      "study.yaml",
      "--out",
      "my $results",
      "--shards",
      3,
      "--",
      "--cpus-per-task=1",
      ...options,
    );
  const waitUntilQueueIsEmpty = () => waitUntil(() => sandbox.exec("squeue", ["--noheader"]).stdout === "");

  const [, array, merge] = (await submit("--hold", "--comment=passed through")).stdout.match(
    /3 of 3 shards as job (\d+), and the merge as job (\d+)/,
  );
  expect(sandbox.exec("squeue", ["--noheader", "--format=%k", "--jobs", array]).stdout).toContain("passed through");
  expect(await submit()).toMatchObject({ status: 1, stdout: expect.stringContaining("still in the queue") });
  sandbox.write("probe.ts", createProbePlugin("return -1;"));
  sandbox.write("study.yaml", createProbeSpec({ n: 3 }));
  sandbox.exec("scancel", [`${array}_2`]);
  sandbox.exec("scontrol", ["release", `${array},${merge}`]);
  await waitUntilQueueIsEmpty();
  expect(sandbox.readCsv("my $results/study/summary.csv")).toMatchObject([
    { n: 10, used: 133, missing: 67, note: "incomplete" },
  ]);

  sandbox.write("probe.ts", source);
  sandbox.write("study.yaml", spec);
  expect((await submit()).stdout).toContain("submitted 1 of 3 shards");
  await waitUntilQueueIsEmpty();
  const threadLogs = sandbox.list(".").filter((file) => file.startsWith("thread-"));
  const callCounts = threadLogs.map((file) => sandbox.read(file).length);
  // Each shard has one CPU, so one thread computes it. The spot check and the repeatability check add a few calls.
  const shardCallCounts = callCounts.filter((count) => count > MAX_CHECK_CALL_COUNT);
  expect(shardCallCounts).toHaveLength(3);
  for (const [index, replicationCount] of [67, 67, 66].entries()) {
    expect(shardCallCounts[index]).toBeGreaterThanOrEqual(replicationCount);
    expect(shardCallCounts[index]).toBeLessThanOrEqual(replicationCount + MAX_CHECK_CALL_COUNT);
  }
  await sandbox.runCliOrThrow("run", "study.yaml", "--out", "local");
  expect(sandbox.takeSnapshot("my $results/study")).toEqual(sandbox.takeSnapshot("local/study"));
  expect(await submit()).toMatchObject({ status: 0, stdout: expect.stringContaining("every replication is stored") });
});

test("an error from sbatch is reported", async () => {
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": createProbePlugin("return u;") });
  expect(await sandbox.runCli("submit", "study.yaml", "--", "--partition=absent")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("sbatch failed"),
  });
});

test("submission from inside a job uses the user's sbatch options, not the parent job's variables", async () => {
  const source = createProbePlugin(
    "return Number(process.env.SLURM_MEM_PER_NODE ?? 0) + Number(process.env.SLURM_CPUS_PER_TASK ?? 0);",
  );
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": source });
  const parentJobVariables = { SLURM_MEM_PER_NODE: "50000", SLURM_CPUS_PER_TASK: "64", SQUEUE_STATES: "running" };
  const submit = (...options) =>
    sandbox.exec(
      process.execPath,
      [CLI, "submit", "study.yaml", "--shards", "3", "--", ...options],
      parentJobVariables,
    );
  const listQueue = (format) => sandbox.exec("squeue", ["--all", "--noheader", `--format=${format}`]).stdout;

  expect(submit("--test-only")).toMatchObject({ status: 0, stdout: expect.stringMatching(/no job\n.* to start at/) });
  expect(sandbox.list("results").filter((file) => file.includes("jobs"))).toEqual([]);
  expect(listQueue("%i")).toBe("");

  const { stdout } = submit("--quiet", "--hold", "--array=%2", "-o", "own-%j.log");
  const [, array, merge] = stdout.match(/as job (\d+), and the merge as job (\d+). Logs are in own-%j.log/);
  expect(listQueue("%i")).toContain(`${array}_[1-3%2]`);
  sandbox.exec("scontrol", ["update", "PartitionName=all", "Hidden=YES"]);
  expect(submit()).toMatchObject({ status: 1, stdout: expect.stringContaining(`${array}, ${merge} are still`) });
  sandbox.exec("scontrol", ["release", `${array},${merge}`]);
  await waitUntil(() => listQueue("%i") === "");
  expect(sandbox.list(".").filter((file) => file.startsWith("own-"))).toHaveLength(4);
  expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject([{ used: 30, mean: 0 }]);
});

test("jobs use the R scripts and sourced files as they were at submission", async () => {
  const files = {
    "own.R":
      'source("helper.R")\ngenerate <- function(n) list(y = rnorm(n))\nfit <- function(data) c(estimate = k * data$y)',
    "helper.R": "k <- 2",
    "study.yaml": {
      replications: 30,
      n: 1,
      data: { generate: "own.R#generate" },
      methods: [{ estimate: "own.R#fit" }],
    },
  };
  const sandbox = createSandbox(files);
  await sandbox.runCliOrThrow("run", "study.yaml", "--out", "local");
  const jobs = (await sandbox.runCliOrThrow("submit", "study.yaml", "--shards", 2, "--", "--hold")).stdout.match(
    /(?<=job )\d+/g,
  );
  sandbox.write("helper.R", "k <- 3");
  rmSync(sandbox.getPath("own.R"));
  sandbox.exec("scontrol", ["release", jobs.join()]);
  await waitUntil(() => sandbox.exec("squeue", ["--noheader"]).stdout === "");
  expect(sandbox.takeSnapshot("results/study")).toEqual(sandbox.takeSnapshot("local/study"));
});

test("one submission completes a study with a stopping rule", async () => {
  const replications = { most: 1000, until: { score: 0.03 } };
  const study = createProbeSpec({ replications }, { mode: ["0.1", "1", "2"] });
  const sandbox = createSandbox({ "study.yaml": study, "probe.ts": createProbePlugin("return mode * u;") });
  expect((await sandbox.runCliOrThrow("submit", "study.yaml", "--shards", 5)).stdout).toContain(
    "submitted 3 of 5 shards",
  );
  await waitUntil(() => sandbox.exec("squeue", ["--all", "--noheader"]).stdout === "");
  await sandbox.runCliOrThrow("run", "study.yaml", "--out", "local");
  expect(sandbox.takeSnapshot("results/study")).toEqual(sandbox.takeSnapshot("local/study"));
});

test("jobs share each setup, and give the results of a local run of every stage", async () => {
  const layout = createLayout(R);
  const sandbox = createSandbox({ ...createStageFiles(layout, DIGITS), "study.yaml": createStageSpec(layout) });
  await sandbox.runCliOrThrow("submit", "study.yaml", "--shards", 2);
  await waitUntil(() => sandbox.exec("squeue", ["--noheader"]).stdout === "");
  expect(countCalls(sandbox, "setup")).toBe(SCALES.length);
  await sandbox.runCliOrThrow("run", "study.yaml", "--out", "local");
  expect(sandbox.read("results/study/summary.csv")).toBe(sandbox.read("local/study/summary.csv"));
});
