import Papa from "papaparse";
import { expect, test } from "vitest";
import { createSandbox } from "./testing/sandbox.js";
import { CRITICAL_Z, expectNear } from "./testing/statistics.js";
import { RSCRIPT } from "./testing/user-studies/project.js";

const REPLICATIONS = 1000;

/** With no effect and no heterogeneity, in the first two. The third has no selection. */
const SCENARIOS =
  "id,mu,tau,k,publish\nnull,0,0,20,1\nselected,0,0,20,0.25\nfair,0.5,0.2,30,1\nharsh,0.2,0.4,50,0.05\n";

/** The same study as a plain loop, on random numbers of its own. */
const LOOP = `source("publication-bias.R")
set.seed(1)
methods <- list(
  "fixed effect" = fixed_effect, "random effects" = random_effects, "p-uniform" = p_uniform,
  "PET" = function(data) regress_on_se(data, 1), "PEESE" = function(data) regress_on_se(data, 2),
  "top 10%" = function(data) most_precise(data, 0.1)
)
scenarios <- read.csv("publication-bias.csv")
cat("id,method,bias,mcse\\n")
for (row in split(scenarios, seq_len(nrow(scenarios)))) {
  errors <- replicate(${REPLICATIONS}, {
    data <- generate(row$mu, row$tau, row$k, row$publish)
    sapply(methods, function(method) tryCatch(method(data)$estimate - row$mu, error = function(e) NA))
  })
  mcse <- apply(errors, 1, sd, na.rm = TRUE) / sqrt(rowSums(!is.na(errors)))
  cat(paste(row$id, names(methods), rowMeans(errors, na.rm = TRUE), mcse, sep = ","), sep = "\\n")
}
`;

async function createExample() {
  const sandbox = createSandbox();
  await sandbox.runCliOrThrow("init", "publication-bias");
  return sandbox;
}

/** Runs the example's methods on SCENARIOS, without the keys that select rows of its own table. */
async function runFewScenarios() {
  const sandbox = await createExample();
  sandbox.write("publication-bias.csv", SCENARIOS);
  sandbox.write("publication-bias.yaml", sandbox.read("publication-bias.yaml").split(/(?<=^measures:.*\n)/m)[0]);
  await sandbox.runCliOrThrow("run", "publication-bias.yaml", "--replications", REPLICATIONS, "--no-report");
  const summary = sandbox.readCsv("results/publication-bias/summary.csv");
  const findRow = (id, method, measure) =>
    summary.find((row) => row.id === id && row.method === method && row.measure === measure);
  return { sandbox, findRow };
}

test("the publication-bias spec has at most 20 lines", async () => {
  const sandbox = await createExample();
  const lines = sandbox.read("publication-bias.yaml").trim().split("\n");
  expect(lines.filter((line) => !line.startsWith("# yaml-language-server")).length).toBeLessThanOrEqual(20);
});

test("the publication-bias example runs, with a table of every method, mean ranks and the factors' shares", async () => {
  const sandbox = await createExample();
  const { stdout } = await sandbox.runCliOrThrow("run", "publication-bias.yaml");
  expect(stdout).toContain("claim held");
  const table = sandbox.read("results/publication-bias/tables/rmse.md");
  expect(table).toContain("| μ | publish | fixed effect | random effects | PET | PEESE | top 10% | p-uniform |");
  expect(table).not.toMatch(/\| +\|/);
  const meanRanks = sandbox
    .readCsv("results/publication-bias/summary.csv")
    .filter(({ id, measure }) => id === "average" && measure === "rmse_rank");
  expect(meanRanks.reduce((sum, { mean }) => sum + mean, 0)).toBeCloseTo(1 + 2 + 3 + 4 + 5 + 6, 10);
  const importance = sandbox.read("results/publication-bias/tables/rmse-importance.md");
  expect(importance).toContain("| method | μ | τ | k | publish | interactions |");
});

test("each estimator's bias under publication bias is that of a plain loop", async () => {
  const { sandbox, findRow } = await runFewScenarios();
  sandbox.write("loop.R", LOOP);
  const { stdout } = sandbox.exec(RSCRIPT, ["loop.R"]);
  const expectedRows = Papa.parse(stdout, { header: true, skipEmptyLines: true, dynamicTyping: true }).data;
  expect(expectedRows).toHaveLength(24);
  for (const { id, method, bias, mcse } of expectedRows) {
    const row = findRow(id, method, "bias");
    expectNear(row.mean, bias, CRITICAL_Z * Math.hypot(row.mcse, mcse), `${method} in ${id}`);
  }
});

test("the publication-bias example has the closed forms of its failure rates and unbiased means", async () => {
  const { findRow } = await runFewScenarios();
  // Without an effect, 2.5% of studies are significant. p-uniform fails if none of the 20 published studies is.
  for (const [id, publish] of Object.entries({ null: 1, selected: 0.25 })) {
    const expected = ((0.975 * publish) / (0.025 + 0.975 * publish)) ** 20;
    const tolerance = CRITICAL_Z * Math.sqrt((expected * (1 - expected)) / REPLICATIONS);
    expectNear(findRow(id, "p-uniform", "failure_rate").mean, expected, tolerance, id);
  }
  for (const method of ["fixed effect", "random effects", "PET", "PEESE", "top 10%"]) {
    const { mean, mcse } = findRow("fair", method, "bias");
    expectNear(mean, 0, CRITICAL_Z * mcse, method);
  }
});
