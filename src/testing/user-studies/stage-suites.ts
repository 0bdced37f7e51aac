import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { CLI } from "../sandbox.js";
import type { Language } from "./languages.js";
import { expectDistinct, expectError, runOnce } from "./project.js";
import {
  computeExpectedBias,
  countCalls,
  createLayout,
  createStageFiles,
  createStageProject,
  createStageSpec,
  DIGITS,
  getScriptName,
  REPLICATION_COUNT,
  recordRun,
  SCALES,
  type Stage,
} from "./stages.js";

// What every stage promises, in one language.

export const SLEEP_STATEMENTS = {
  R: "Sys.sleep(1.5)",
  Python: '__import__("time").sleep(1.5)',
  TypeScript: "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);",
};

function testSharing(language: Language): void {
  const layout = createLayout(language);
  const getRun = runOnce(() => {
    const project = createStageProject(layout);
    project.writeSpec({ replications: 400 });
    project.run({ workers: 2 });
    return recordRun(project);
  });

  test.for(["setup", "truth"])("%s is called once for each condition", (stage) => {
    expect(getRun().callCounts[stage]).toBe(SCALES.length);
  });

  // The check of repeatability adds a few calls.
  test("two methods share each call of preprocess", () => {
    expect(getRun().callCounts.preprocess).toBeGreaterThanOrEqual(800);
    expect(getRun().callCounts.preprocess).toBeLessThan(900);
  });

  test("every replication sees the same setup", () => {
    expectDistinct(getRun().readValues({ measure: "setup_noise" }), 1);
  });

  test("the later stages draw anew in each replication", () => {
    expectDistinct(getRun().readValues({ measure: "noise", method: "plain", scale: 1 }), 400);
  });

  test("shards that start at once compute each setup once", async () => {
    const project = createStageProject(layout, { setup: SLEEP_STATEMENTS[language.name] });
    const runShard = (shard: string): Promise<unknown> =>
      promisify(execFile)(process.execPath, [CLI, "run", "study.yaml", "--workers", "1", "--shard", shard], {
        cwd: project.dir,
      });
    await Promise.all(["1/2", "2/2"].map(runShard));
    expect(countCalls(project, "setup")).toBe(SCALES.length);
  });
}

function testFailures(language: Language): void {
  const layout = createLayout(language);
  const script = getScriptName(layout, "setup");
  const failInReplication2 = language.formatErrorStatement("replication == 2", "no convergence");

  test("a failure of preprocess fails exactly the methods that use it", () => {
    const project = createStageProject(layout, { preprocess: failInReplication2 });
    const [first, second] = createStageSpec(layout).methods as Record<string, unknown>[];
    project.writeSpec({ methods: [first, second, { name: "raw", estimate: first.estimate }], allow_failures: 0.1 });
    project.run();
    for (const [method, failed] of Object.entries({ plain: 1, oracle: 1, raw: 0 }))
      expect(project.readSummary({ method, scale: 1, measure: "noise" }).failed, method).toBe(failed);
  });

  test.for<Stage>(["setup", "truth", "preprocess", "score"])(
    "replay shows the traceback of an error in %s",
    (stage) => {
      const isShared = stage === "setup" || stage === "truth";
      const project = createStageProject(layout, {
        [stage]: isShared ? language.formatErrorStatement("1 == 1", "no convergence") : failInReplication2,
      });
      expect(project.tryRun().status).toBe(1);
      const [failure] = project.readCsv("results/study/failures.csv");
      expect(failure.cause).toMatch(new RegExp(`${script}#run_${stage}: .*no convergence`));
      const { status, stderr } = project.runCommand(failure.replay.split(" ").slice(1));
      expect(status).toBe(1);
      expect(stderr).toMatch(new RegExp(`${script}(", line |:)\\d+`));
    },
  );

  test("a generator that omits the truth fails with what it returned", () => {
    const project = createStageProject(layout);
    project.writeSpec({ truth: "generated" });
    project.tryRun();
    expect(project.readCsv("results/study/failures.csv")[0].cause).toMatch(
      /returned .* value, noise, padding\. Under truth: generated it must return/,
    );
  });

  test("a data setting that no stage reads is an error", () => {
    const project = createStageProject(layout);
    project.writeSpec({ data: { ...(createStageSpec(layout).data as object), scales: 1 } });
    expectError(project.tryRun(), /run_generate and run_setup and run_truth have no argument scales/);
  });
}

function testCorrections(language: Language): void {
  const layout = createLayout(language);

  test("correcting a truth function refits no method that did not name it", () => {
    const project = createStageProject(layout);
    project.writeSpec(createStageSpec(layout, ["plain"]));
    project.run();
    const digits = { ...DIGITS, truth: 8 };
    project.writeFiles(createStageFiles(layout, digits));
    project.run();
    expect(project.readComputedCount()).toBe(0);
    expect(project.readSummary({ scale: 2, measure: "bias" }).mean).toBe(computeExpectedBias(digits, "plain", 2));
  });

  test("more replications reuse the stored setup", () => {
    const project = createStageProject(layout);
    project.run();
    project.run({ flags: ["--replications", String(2 * REPLICATION_COUNT)] });
    expect(countCalls(project, "setup")).toBe(SCALES.length);
  });
}

export function testStages(language: Language): void {
  describe("sharing", () => testSharing(language));
  describe("failures", () => testFailures(language));
  describe("corrections", () => testCorrections(language));
}
