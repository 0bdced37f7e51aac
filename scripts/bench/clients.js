// Times the R and Python packages against the command and against each language's CSV reader.
import { execFileSync } from "node:child_process";
import { globSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { median } from "simple-statistics";
import { resolveProgram } from "./languages.js";
import { formatTimes, printRatioTarget, printTarget, printTargetHeader } from "./markdown.js";
import { ROOT, runPlim, runSpec, WORK_DIRECTORY, writeWorkFile } from "./processes.js";

const ROUND_COUNT = 5;
const LIBRARY_DIRECTORY = join(WORK_DIRECTORY, "library");

/** 10 cells of 100,000 replications and one measure. */
const MILLION_ROW_SPEC = {
  replications: 100_000,
  n: 20,
  data: { model: "binary", f0: 0.5 },
  methods: [{ method: "rate-function", alpha: { from: 1, to: 10, by: 1 }, measures: "psi" }],
};

/** `createTimer` returns a script that prints the seconds that `code` takes in a new session, with the package loaded. */
const CLIENTS = {
  R: {
    program: "Rscript",
    file: "client.R",
    functions: `generate <- function(n) data.frame(y = rnorm(n))
average <- function(data) list(estimate = mean(data$y))`,
    call: `run_study(list(replications = 1000, n = 20, data = list(generate = generate), truth = 0,
  methods = list(list(estimate = average)), measures = "bias"), name = "value", workers = 1, fresh = TRUE)`,
    readers: [
      'stopifnot(nrow(read_results("results/study")$replications) == 1e6)',
      'read.csv("results/study/replications.csv")',
    ],
    readerName: "read.csv",
    createTimer: (setup, code) => `${setup}\ncat(system.time({ library(plim); ${code} })[["elapsed"]])`,
  },
  Python: {
    program: "python",
    file: "client.py",
    functions: `def generate(n, rng): return {"y": rng.normal(size=n)}
def average(data): return {"estimate": data["y"].mean()}`,
    call: `plim.run_study(dict(replications=1000, n=20, data=dict(generate=generate), truth=0,
  methods=[dict(estimate=average)], measures="bias"), name="value", workers=1, fresh=True)`,
    readers: [
      'assert len(plim.read_results("results/study").replications) == 1e6',
      'pandas.read_csv("results/study/replications.csv")',
    ],
    readerName: "pandas.read_csv",
    createTimer: (setup, code) =>
      `import plim, time\n${setup}\nstart = time.perf_counter()\n${code}\nprint(time.perf_counter() - start)`,
    readerSetup: "import pandas",
  },
};

function installPackages() {
  const directory = join(WORK_DIRECTORY, "packages");
  const run = (program, ...args) => execFileSync(program, args, { cwd: ROOT, stdio: "pipe" });
  run("npm", "run", "package", "--", directory);
  mkdirSync(LIBRARY_DIRECTORY);
  const [[archive], [wheel]] = ["*.tar.gz", "*.whl"].map((pattern) => globSync(join(directory, pattern)));
  run(resolveProgram("R"), "CMD", "INSTALL", "-l", LIBRARY_DIRECTORY, archive);
  run(
    resolveProgram("python"),
    "-m",
    "pip",
    "install",
    "--no-deps",
    "--target",
    join(LIBRARY_DIRECTORY, "python"),
    wheel,
  );
}

function timeInSession({ program, file, createTimer }, setup, code) {
  const script = writeWorkFile(`timer-${file}`, createTimer(setup, code));
  const env = { ...process.env, R_LIBS: LIBRARY_DIRECTORY, PYTHONPATH: join(LIBRARY_DIRECTORY, "python") };
  return Number(execFileSync(resolveProgram(program), [script], { cwd: WORK_DIRECTORY, env, stdio: "pipe" }));
}

/** Returns the median of each of `measurements`, which return seconds. Their calls are interleaved. */
function measureInterleaved(measurements) {
  const rounds = Array.from({ length: ROUND_COUNT }, () => measurements.map((measure) => measure()));
  return measurements.map((_, i) => median(rounds.map((round) => round[i])));
}

function compareWithCommand(language, client) {
  const { file, functions, call } = client;
  writeWorkFile(file, `${functions}\n`);
  const spec = {
    replications: 1000,
    n: 20,
    data: { generate: `${file}#generate` },
    truth: 0,
    methods: [{ estimate: `${file}#average` }],
    measures: "bias",
  };
  const specFile = writeWorkFile("command.yaml", JSON.stringify(spec));
  const [callSeconds, commandSeconds] = measureInterleaved([
    () => timeInSession(client, functions, call),
    () => runPlim("run", specFile, "--workers", "1", "--fresh").seconds,
  ]);
  const label = `what the first run_study of a session in ${language} adds to the command`;
  printTarget(label, formatTimes(callSeconds, commandSeconds), callSeconds - commandSeconds, {
    atMost: 0.5,
    unit: " s",
  });
}

function compareWithCsvReader(language, client) {
  const { readers, readerName, readerSetup = "" } = client;
  const [seconds, csvSeconds] = measureInterleaved(
    readers.map((code) => () => timeInSession(client, readerSetup, code)),
  );
  printRatioTarget(`read_results of 1e6 rows in ${language}, over ${readerName}`, seconds, csvSeconds, { atMost: 2 });
}

export function benchmarkClients() {
  printTargetHeader("The R and Python packages");
  process.env.PLIM_RSCRIPT = resolveProgram("Rscript");
  process.env.PLIM_PYTHON = resolveProgram("python");
  installPackages();
  for (const [language, client] of Object.entries(CLIENTS)) compareWithCommand(language, client);
  runSpec(MILLION_ROW_SPEC);
  for (const [language, client] of Object.entries(CLIENTS)) compareWithCsvReader(language, client);
}
