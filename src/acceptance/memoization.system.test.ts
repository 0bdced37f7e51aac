import { describe, expect, test } from "vitest";
import * as languages from "../testing/user-studies/languages.js";
import { createProject, expectAllCloseTo, runOnce, selectValues } from "../testing/user-studies/project.js";

// Only the first call in a process reads the file or runs the helper, but every later call depends on them.

describe.for([
  {
    language: languages.R,
    definitions: `memo <- new.env()
compute_offset <- function() 200
get_from_helper <- function() {
  if (is.null(memo$helper)) memo$helper <- compute_offset()
  memo$helper
}
file_offset <- NULL
get_from_file <- function() {
  if (is.null(file_offset)) file_offset <<- scan(paste0("offset", ".txt"), quiet = TRUE)
  file_offset
}`,
  },
  {
    language: languages.PYTHON,
    definitions: `from functools import cache

def compute_offset():
    return 200

@cache
def get_from_helper():
    return compute_offset()

@cache
def get_from_file():
    return float(np.loadtxt(".".join(["offset", "txt"])))`,
  },
  {
    language: languages.TYPESCRIPT,
    definitions: `const memo = {};
const computeOffset = () => 200;
const get_from_helper = () => (memo.helper ??= computeOffset());
let fileOffset;
const get_from_file = () => (fileOffset ??= Number(fs.readFileSync(["offset", "txt"].join("."), "utf8")));`,
  },
])("a memoized value in $language.name", ({ language, definitions }) => {
  const script = `study.${language.extension}`;
  const NAMES = ["first_from_file", "second_from_file", "first_from_helper", "second_from_helper"];
  const getRuns = runOnce(() => {
    const methods = NAMES.map((name) => {
      const estimate = name.endsWith("file") ? "get_from_file()" : "get_from_helper()";
      return language.defineFunction({ name, parameters: ["data"], fields: { estimate } });
    });
    const generator = languages.defineUniformGenerator(language);
    const project = createProject(
      { [script]: languages.formatScript(language, definitions, generator, ...methods), "offset.txt": "200\n" },
      {
        n: [4, 8],
        data: { generate: `${script}#generate` },
        methods: NAMES.map((name) => ({ estimate: `${script}#${name}` })),
      },
    );
    project.run();
    project.write("offset.txt", "500\n");
    const afterFile = { ...project.run(), rows: project.readReplications() };
    project.replaceText(script, "200", "500");
    const afterHelper = { ...project.run(), rows: project.readReplications() };
    return { afterFile, afterHelper };
  });

  test.for(NAMES)("is recomputed in every cell of %s", (method) => {
    const { rows } = method.endsWith("file") ? getRuns().afterFile : getRuns().afterHelper;
    expectAllCloseTo(selectValues(rows, { method }), 500);
  });

  // The spot check finds a change that was not recorded only within its time budget.
  test("has its file recorded as a dependency of every method that used it", () => {
    expect(getRuns().afterFile.stderr).not.toContain("value-differs");
  });
});
