import { describe, expect, test } from "vitest";
import * as languages from "../testing/user-studies/languages.js";
import { createProject, expectError, runOnce, type Spec } from "../testing/user-studies/project.js";
import { testDataFiles, testNeutralEdits } from "../testing/user-studies/suites.js";

const { R, PYTHON } = languages;

describe("R", () => {
  testNeutralEdits(R, {
    script: `double <- function(y) 2 * y
halve <- function(y) y / 2
fit <- function(data, helper) {
  estimate <- coef(lm(y ~ 1, data))[[1]]
  list(estimate = match.fun(helper)(estimate))
}
`,
    edits: {
      "= for <-": [" <- ", " = "],
      "an unused lm.robust": ["halve =", "lm.robust <- function(data) 1\nhalve ="],
      "an unused constant": ["halve =", "tolerance <- 1e-6\nhalve ="],
    },
  });
  testDataFiles(R, 10, 'scan(file.path("inputs", paste0(site, ".txt")), quiet = TRUE)');
});

describe("Python", () => {
  testNeutralEdits(PYTHON, {
    script: `def double(y):
    return 2 * y

def halve(y):
    return y / 2

def fit(data, helper):
    return {"estimate": globals()[helper](data["y"][0])}
`,
    edits: {
      "a docstring": ["helper):\n", 'helper):\n    """Applies the helper."""\n'],
      "a type hint": ["def fit(data, helper):", "def fit(data: dict, helper: str) -> dict:"],
      "an unused constant": ["def halve", "TOLERANCE = 1e-6\n\ndef halve"],
    },
  });
  testDataFiles(PYTHON, 10, 'float(np.loadtxt(f"inputs/{site}.txt"))');
});

interface MethodSource {
  language: languages.Language;
  topLevel?: string;
  statements: string[];
  /** The default is the first observation. */
  estimate?: string;
}

/** A study of the method `fit` beside `get_first`, which returns the first observation. */
function createMethodProject({ language, topLevel, statements, estimate }: MethodSource, overrides: Spec = {}) {
  const file = `study.${language.extension}`;
  const fields = { estimate: estimate ?? language.firstObservation };
  const script = languages.formatScript(
    language,
    topLevel,
    languages.defineUniformGenerator(language),
    languages.defineFirstObservationMethod(language),
    language.defineFunction({ name: "fit", parameters: ["data"], statements, fields }),
  );
  const methods = [{ estimate: `${file}#fit` }, { estimate: `${file}#get_first` }];
  return createProject({ [file]: script }, { data: { generate: `${file}#generate` }, methods, ...overrides });
}

describe("a scratch file", () => {
  const writeExternally = (path: string) => `system(sprintf("echo %a > %s", data$y[1], ${path}))`;
  const readScratch = (path: string) => `as.numeric(readLines(${path}))`;

  test("that an external program writes in the project works, or the error names tempfile()", () => {
    const path = '"output.txt"';
    const project = createMethodProject({
      language: R,
      statements: [writeExternally(path)],
      estimate: readScratch(path),
    });
    const result = project.tryRun();
    if (result.status !== 0) return expectError(result, "output.txt", "tempfile()");
    expect(project.readValues({ method: "fit" })).toEqual(project.readValues({ method: "get_first" }));
    project.run();
    expect(project.readComputedCount()).toBe(0);
  });

  const runWithTempfile = runOnce(() => {
    const statements = ["path <- tempfile()", writeExternally("path")];
    const project = createMethodProject({ language: R, statements, estimate: readScratch("path") });
    project.run({ workers: 2 });
    const [values, expectedValues] = ["fit", "get_first"].map((method) => project.readValues({ method }));
    project.run();
    return { values, expectedValues, recomputedCount: project.readComputedCount() };
  });

  test("from tempfile() gives correct values on two workers", () => {
    const { values, expectedValues } = runWithTempfile();
    expect(values).toEqual(expectedValues);
  });

  test("from tempfile() is not a dependency", () => {
    expect(runWithTempfile().recomputedCount).toBe(0);
  });

  test.for([
    {
      language: R,
      statements: ['writeLines(sprintf("%a", data$y[1]), "scratch.txt")', "Sys.sleep(0.05)"],
      estimate: readScratch('"scratch.txt"'),
    },
    {
      language: PYTHON,
      topLevel: "import time",
      statements: ['np.savetxt("scratch.txt", data["y"])', "time.sleep(0.05)"],
      estimate: 'np.loadtxt("scratch.txt")[0]',
    },
  ])("with a fixed name, which two $language.name workers overwrite, is an error that names tempfile", (source) => {
    const project = createMethodProject(source, { replications: 100 });
    expectError(project.tryRun({ workers: 2 }), "scratch.txt", "tempfile");
  });
});

describe("memory", () => {
  test("a replication that was killed is retried when the job has more memory", () => {
    // The shell stands in for the kernel, which sends SIGKILL. The script itself reads no environment variable.
    const killer = `os.system('[ "$SLURM_MEM_PER_NODE" -ge 4000 ] || kill -KILL $PPID')`;
    const statements = [`if data["y"][0] < 0.3:\n    ${killer}`];
    const project = createMethodProject({ language: PYTHON, statements }, { replications: 4, allow_failures: 1 });
    project.tryRun({ env: { SLURM_MEM_PER_NODE: "2000" } });
    const { failed } = project.readSummary({ method: "fit" });
    expect(failed).toBeGreaterThan(0);
    const { stdout, stderr } = project.run({ env: { SLURM_MEM_PER_NODE: "4000" } });
    expect(project.readValues({ method: "fit" })).toEqual(project.readValues({ method: "get_first" }));
    expect(project.readComputedCount()).toBe(failed);
    expect(stdout + stderr).toContain("out-of-memory");
  });

  test.for([
    {
      language: R,
      topLevel: "mem.maxVSize(200)\nleaked <- list()",
      statements: ["leaked[[length(leaked) + 1]] <<- numeric(2e6)"],
    },
    {
      language: PYTHON,
      topLevel: `import resource
mapped_bytes = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped_bytes + 200_000_000, resource.getrlimit(resource.RLIMIT_AS)[1]))
leaked = []`,
      statements: ["leaked.append(np.empty(2_000_000))"],
    },
  ])("a leak that reaches the limit of $language.name fails no replication", (source) => {
    const project = createMethodProject(source, { replications: 24 });
    project.run();
    expect(project.readValues({ method: "fit" })).toEqual(project.readValues({ method: "get_first" }));
  });
});
