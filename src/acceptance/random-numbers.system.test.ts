import { describe, expect, test } from "vitest";
import { createGeneratorProject, type GeneratorSource, REPLICATION_COUNT } from "../testing/user-studies/generators.js";
import { defineUniformGenerator, formatScript, PYTHON, R } from "../testing/user-studies/languages.js";
import { createProject, expectDistinct, expectError, runOnce, selectValues } from "../testing/user-studies/project.js";
import { testGenerators } from "../testing/user-studies/suites.js";

describe.for([R, PYTHON])("$name", (language) => testGenerators(language));

const R_GENERATORS: Record<string, GeneratorSource> = {
  // Equal streams in two calls, or in two children, make the difference 0 in every replication.
  two_mclapply_calls: {
    topLevel: "draw_in_forks <- function() unlist(parallel::mclapply(1:2, function(i) runif(1), mc.cores = 2))",
    draw: "draw_in_forks()[1] - draw_in_forks()[1]",
  },
  two_mclapply_children: { draw: "diff(draw_in_forks())" },
  two_mcparallel_jobs: {
    topLevel: "draw_in_job <- function() parallel::mccollect(parallel::mcparallel(runif(1)))[[1]]",
    draw: "draw_in_job() - draw_in_job()",
  },
  dqrng_loaded_by_the_call: { draw: "dqrng::dqrunif(1)" },
};

const PYTHON_GENERATORS: Record<string, GeneratorSource> = {
  numba: {
    topLevel: "import numba\n\n@numba.njit\ndef draw_compiled():\n    return np.random.random()",
    draw: "draw_compiled()",
  },
  polars: { topLevel: "import polars as pl", draw: "pl.Series(np.sqrt(np.arange(1e4))).sample(5).sum()" },
};

describe.for([
  { language: R, generators: R_GENERATORS },
  { language: PYTHON, generators: PYTHON_GENERATORS },
])("draws outside the main stream of $language.name", ({ language, generators }) => {
  const replications = 8;
  const getReplications = runOnce(() => {
    const project = createGeneratorProject(language, generators, { replications });
    project.run();
    project.run({ out: "parallel", workers: 2 });
    return { serial: project.readReplications(), parallel: project.readReplications("parallel") };
  });

  test.for(Object.keys(generators))("%s gives distinct replications", (model) => {
    expectDistinct(selectValues(getReplications().parallel, { model }), replications);
  });

  test.for(Object.keys(generators))("%s gives the same values on one worker as on two", (model) => {
    const { serial, parallel } = getReplications();
    expect(selectValues(parallel, { model })).toEqual(selectValues(serial, { model }));
  });
});

test("random.Random() inside a generator is seeded, or is an error that names reproducible: false", () => {
  const project = createGeneratorProject(PYTHON, { fresh_instance: { draw: "random.Random().random()" } });
  const result = project.tryRun();
  if (result.status !== 0) return expectError(result, "fresh_instance", "reproducible: false");
  project.run({ out: "again" });
  expectDistinct(project.readValues(), REPLICATION_COUNT);
  expect(project.readValues({}, "again")).toEqual(project.readValues());
});

test.for([
  { language: R, reseeding: "set.seed(1)", draw: "runif(1)" },
  { language: PYTHON, reseeding: "np.random.seed(1)", draw: "np.random.rand()" },
])("a $language.name method that reseeds leaves the next method's draws distinct", ({ language, reseeding, draw }) => {
  const file = `study.${language.extension}`;
  const signature = { parameters: ["data"], fields: { estimate: draw } };
  const script = formatScript(
    language,
    defineUniformGenerator(language),
    language.defineFunction({ name: "reseed", statements: [reseeding], ...signature }),
    language.defineFunction({ name: "draw", ...signature }),
  );
  const methods = [{ estimate: `${file}#reseed` }, { estimate: `${file}#draw` }];
  const project = createProject({ [file]: script }, { data: { generate: `${file}#generate` }, methods });
  project.run();
  expectDistinct(project.readValues({ method: "reseed" }), 1);
  expectDistinct(project.readValues({ method: "draw" }), 6);
});
