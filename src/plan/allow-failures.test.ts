import { describe, expect, test } from "vitest";
import { createProbeMethod, evaluateSpec } from "../testing/evaluation.js";

/** The modes `flaky` and `unstable` fail in 2 of the 20 replications. */
function evaluateEntries(entries, spec) {
  const method = createProbeMethod(({ mode, j, u }) =>
    /flaky|unstable/.test(mode) && j % 10 === 0 ? Number.NaN : u * mode.length,
  );
  const methods = entries.map((entry) => ({ method: "probe", ...entry }));
  return evaluateSpec({ replications: 20, n: 1, data: { model: "binary", f0: 0.5 }, methods, ...spec }, { method });
}

describe("an entry's allow_failures", () => {
  test.each([
    [0.1, 0, true],
    [0.09, 0, false],
    [0, 0.5, false],
  ])("of %s overrides the study's %s", async (entryFraction, studyFraction, isOk) => {
    const { ok } = await evaluateEntries([{ mode: "flaky", allow_failures: entryFraction }], {
      allow_failures: studyFraction,
    });
    expect(ok).toBe(isOk);
  });

  test("does not apply to another entry", async () => {
    const { failures } = await evaluateEntries([{ mode: "flaky", allow_failures: 0.1 }, { mode: "unstable" }]);
    expect(failures.filter(({ allowed }) => !allowed)).toMatchObject([{ columns: { mode: "unstable" } }]);
  });

  test("applies to its derived measures", async () => {
    const { ok } = await evaluateEntries([{ mode: "flaky", allow_failures: 0.1 }], { derived: { twice: "2 * score" } });
    expect(ok).toBe(true);
  });

  test("lets a claim about another entry be decided on the complete cases", async () => {
    const { analysis } = await evaluateEntries([{ mode: "flaky", allow_failures: 0.1 }, { mode: "safe" }], {
      successes: "common",
      claims: [{ says: "Small", measure: "score", where: { mode: "safe" }, value: { below: 100 } }],
    });
    expect(analysis[0].verdict).toBe("held");
  });

  test("must be a fraction", async () => {
    await expect(evaluateEntries([{ allow_failures: 10 }])).rejects.toThrow("allow_failures");
  });
});
