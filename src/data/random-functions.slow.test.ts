import { expect, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";
import { CRITICAL_Z } from "../testing/statistics.js";

const TRUE_PRIOR = { family: "poisson", mean: 5 };

/** Returns, for 50% and 90% bands under the prior `nu`, the distance of coverage from nominal in standard errors. */
async function computeCoverageErrors(nu) {
  const spec = {
    replications: 200,
    n: 150,
    data: { model: "binary", f0: { prior: TRUE_PRIOR } },
    methods: [{ method: "uniform-mixture", nu, draws: 400, credibility: [0.5, 0.9], measures: ["band_coverage"] }],
  };
  const workspace = createSandbox({ "study.yaml": spec });
  await workspace.runCliOrThrow("run", "study.yaml", "--no-report");
  const rows = workspace.readCsv("results/study/summary.csv");
  expect(rows).toHaveLength(2);
  return rows.map(({ mean, credibility, mcse }) => Math.abs(mean - credibility) / mcse);
}

test("credible bands have their nominal coverage under the prior that generated the truth", async () => {
  for (const error of await computeCoverageErrors(TRUE_PRIOR)) expect(error).toBeLessThan(CRITICAL_Z);
});

test("credible bands miss their nominal coverage under a misspecified prior", async () => {
  for (const error of await computeCoverageErrors({ family: "fixed", m: 1 })) expect(error).toBeGreaterThan(CRITICAL_Z);
});
