import { once } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { createProbeSpec, createSandbox } from "../testing/sandbox.js";

/** Each replication sleeps 30 ms once, for all its cells, and each cell sleeps n ms. */
const SLEEPING_PLUGIN = `import { defineMethod, z } from "plim";
const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
export default defineMethod({
  name: "probe", settings: z.object({}),
  start: ({ sample }) => (sleep(30), (_, n) => (sleep(n), sample(n).x[0] / n)),
  measures: { score: { value: (fit) => fit } },
});`;

/** Runs a study twice, adds a figure against time, runs it into two directories, and regenerates the report. */
const runCommands = once(async () => {
  const study = createProbeSpec({ replications: 4, n: [1, 20], figures: [{ measure: "score" }] });
  const sandbox = createSandbox({ "study.yaml": study, "probe.ts": SLEEPING_PLUGIN });
  const readTimings = () => sandbox.readCsv("results/study/timings.csv");
  const readFigure = () => sandbox.read("results/study/timings/score.vl.json");
  await sandbox.runCliOrThrow("run", "study.yaml");
  const timings = readTimings();
  await sandbox.runCliOrThrow("run", "study.yaml");
  const rerun = { timings: readTimings(), computedCount: sandbox.readComputedCount() };

  sandbox.write("study.yaml", { ...study, figures: [...study.figures, { measure: "score", x: "time" }] });
  for (const out of ["results", "again"]) await sandbox.runCliOrThrow("run", "study.yaml", "--out", out);
  const snapshots = ["results/study", "again/study"].map((directory) => sandbox.takeSnapshot(directory));
  const isolatedSeconds = readTimings().map((row) => row.seconds_alone);
  const figure = readFigure();
  await sandbox.runCliOrThrow("report", "study.yaml");
  return { timings, rerun, snapshots, isolatedSeconds, figure, regeneratedFigure: readFigure() };
});

test("timings.csv has the time of each cell", async () => {
  const { timings } = await runCommands();
  expect(timings).toMatchObject([1, 20].map((n) => ({ n, replications: 4, seconds_alone: null })));
  expect(timings[0].seconds).toBeGreaterThan(4 * 0.03);
  expect(timings[1].seconds_each).toBeGreaterThan(0.019);
});

test("a second run reuses the stored timings", async () => {
  const { timings, rerun } = await runCommands();
  expect(rerun).toEqual({ timings, computedCount: 0 });
});

describe("a figure against time", () => {
  test("leaves all but the timing files reproducible", async () => {
    const [first, second] = (await runCommands()).snapshots;
    expect(second).toEqual(first);
  });

  test("causes each cell to be timed in isolation", async () => {
    expect((await runCommands()).isolatedSeconds[1]).toBeGreaterThan(0.049);
  });

  test("plots the isolated times", async () => {
    const { figure, isolatedSeconds } = await runCommands();
    const points = JSON.parse(figure).data.values.filter(({ role }) => role === "estimate");
    expect(points.map(({ x }) => x).sort()).toEqual(isolatedSeconds.toSorted());
  });

  test("is regenerated unchanged by plim report", async () => {
    const { figure, regeneratedFigure } = await runCommands();
    expect(regeneratedFigure).toBe(figure);
  });
});
