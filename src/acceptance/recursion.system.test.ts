import { expect, test } from "vitest";
import * as languages from "../testing/user-studies/languages.js";
import { createProject, expectError, RUN_COMMAND_LITERALS } from "../testing/user-studies/project.js";

const [PROGRAM, ...ARGUMENTS] = RUN_COMMAND_LITERALS;
const WORDS = RUN_COMMAND_LITERALS.join(", ");
/** Each script appends a byte to loads.log as it loads, and stops at this size, so that a regression cannot recurse without end. */
const MAX_LOAD_COUNT = 4;

test.for([
  {
    label: "an R script that runs the command",
    language: languages.R,
    topLevel: `cat("x", file = "loads.log", append = TRUE)
if (file.size("loads.log") < ${MAX_LOAD_COUNT}) system2(${PROGRAM}, c(${ARGUMENTS.join(", ")}))`,
  },
  {
    label: "a Python script that runs the command",
    language: languages.PYTHON,
    topLevel: `import subprocess
with open("loads.log", "a") as log:
    log.write("x")
if os.path.getsize("loads.log") < ${MAX_LOAD_COUNT}:
    subprocess.run([${WORDS}], check=True)`,
  },
  {
    label: "a TypeScript module that calls runStudy",
    language: languages.TYPESCRIPT,
    topLevel: `import { runStudy } from "plim";
fs.appendFileSync("loads.log", "x");
if (fs.statSync("loads.log").size < ${MAX_LOAD_COUNT}) await runStudy("study.yaml");`,
  },
])("a spec is rejected if it names $label at its top level", ({ language, topLevel }) => {
  const file = `study.${language.extension}`;
  const definitions = [languages.defineUniformGenerator(language), languages.defineFirstObservationMethod(language)];
  const project = createProject(
    { [file]: languages.formatScript(language, ...definitions, topLevel) },
    { data: { generate: `${file}#generate` }, methods: [{ estimate: `${file}#get_first` }] },
  );
  expectError(project.tryRun(), file, /top level/);
  expect(project.read("loads.log").length).toBeLessThan(MAX_LOAD_COUNT);
});
