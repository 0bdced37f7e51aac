import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { createSandbox, ROOT } from "../testing/sandbox.js";
import { computeSha256 } from "../util/canonical.js";

const RUN = ["run", "languages.yaml", "--no-report"];
const RESULTS = "results/languages";

/** Rewrites the versions in the stored lines, with their checksums. */
function rewriteVersions(sandbox, versions) {
  for (const file of sandbox.listBatchFiles().filter((path) => path.includes("/languages/"))) {
    const [header, ...lines] = sandbox.read(file).trimEnd().split("\n");
    const rewritten = lines.map((line) => {
      const batch = JSON.parse(line.slice(line.indexOf(" ")));
      for (const name of Object.keys(batch.software ?? {})) batch.software[name] = versions[name];
      const text = JSON.stringify(batch);
      return `${computeSha256(text).slice(0, 16)} ${text}`;
    });
    sandbox.write(file, `${[header, ...rewritten].join("\n")}\n`);
  }
}

/** What 0.2.0 stored, as if under the installed R and Python, since an upgrade of either invalidates it. */
function copyFixture(otherVersions = {}) {
  const sandbox = createSandbox();
  cpSync(`${ROOT}/src/testing/released/0.2.0`, sandbox.dir, { recursive: true });
  const { PLIM_RSCRIPT = "Rscript", PLIM_PYTHON = "python3" } = process.env;
  const printVersions = "import numpy, platform; print(platform.python_version(), numpy.__version__)";
  const [python, numpy] = sandbox.exec(PLIM_PYTHON, ["-c", printVersions]).stdout.trim().split(" ");
  const r = sandbox.exec(PLIM_RSCRIPT, ["-e", "cat(format(getRversion()))"]).stdout;
  rewriteVersions(sandbox, { R: r, Python: python, "Python numpy": numpy, ...otherVersions });
  return sandbox;
}

const readValues = (sandbox) => sandbox.readCsv(`${RESULTS}/replications.csv`).map(({ value }) => value);
const editFile = (sandbox, file, from, to) => sandbox.write(file, sandbox.read(file).replace(from, to));
/** Two generators, three sample sizes and 24 replications. */
const FITS_PER_METHOD = 2 * 3 * 24;

test("0.2.0's values in R, Python and TypeScript are reused whole, before and after a prune", async () => {
  const sandbox = copyFixture();
  const stored = readValues(sandbox);
  await sandbox.runCliOrThrow("run", "languages.yaml");
  expect(sandbox.readComputedCount(RESULTS)).toBe(0);
  expect(readValues(sandbox)).toEqual(stored);
  expect((await sandbox.runCliOrThrow("prune", "languages.yaml")).stdout).toContain("dropped 0 ");
  await sandbox.runCliOrThrow(...RUN);
  expect(sandbox.readComputedCount(RESULTS)).toBe(0);
  expect(readValues(sandbox)).toEqual(stored);
});

test("0.2.0's results can be pruned first, reported, checked against their baseline and reused", async () => {
  const sandbox = copyFixture();
  expect((await sandbox.runCliOrThrow("prune", "languages.yaml")).stdout).toContain("dropped 0 ");
  await sandbox.runCliOrThrow("report", "languages.yaml");
  await sandbox.runCliOrThrow("check", "languages.yaml");
  await sandbox.runCliOrThrow(...RUN);
  expect(sandbox.readComputedCount(RESULTS)).toBe(0);
});

test("once they are verified, an edit that 0.2.0 would have counted recomputes nothing", async () => {
  const sandbox = copyFixture();
  await sandbox.runCliOrThrow(...RUN);
  editFile(
    sandbox,
    "skew.py",
    "def bootstrap(data, resamples, rng):",
    'def bootstrap(data, resamples: int, rng):\n    """Percentile."""',
  );
  editFile(sandbox, "skew.R", "student <- function", "lm.robust <- function() 1\nstudent = function");
  await sandbox.runCliOrThrow(...RUN);
  expect(sandbox.readComputedCount(RESULTS)).toBe(0);
});

test("once they are verified, an edit to a branch that verification never ran recomputes its method", async () => {
  const sandbox = copyFixture();
  await sandbox.runCliOrThrow(...RUN);
  editFile(sandbox, "skew.R", "a large first value", "a big first value");
  await sandbox.runCliOrThrow(...RUN);
  expect(sandbox.readComputedCount(RESULTS)).toBe(FITS_PER_METHOD);
});

test("an edit to a file that 0.2.0 saw a script read recomputes the values that rest on it", async () => {
  const sandbox = copyFixture();
  editFile(sandbox, "weights.csv", "0.95", "0.9");
  expect((await sandbox.runCliOrThrow(...RUN)).stderr).toContain("weights.csv, which their code reads, has changed");
  expect(sandbox.readComputedCount(RESULTS)).toBeGreaterThanOrEqual(FITS_PER_METHOD);
});

test("0.2.0's values under another version of R are recomputed", async () => {
  const sandbox = copyFixture({ R: "4.0.0" });
  expect((await sandbox.runCliOrThrow(...RUN)).stderr).toContain("R has changed (4.0.0 →");
  expect(sandbox.readComputedCount(RESULTS)).toBeGreaterThan(2 * FITS_PER_METHOD);
});
