// For each language, the code of the sessions that the system tests run. A session ends with an error if an assertion fails.

/** In `spec`, one method reads a constant through a closure or a helper, and another fails in some replications. */
export const R = {
  language: "R",
  extension: "R",
  fence: "r",
  prelude: "library(plim)",
  functions: (shift) => `shift <- ${shift}
generate <- function(n, arm) data.frame(y = rnorm(n))
create_adder <- function(amount) function(x) x + amount
add_shift <- create_adder(shift)
shifted <- function(data) list(estimate = add_shift(mean(data$y)))
fragile <- function(data) if (runif(1) < 0.3) stop("unlucky") else list(estimate = median(data$y) + rnorm(1))`,
  spec: `spec <- list(
  replications = 12, n = c(20, 5), truth = 0, measures = "bias", allow_failures = 0.9,
  data = list(name = "normal", generate = generate, arm = c("treated", "control")),
  methods = list(list(estimate = shifted), list(estimate = fragile))
)
run <- function(...) run_study(spec, workers = 1, report = FALSE, ...)`,
  printComputed: "cat(run()$computed)",
  checkTables: `result <- run()
rows <- result$replications
stopifnot(
  identical(levels(rows$arm), c("treated", "control")),
  identical(levels(result$summary$method), c("shifted", "fragile")),
  is.integer(result$summary$n),
  is.double(result$summary$mean), is.integer(rows$replication), isTRUE(result$ok),
  sum(rows$measure == "bias") == 12 * 8,
  sum(is.na(rows$value[rows$measure == "bias"])) == sum(result$failures$failed), sum(result$failures$failed) > 0,
  identical(nrow(result$warnings), 0L),
  isTRUE(all.equal(rows$value, read.csv("results/study/replications.csv")$value)),
  identical(read_results("results/study")[1:6], result[1:6])
)`,
  runShards: `for (index in 1:2) stopifnot(is.null(run(shard = c(index, 2))$summary))
stopifnot(run()$computed == 0)`,
  checkBaseline: `stopifnot(!check_study(spec)$ok, check_study(spec, update = TRUE, workers = 1)$updated)
add_shift <- create_adder(shift + 1)
changes <- subset(check_study(spec, workers = 1)$comparisons, !passed)
stopifnot(nrow(changes) == 4, abs(changes$value - changes$baseline - 1) < 1e-9)`,
  printErrors: `report <- function(code) cat(tryCatch(code, plim_input_error = conditionMessage), "\\n")
report(run(wrokers = 2))
spec$methods[[2]]$tolerance <- 1
report(run())
log_file <- file("log.txt", "w")
add_shift <- function(x) writeLines("a", log_file)
report(run())`,
  expectedErrors: [
    "run has no option wrokers",
    "spec$methods[[2]]$tolerance: fragile has no argument tolerance",
    "spec$methods[[1]]$estimate: cannot capture log_file (used by shifted -> add_shift), because it is a connection",
  ],
  checkLibraries: `home <- R.home()
probe <- function(data) list(estimate = as.numeric(R.home() == home && requireNamespace("plim")))
spec$methods <- list(list(estimate = probe))
stopifnot(run()$summary$mean == 1)`,
  checkDebugging: `make_design <- function(n) matrix(rnorm(2 * n), n)
generate <- function(setup) list(data = list(x = setup, y = rt(nrow(setup), 3)), truth = rnorm(1))
center <- function(data) structure(lapply(data, function(part) part - runif(1)), class = "centered")
fit <- function(data, setup, n, replication, scale) {
  if (runif(1) < 0.3) stop("unlucky at ", data$y[1])
  list(estimate = scale * sum(sample(data$y, 3), setup[1], rnorm(1)) / n + replication)
}
spec <- list(
  replications = 12, n = 6, truth = "generated", measures = "bias",
  data = list(setup = make_design, generate = generate),
  methods = list(list(estimate = fit, preprocess = center, scale = 0.1))
)
result <- run(seed = 7)
failure <- result$failures[1, ]
loaded <- load_replication(spec, failure$cell, failure$replication, seed = 7)
stopifnot(identical(tryCatch(do.call(fit, loaded$arguments), error = conditionMessage), failure$cause))
success <- subset(result$replications, measure == "bias" & !is.na(value))[2, ]
loaded <- load_replication(spec, failure$cell, success$replication, seed = 7)
value <- do.call(fit, c(list(loaded$data, loaded$setup), loaded$settings))$estimate
stopifnot(identical(value - loaded$truth, success$value), inherits(loaded$data, "centered"))
generation <- load_replication(spec, failure$cell, success$replication, seed = 7, stage = "generate")
stopifnot(identical(do.call(generate, generation$arguments)$truth, loaded$truth))`,
  slowFunctions: `shifted <- function(data) {
  Sys.sleep(0.01)
  list(estimate = 1)
}`,
  slowSpec: "spec$methods <- spec$methods[1]; spec$replications <- 400; spec$n <- 5; spec$data$arm <- 'a'",
};

export const PYTHON = {
  language: "Python",
  extension: "py",
  fence: "python",
  prelude: "import plim",
  functions: (shift) => `import numpy as np
SHIFT = ${shift}
def generate(n, arm, rng): return {"y": rng.normal(size=n)}
def add_shift(x): return x + SHIFT
def shifted(data): return {"estimate": add_shift(data["y"].mean())}
def fragile(data, rng):
    if rng.random() < 0.3: raise ValueError("unlucky")
    return {"estimate": np.median(data["y"]) + rng.normal()}`,
  spec: `spec = dict(
    replications=12, n=np.array([20, 5]), truth=0, measures="bias", allow_failures=0.9,
    data=dict(name="normal", generate=generate, arm=("treated", "control")),
    methods=[dict(estimate=shifted), dict(estimate=fragile)],
)
def run(**options): return plim.run_study(spec, workers=1, report=False, **options)`,
  printComputed: "print(run().computed)",
  checkTables: `import pandas as pd
result = run()
rows = result.replications
assert list(rows.arm.cat.categories) == ["treated", "control"]
assert list(result.summary.method.cat.categories) == ["shifted", "fragile"]
assert result.summary["mean"].dtype == float and rows.n.dtype == rows.replication.dtype == "int64"
assert result.ok is True and len(result.warnings) == 0
bias = rows.value[rows.measure == "bias"]
assert len(bias) == 12 * 8 and bias.isna().sum() == result.failures.failed.sum() > 0
assert rows.value.equals(pd.read_csv("results/study/replications.csv", float_precision="round_trip").value)
stored = plim.read_results("results/study")
for name in ["summary", "replications", "analysis", "failures", "warnings"]:
    pd.testing.assert_frame_equal(getattr(stored, name), getattr(result, name))`,
  runShards: `for index in [1, 2]: assert run(shard=(index, 2)).summary is None
assert run().computed == 0`,
  checkBaseline: `assert not plim.check_study(spec).ok and plim.check_study(spec, update=True, workers=1).updated
SHIFT += 1
changes = plim.check_study(spec, workers=1).comparisons.query("not passed")
assert len(changes) == 4 and np.allclose(changes.value - changes.baseline, 1)`,
  printErrors: `import threading
def report(**options):
    try: run(**options)
    except ValueError as error: print(error)
report(wrokers=2)
spec["methods"][1]["tolerance"] = 1
report()
lock = threading.Lock()
def add_shift(x): return lock
report()`,
  expectedErrors: [
    "run has no option wrokers",
    'spec["methods"][1]["tolerance"]: fragile has no argument tolerance',
    'spec["methods"][0]["estimate"]: cannot capture lock (used by shifted -> add_shift), because it cannot be pickled',
  ],
  checkLibraries: `import os, sys
os.mkdir("elsewhere")
with open("elsewhere/helper.py", "w") as file: file.write("ONE = 1")
sys.path.append("elsewhere")
import helper
PREFIX = sys.prefix
spec["methods"] = [dict(estimate=lambda data: {"estimate": helper.ONE * (sys.prefix == PREFIX)})]
assert (run().summary["mean"] == 1).all()`,
  checkDebugging: `import dataclasses, random
@dataclasses.dataclass
class Centered:
    y: np.ndarray
shared = np.random.default_rng()
def make_design(n, rng): return rng.normal(size=(n, 2))
def generate(setup, rng): return {"data": rng.standard_t(3, len(setup)), "truth": rng.normal()}
def center(data, rng): return Centered(data - rng.random())
def fit(data, setup, n, replication, scale, rng):
    if rng.random() < 0.3: raise ValueError(f"unlucky at {data.y[0]}")
    draws = [np.random.normal(), random.random(), shared.normal(), np.random.default_rng().normal(), random.Random().random()]
    return {"estimate": scale * (sum(draws) + rng.choice(data.y) + setup[0, 0]) / n + replication}
spec = dict(
    replications=12, n=6, truth="generated", measures="bias",
    data=dict(setup=make_design, generate=generate),
    methods=[dict(estimate=fit, preprocess=center, scale=0.1)],
)
result = run(seed=7)
failure = result.failures.iloc[0]
loaded = plim.load_replication(spec, failure.cell, failure.replication, seed=7)
try: cause = fit(**loaded.arguments)
except ValueError as error: cause = f"ValueError: {error}"
assert cause == failure.cause
success = result.replications.query("measure == 'bias'").dropna(subset="value").iloc[1]
loaded = plim.load_replication(spec, failure.cell, success.replication, seed=7)
assert fit(loaded.data, loaded.setup, **loaded.settings)["estimate"] - loaded.truth == success.value
assert isinstance(loaded.data, Centered)
generation = plim.load_replication(spec, failure.cell, success.replication, seed=7, stage="generate")
assert generate(**generation.arguments)["truth"] == loaded.truth`,
  slowFunctions: `import time
def shifted(data):
    time.sleep(0.01)
    return {"estimate": 1}`,
  slowSpec: 'spec.update(methods=spec["methods"][:1], replications=400, n=5); spec["data"]["arm"] = "a"',
};
