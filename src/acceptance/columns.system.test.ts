import { describe, expect, test } from "vitest";
import { type Column, createColumnProject, readReceivedColumns, saveData } from "../testing/user-studies/columns.js";
import { type Language, PYTHON, R, TYPESCRIPT } from "../testing/user-studies/languages.js";
import { createProject, expectAllCloseTo, expectSuccess, runOnce } from "../testing/user-studies/project.js";

const ARM: Column = { kind: "factor", levels: ["placebo", "active", "unused"], values: ["active", "placebo", null] };
const DOSE: Column = { kind: "factor", levels: ["10", "2", "1"], values: ["1", "2", "10"] };
const EVENT: Column = { kind: "logical", values: [true, null, false] };
/** A numpy array of booleans has no missing value, so Python and TypeScript receive 1, NaN and 0. */
const EVENT_AS_NUMBERS: Column = { kind: "number", values: [1, null, 0] };
const VISIT: Column = { kind: "date", values: ["2024-02-29", null, "1969-12-31"] };
const COUNT: Column = { kind: "number", values: [5, null, 7] };

const R_GENERATOR = `generate <- function(n) data.frame(
  arm = factor(c("active", "placebo", NA), levels = c("placebo", "active", "unused")),
  dose = factor(c(1, 2, 10), levels = c(10, 2, 1)),
  event = c(TRUE, NA, FALSE),
  visit = as.Date(c("2024-02-29", NA, "1969-12-31")),
  count = bit64::as.integer64(c(5, NA, 7))
)`;

const PANDAS_GENERATOR = `import pandas as pd

def generate(n):
    return pd.DataFrame({
        "arm": pd.Categorical(["active", "placebo", None], categories=["placebo", "active", "unused"]),
        "dose": pd.Categorical([1, 2, 10], categories=[10, 2, 1]),
        "event": pd.array([True, None, False], dtype="boolean"),
        "visit": pd.to_datetime(["2024-02-29", None, "1969-12-31"]).date,
        "timestamp": pd.to_datetime(["2024-02-29", None, "1969-12-31"]),
        "count": pd.array([5, None, 7], dtype="Int64"),
    })`;

const POLARS_GENERATOR = `from datetime import date
import polars as pl

def generate(n):
    return pl.DataFrame({
        "arm": pl.Series(["active", "placebo", None], dtype=pl.Enum(["placebo", "active", "unused"])),
        "dose": pl.Series(["1", "2", "10"], dtype=pl.Enum(["10", "2", "1"])),
        "event": [True, None, False],
        "visit": [date(2024, 2, 29), None, date(1969, 12, 31)],
        "count": [5, None, 7],
    })`;

describe.for([
  { label: "an R data frame", source: R, script: R_GENERATOR, targets: [PYTHON, TYPESCRIPT] },
  { label: "a pandas frame", source: PYTHON, script: PANDAS_GENERATOR, targets: [R, TYPESCRIPT] },
  { label: "a polars frame", source: PYTHON, script: POLARS_GENERATOR, targets: [R, TYPESCRIPT] },
])("from $label", ({ source, script, targets }) => {
  const getColumns = runOnce(() => {
    const project = createColumnProject(source, script, targets);
    project.run();
    return new Map(targets.map((target) => [target, readReceivedColumns(project, target)]));
  });

  describe.for(targets)("to $name", (target) => {
    test.for([
      ["a factor keeps the order of its levels", "arm", ARM],
      ["a factor with integer levels stays a factor", "dose", DOSE],
      ["a nullable boolean keeps its missing value", "event", target === R ? EVENT : EVENT_AS_NUMBERS],
      ["a date stays a date", "visit", VISIT],
      ["a 64-bit integer keeps its value", "count", COUNT],
    ] as const)("%s", ([, name, expected]) => {
      expect(getColumns().get(target)?.[name]).toEqual(expected);
    });

    if (script === PANDAS_GENERATOR)
      test("a timestamp keeps its instant", () => {
        expect(getColumns().get(target)?.timestamp).toEqual({ ...VISIT, kind: target === R ? "POSIXct" : "date" });
      });
  });
});

test("the first category of a pandas Categorical is the baseline of an R model", () => {
  const files = {
    "generator.py": `import pandas as pd

def generate(n):
    arm = pd.Categorical(["active", "placebo"] * 2, categories=["placebo", "active"])
    return {"arm": arm, "y": [3.0, 1.0, 5.0, 2.0]}
`,
    "method.R": "fit <- function(data) list(estimate = coef(lm(y ~ arm, data))[[2]])\n",
  };
  const spec = { data: { generate: "generator.py#generate" }, methods: [{ estimate: "method.R#fit" }] };
  const project = createProject(files, spec);
  project.run();
  expectAllCloseTo(project.readValues(), 2.5);
});

describe("a column that the other language may be unable to represent", () => {
  const CASES: { label: string; source: Language; column: string; expected: unknown[] }[] = [
    {
      label: "a masked array",
      source: PYTHON,
      column: "np.ma.masked_equal([1.0, -99.0], -99.0)",
      expected: [1, null],
    },
    {
      label: "an int64 array above 2^53",
      source: PYTHON,
      column: "np.array([2**60, 2**60 + 1])",
      expected: ["1152921504606846976", "1152921504606846977"],
    },
    {
      label: "an integer64 vector above 2^53",
      source: R,
      column: 'bit64::as.integer64(c("1152921504606846976", "1152921504606846977"))',
      expected: ["1152921504606846976", "1152921504606846977"],
    },
    { label: "a Python list of numbers and text", source: PYTHON, column: '[0.5, "<LOD"]', expected: ["0.5", "<LOD"] },
    { label: "an array of numbers and text", source: TYPESCRIPT, column: '[0.5, "<LOD"]', expected: ["0.5", "<LOD"] },
  ];

  test.for(CASES)("$label arrives unchanged, or the error names the column", ({ source, column, expected }) => {
    const target = source === TYPESCRIPT ? R : TYPESCRIPT;
    const generator = source.defineFunction({ name: "generate", parameters: ["n"], fields: { assay: column } });
    const project = createColumnProject(source, generator, [target]);
    const { status, stdout, stderr } = project.tryRun();
    if (status === 0) expect(readReceivedColumns(project, target).assay.values).toEqual(expected);
    else expect(stdout + stderr).toContain("assay");
  });
});

describe("replay --save-data", () => {
  test("writes a factor's levels beside a CSV file", () => {
    const project = createColumnProject(R, R_GENERATOR, [TYPESCRIPT]);
    project.run();
    expectSuccess(saveData(project, "saved.csv"));
    expect(
      project
        .readCsv("saved.csv")
        .map(({ arm }: { arm: string }) => arm)
        .slice(0, 2),
    ).toEqual(["active", "placebo"]);
    expect(JSON.parse(project.read("saved.levels.json"))).toEqual({ arm: ARM.levels, dose: DOSE.levels });
  });

  test("keeps a factor's levels in an RDS file", () => {
    const project = createColumnProject(R, R_GENERATOR, [TYPESCRIPT]);
    project.run();
    expectSuccess(saveData(project, "saved.rds"));
    expect(project.evaluateInR("generator.R", 'identical(readRDS("saved.rds")$arm, generate(3)$arm)')).toBe(1);
  });

  test("keeps a Categorical's levels in a pickle file", () => {
    const project = createColumnProject(PYTHON, PANDAS_GENERATOR, [TYPESCRIPT]);
    project.run();
    expectSuccess(saveData(project, "saved.pkl"));
    const isEqual = 'pandas.read_pickle("saved.pkl")["arm"].equals(generator.generate(3)["arm"])';
    expect(project.evaluateInPython("import pandas, generator", isEqual)).toBe(1);
  });
});
