import { sum } from "es-toolkit";
import { expect, test } from "vitest";
import { createHeightPosterior } from "../../testing/known-values/closed-forms.js";
import { computeSpec } from "../../testing/planning.js";
import { createSandbox } from "../../testing/sandbox.js";
import { CRITICAL_Z, expectMean, expectNear } from "../../testing/statistics.js";

const NO_JUMPS = { method: "uniform-mixture", nu: { family: "fixed", m: 0 } };

/** The stored layers of each cell's plot. */
function readPlots(directory) {
  return Object.values(JSON.parse(directory.read("results/study/fits.json")));
}

test("the stored plot of 20,000 draws has a band between the Beta posterior's quantiles", async () => {
  const spec = { replications: 1, n: 60, data: { model: "binary", f0: 0 }, methods: [{ ...NO_JUMPS, draws: 20_000 }] };
  const directory = createSandbox({ "study.yaml": spec });
  await directory.runCliOrThrow("run", "study.yaml", "--no-report");
  const [[{ lower, upper }]] = readPlots(directory);
  const { cdf } = createHeightPosterior({ y: new Array(60).fill(0) });
  for (const tail of [cdf(lower[7]), 1 - cdf(upper[7])])
    expectNear(tail, 0.025, CRITICAL_Z * Math.sqrt(0.025 / 20_000));
});

test("a row in which l1_mass is always 0 has a note that names log_l1_mass", async () => {
  const methods = [{ ...NO_JUMPS, measures: "l1_mass" }];
  const directory = createSandbox({
    "study.yaml": { replications: 3, n: [10, 3000], data: { model: "binary", f0: 0.3 }, methods },
  });
  const { stdout } = await directory.runCliOrThrow("run", "study.yaml", "--no-report");
  expect(stdout.replaceAll(/\s+/g, " ")).toContain("no draw is outside the ball (log_l1_mass");
  const [smallSampleRow, largeSampleRow] = directory.readCsv("results/study/summary.csv");
  expect(String(smallSampleRow.note)).not.toContain("log_l1_mass");
  expect(largeSampleRow.note).toContain("log_l1_mass");
});

test("the chain's squared error equals that of effective_draws independent draws", async () => {
  const settings = { nu: { family: "table", weights: [3, 1] }, end_from: 1, draws: 10 };
  const { values } = await computeSpec({
    replications: 600,
    n: 2,
    data: { model: "binary", f0: "sine" },
    methods: [
      { method: "metropolis", ...settings, steps: 4000, burn_in: 100, measures: ["end_zone_mass", "effective_draws"] },
      { method: "uniform-mixture", ...settings, measures: "end_zone_mass" },
    ],
  });
  const [estimates, exact] = ["metropolis", "uniform-mixture"].map((method) => values("end_zone_mass", { method }));
  const squaredScores = values("effective_draws").map(
    (size, j) => (size * (estimates[j] - exact[j]) ** 2) / (exact[j] * (1 - exact[j])),
  );
  expectMean(squaredScores, 1);
});

/** Runs a study with a fit figure, and then again with a jumps figure added. */
async function addJumpsFigure() {
  const spec = {
    replications: 1,
    n: [1, 50],
    data: { model: "binary", f0: "half" },
    methods: [{ method: "uniform-mixture", nu: { family: "power-law", tail: 0.2 }, measures: "log_evidence" }],
    figures: [{ kind: "fit" }],
  };
  const directory = createSandbox({ "study.yaml": spec });
  await directory.runCliOrThrow("run", "study.yaml", "--no-report");
  directory.write("study.yaml", { ...spec, figures: [{ kind: "fit" }, { kind: "jumps" }] });
  await directory.runCliOrThrow("run", "study.yaml");
  return directory;
}

test("adding a jumps figure to a stored study stores the exact distribution of M to above n²", async () => {
  const [onePoint, fiftyPoints] = readPlots(await addJumpsFigure()).map((layers) =>
    layers.find(({ view }) => view === "jumps"),
  );
  // One point has no information about M, so its posterior is the prior.
  for (const [k, mass] of onePoint.y.slice(0, -1).entries()) expectNear(mass, 2 ** (-0.2 * k) * (1 - 2 ** -0.2), 1e-5);
  expect(fiftyPoints.x.at(-1)).toBeGreaterThan(1000 * 50 ** 2);
  expectNear(sum(fiftyPoints.y), 1, 1e-4);
});

test("the distribution of M appears in the jumps figure instead of the fit figure", async () => {
  const directory = await addJumpsFigure();
  expect(directory.read("results/study/figures/jumps.svg")).toContain("Number of steps");
  expect(directory.read("results/study/figures/jumps.svg")).toContain(">0.25<");
  expect(directory.read("results/study/figures/fit.svg")).not.toContain("distribution of M");
});
