import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkProperty, runWithSchedule, SCHEDULES } from "./invariants.js";
import type { Language } from "./languages.js";
import type { Project } from "./project.js";
import {
  computeExpectedBias,
  countCalls,
  createStageFiles,
  createStageProject,
  createStageSpec,
  DIGITS,
  type Digits,
  type Layout,
  REPLICATION_COUNT,
  SCALES,
  STAGES,
} from "./stages.js";

// The invariants of isolation and of the cache, for studies with every stage in any script of any language.

function generateLayout(languages: Language[]): fc.Arbitrary<Layout> {
  const script = fc.record({
    language: fc.constantFrom(...languages),
    scriptNumber: fc.integer({ min: 1, max: languages.length > 1 ? 1 : 2 }),
  });
  return fc.record(Object.fromEntries(STAGES.map((stage) => [stage, script]))) as fc.Arbitrary<Layout>;
}

function expectBiases(project: Project, digits: Digits, out = "results"): void {
  for (const method of ["plain", "oracle"] as const)
    for (const scale of SCALES)
      expect(
        project.readSummary({ method, scale, measure: "bias" }, out).mean,
        `${method} at scale ${scale}`,
      ).toBeCloseTo(computeExpectedBias(digits, method, scale), 8);
}

export function testStageInvariants(languages: Language[], runCount: number): void {
  const layouts = generateLayout(languages);

  test("isolation of stages: a method's values do not depend on other methods, the workers or the shards", async () => {
    await checkProperty(fc.record({ layout: layouts, schedule: SCHEDULES }), runCount, ({ layout, schedule }) => {
      const project = createStageProject(layout);
      runWithSchedule(project, "together", schedule);
      expectBiases(project, DIGITS, "together");
      expect(countCalls(project, "setup")).toBe(SCALES.length);
      project.writeSpec(createStageSpec(layout, ["oracle"]));
      project.run({ out: "alone" });
      const together = project.readReplications("together").filter(({ method }) => method === "oracle");
      expect(together).toEqual(project.readReplications("alone"));
    });
  });

  test("cache of stages: an edit recomputes exactly the methods that used the edited stage", async () => {
    const edits = fc.shuffledSubarray([...STAGES], { minLength: 2, maxLength: 2 });
    await checkProperty(fc.record({ layout: layouts, edits }), runCount, ({ layout, edits }) => {
      const project = createStageProject(layout);
      project.run();
      const digits = { ...DIGITS };
      for (const stage of edits) {
        digits[stage] = 9;
        project.writeFiles(createStageFiles(layout, digits));
        project.run();
        expectBiases(project, digits);
        const methodCount = ["truth", "plain", "oracle"].includes(stage) ? 1 : 2;
        expect(project.readComputedCount(), `after an edit to ${stage}`).toBe(
          methodCount * SCALES.length * REPLICATION_COUNT,
        );
      }
      expect(countCalls(project, "setup")).toBe(SCALES.length * (edits.includes("setup") ? 2 : 1));
    });
  });
}
