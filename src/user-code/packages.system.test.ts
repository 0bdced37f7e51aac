import { expect, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";

const PYTHON = process.env.PLIM_PYTHON ?? "python3";

/** In each language: a script that calls the package `scaler`, and how to install a version of it in the sandbox. */
const LANGUAGES = {
  R: {
    file: "own.R",
    script: `generate <- function(n) data.frame(y = runif(n))
fit <- function(data) list(estimate = data$y[1] * scaler::factor_at(nrow(data)))`,
    // A package that is not from a repository has a hash of its code.
    changeMessage: /R scaler has changed \(1\.0 \(build \w+\) → 1\.1 \(build \w+\)\) \[package-changed\]/,
    allocation: "buffer <- numeric(5e7) + 1",
    getEnvironment: (sandbox) => ({ R_LIBS: sandbox.getPath("library") }),
    install(sandbox, version, factor) {
      sandbox.write("library/.keep", "");
      sandbox.write("scaler/DESCRIPTION", `Package: scaler\nVersion: ${version}\n`);
      sandbox.write("scaler/NAMESPACE", "export(factor_at)\n");
      sandbox.write("scaler/R/scaler.R", `factor_at <- function(n) if (n > 5) ${factor} else 1\n`);
      expect(sandbox.exec("R", ["CMD", "INSTALL", "--no-test-load", "-l", "library", "scaler"]).status).toBe(0);
    },
  },
  Python: {
    file: "own.py",
    script: `import numpy as np, scaler
def generate(n, rng): return {"y": rng.random(n)}
def fit(data): return {"estimate": data["y"][0] * scaler.factor_at(len(data["y"]))}`,
    // A module without distribution metadata has only the hash.
    changeMessage: /Python scaler\.py has changed \(build \w+ → build \w+\) \[package-changed\]/,
    allocation: "buffer = np.ones(50_000_000)",
    getEnvironment: (sandbox) => ({ PYTHONUSERBASE: sandbox.getPath("library"), PYTHONDONTWRITEBYTECODE: "1" }),
    install(sandbox, version, factor) {
      const site = sandbox.exec(PYTHON, ["-m", "site", "--user-site"], this.getEnvironment(sandbox)).stdout.trim();
      const source = `__version__ = "${version}"\ndef factor_at(n): return ${factor} if n > 5 else 1\n`;
      sandbox.write(`${site.slice(sandbox.dir.length)}/scaler.py`, source);
    },
  },
};

function createProject(language, top = "") {
  const { file, script } = language;
  const study = {
    replications: 10,
    n: [5, 10],
    data: { generate: `${file}#generate` },
    methods: [{ estimate: `${file}#fit`, measures: "estimate" }],
  };
  const sandbox = createSandbox({ "project/study.yaml": study, [`project/${file}`]: `${script}\n${top}\n` });
  language.install(sandbox, "1.0", 1);
  const runCommand = (command, argv = [], env = {}) =>
    sandbox.runCliWithEnv({ ...language.getEnvironment(sandbox), ...env }, command, "project/study.yaml", ...argv);
  return { sandbox, runCommand };
}

test.each(Object.keys(LANGUAGES))(
  "an upgraded %s package invalidates the baseline and the stored values",
  async (name) => {
    const { sandbox, runCommand } = createProject(LANGUAGES[name]);
    const readMeans = () => sandbox.readCsv("results/study/summary.csv").map(({ mean }) => mean);
    expect((await runCommand("check", ["--update"])).status).toBe(0);
    await runCommand("run", ["--no-report"]);
    const [smallNMean, largeNMean] = readMeans();
    expect(sandbox.readComputedCount()).toBe(0);

    // Only the values at the larger n change.
    LANGUAGES[name].install(sandbox, "1.1", 2);
    const { status, stdout } = await runCommand("check");
    expect(status).toBe(1);
    expect(stdout.split("\n")[0]).toBe(`study: FAILED: changed since the baseline: ${name} scaler (1.0 → 1.1)`);
    expect(stdout).not.toContain("--statistical");
    expect((await runCommand("run", ["--no-report"])).stderr).toMatch(LANGUAGES[name].changeMessage);
    expect(readMeans()).toEqual([smallNMean, 2 * largeNMean]);
    await runCommand("run", ["--no-report"]);
    expect(sandbox.readComputedCount()).toBe(0);
  },
);

test.each(Object.keys(LANGUAGES))(
  "400 MB that a script allocates in %s count towards the study's memory",
  async (name) => {
    const { runCommand } = createProject(LANGUAGES[name], LANGUAGES[name].allocation);
    const [, gigabytes] = /Memory: about ([\d.]+) GB/.exec(
      (await runCommand("run", ["--dry-run", "--workers", 2])).stdout,
    );
    expect(Number(gigabytes)).toBeGreaterThan(0.8);
    expect(Number(gigabytes)).toBeLessThan(2.4);
    expect(await runCommand("run", [], { SLURM_MEM_PER_NODE: "500" })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("of memory"),
    });
  },
);
