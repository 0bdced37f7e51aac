// What one call for a whole path, and one `preprocess` for several methods, cost beside a single fit.
import { resolveProgram } from "./languages.js";
import { printRatioTarget, printTargetHeader } from "./markdown.js";
import { runSpec, writeWorkFile } from "./processes.js";
import { timeInterleaved } from "./timing.js";

const REPLICATIONS = 300;
const ROUND_COUNT = 3;
const PATH_LENGTH = 50;

// Each costly step is a singular value decomposition of 300 rows and 100 columns. The path is of ridge regression.
const SCRIPTS = {
  R: {
    file: "stages.R",
    source: `generate <- function(n) {
  x <- matrix(rnorm(n * 100), n)
  list(x = x, y = x[, 1] + rnorm(n))
}
decompose <- function(data) {
  parts <- svd(data$x)
  list(d = parts$d, v = parts$v, z = drop(crossprod(parts$u, data$y)))
}
shrink <- function(data, penalty) list(estimate = sum(data$v[1, ] * data$z * data$d / (data$d^2 + penalty)))
fit_path <- function(data, penalty) {
  parts <- decompose(data)
  weights <- parts$d / outer(parts$d^2, penalty, "+")
  beta <- parts$v %*% (parts$z * weights)
  data.frame(penalty, estimate = beta[1, ], se = sqrt(colSums((parts$v[1, ] * weights)^2)), size = colSums(beta^2))
}
`,
  },
  Python: {
    file: "stages.py",
    source: `import numpy as np
def generate(n, rng):
    x = rng.normal(size=(n, 100))
    return {"x": x, "y": x[:, 0] + rng.normal(size=n)}
def decompose(data):
    u, d, vt = np.linalg.svd(data["x"], full_matrices=False)
    return {"d": d, "v": vt.T, "z": u.T @ data["y"]}
def shrink(data, penalty):
    return {"estimate": np.sum(data["v"][0] * data["z"] * data["d"] / (data["d"] ** 2 + penalty))}
def fit_path(data, penalty):
    parts = decompose(data)
    weights = parts["d"][:, None] / np.add.outer(parts["d"] ** 2, np.atleast_1d(penalty))
    beta = parts["v"] @ (parts["z"][:, None] * weights)
    se = np.sqrt(((parts["v"][0][:, None] * weights) ** 2).sum(axis=0))
    return {"estimate": beta[0], "se": se, "size": (beta ** 2).sum(axis=0)}
`,
  },
};

function compareMethods(label, file, methods, referenceMethods) {
  const common = { replications: REPLICATIONS, n: 300, data: { generate: `${file}#generate` }, truth: 1 };
  const runs = [methods, referenceMethods].map((entries) => () => runSpec({ ...common, methods: entries }));
  const [seconds, referenceSeconds] = timeInterleaved(runs, ROUND_COUNT);
  printRatioTarget(label, seconds, referenceSeconds, { atMost: 1.2 });
}

export function benchmarkStages() {
  process.env.PLIM_RSCRIPT = resolveProgram("Rscript");
  process.env.PLIM_PYTHON = resolveProgram("python");
  printTargetHeader("Stages");
  for (const [language, { file, source }] of Object.entries(SCRIPTS)) {
    writeWorkFile(file, source);
    const path = { estimate: `${file}#fit_path`, measures: ["bias", "rmse", "coverage", "size"] };
    const index = { penalty: { from: 1, to: 1000, points: PATH_LENGTH, scale: "log" } };
    compareMethods(
      `a path of ${PATH_LENGTH} in ${language}, over one fit`,
      file,
      [{ ...path, index }],
      [{ ...path, penalty: 1 }],
    );

    const sharing = [1, 10, 100].map((penalty) => ({
      name: `ridge_${penalty}`,
      preprocess: `${file}#decompose`,
      estimate: `${file}#shrink`,
      penalty,
    }));
    compareMethods(`three methods that share a stage in ${language}, over one`, file, sharing, sharing.slice(0, 1));
  }
}
