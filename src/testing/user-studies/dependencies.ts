import { expect } from "vitest";
import { defineUniformGenerator, formatScript, type Language } from "./languages.js";
import { type CsvRow, createProject, type Environment, type Files, type Project, selectValues } from "./project.js";

// Studies whose methods each return a number, the offset, that they obtain through one kind of dependency.

export interface Dependency {
  /** Evaluates to the offset. */
  expression: string;
  imports?: string;
  definitions?: string;
  files?: Files;
  env?: Environment;
}

/** `id` makes the dependency's names unique within a script. */
export type DependencyFactory = (id: string, offset: number) => Dependency;

export const DEPENDENCIES: Record<Language["name"], Record<string, DependencyFactory>> = {
  R: {
    direct_call: (id, offset) => ({ definitions: `get_${id} <- function() ${offset}`, expression: `get_${id}()` }),
    built_name: (id, offset) => ({
      definitions: `get_${id} <- function() ${offset}`,
      expression: `do.call(paste0("get_", "${id}"), list())`,
    }),
    dispatch: (id, offset) => ({
      definitions: `predict.${id} <- function(object, ...) ${offset}`,
      expression: `predict(structure(list(), class = "${id}"))`,
    }),
    package_generic: (id, offset) => ({
      definitions: `tidy.${id} <- function(x, ...) ${offset}`,
      expression: `generics::tidy(structure(list(), class = "${id}"))`,
    }),
    constant: (id, offset) => ({ definitions: `offset_${id} <- ${offset}`, expression: `offset_${id}` }),
    derived_constant: (id, offset) => ({
      definitions: `double_${id} <- function() ${2 * offset}\noffset_${id} <- double_${id}() / 2`,
      expression: `offset_${id}`,
    }),
    imported_helper: (id, offset) => ({
      imports: `source("${id}.R")`,
      files: { [`${id}.R`]: `get_${id} <- function() ${offset}\n` },
      expression: `get_${id}()`,
    }),
    data_file: (id, offset) => ({
      files: { [`${id}.csv`]: `offset\n${offset}\n` },
      expression: `read.csv(paste0("${id}", ".csv"))$offset`,
    }),
    environment_variable: (id, offset) => ({
      env: { [`OFFSET_${id}`]: String(offset) },
      expression: `as.numeric(Sys.getenv("OFFSET_${id}"))`,
    }),
  },
  Python: {
    direct_call: (id, offset) => ({ definitions: `def get_${id}():\n    return ${offset}`, expression: `get_${id}()` }),
    built_name: (id, offset) => ({
      definitions: `def get_${id}():\n    return ${offset}`,
      expression: `globals()["_".join(["get", "${id}"])]()`,
    }),
    dispatch: (id, offset) => ({
      definitions: `class Fit_${id}:\n    def __float__(self):\n        return ${offset}.0`,
      expression: `float(Fit_${id}())`,
    }),
    default_argument: (id, offset) => ({
      definitions: `def get_${id}(offset=${offset}):\n    return offset`,
      expression: `get_${id}()`,
    }),
    constant: (id, offset) => ({ definitions: `offset_${id} = ${offset}`, expression: `offset_${id}` }),
    derived_constant: (id, offset) => ({
      definitions: `def double_${id}():\n    return ${2 * offset}\n\noffset_${id} = double_${id}() / 2`,
      expression: `offset_${id}`,
    }),
    imported_helper: (id, offset) => ({
      imports: `import module_${id}`,
      files: { [`module_${id}.py`]: `def get_offset():\n    return ${offset}\n` },
      expression: `module_${id}.get_offset()`,
    }),
    data_file: (id, offset) => ({
      files: { [`${id}.csv`]: `offset\n${offset}\n` },
      expression: `float(np.loadtxt(".".join(["${id}", "csv"]), skiprows=1))`,
    }),
    environment_variable: (id, offset) => ({
      env: { [`OFFSET_${id}`]: String(offset) },
      expression: `float(os.environ["OFFSET_${id}"])`,
    }),
  },
  TypeScript: {
    direct_call: (id, offset) => ({
      definitions: `function get_${id}() {\n  return ${offset};\n}`,
      expression: `get_${id}()`,
    }),
    built_name: (id, offset) => ({
      definitions: `const helpers_${id} = { get_${id}: () => ${offset} };`,
      expression: `helpers_${id}[["get", "${id}"].join("_")]()`,
    }),
    dispatch: (id, offset) => ({
      definitions: `class Fit_${id} {\n  valueOf() {\n    return ${offset};\n  }\n}`,
      expression: `Number(new Fit_${id}())`,
    }),
    constant: (id, offset) => ({ definitions: `const offset_${id} = ${offset};`, expression: `offset_${id}` }),
    derived_constant: (id, offset) => ({
      definitions: `const double_${id} = () => ${2 * offset};\nconst offset_${id} = double_${id}() / 2;`,
      expression: `offset_${id}`,
    }),
    imported_helper: (id, offset) => ({
      imports: `import { get_${id} } from "./${id}.ts";`,
      files: { [`${id}.ts`]: `export const get_${id} = () => ${offset};\n` },
      expression: `get_${id}()`,
    }),
    data_file: (id, offset) => ({
      files: { [`${id}.txt`]: `${offset}\n` },
      expression: `Number(fs.readFileSync(["${id}", "txt"].join("."), "utf8"))`,
    }),
    environment_variable: (id, offset) => ({
      env: { [`OFFSET_${id}`]: String(offset) },
      expression: `Number(process.env.OFFSET_${id})`,
    }),
  },
};

export const REPLICATION_COUNT = 40;
export const SAMPLE_SIZES = [4, 8];
/** A method evaluates its dependency only at the larger n and below this quantile, so a spot check seldom does. */
const RARE_QUANTILE = 0.1;

/** `dependencies` is keyed by the name of the method that uses each. `extraSource` is appended to the script. */
export function writeDependencies(
  project: Project,
  language: Language,
  dependencies: Record<string, Dependency>,
  extraSource?: string,
): void {
  const { firstObservation, formatConditional } = language;
  const methods = Object.entries(dependencies).map(([name, { expression }]) => {
    const whenLarge = formatConditional(`${firstObservation} < ${RARE_QUANTILE}`, expression, "0");
    const offset = formatConditional(`n > ${SAMPLE_SIZES[0]}`, whenLarge, "0");
    const fields = { estimate: `${firstObservation} + ${offset}`, first: firstObservation };
    return language.defineFunction({ name, parameters: ["data", "n"], fields });
  });
  const all = Object.values(dependencies);
  const imports = all.map((dependency) => dependency.imports);
  const definitions = all.map((dependency) => dependency.definitions);
  const parts = [...imports, ...definitions, defineUniformGenerator(language), ...methods, extraSource];
  project.write(`study.${language.extension}`, formatScript(language, ...parts));
  for (const { files = {}, env } of all) {
    project.writeFiles(files);
    Object.assign(project.environment, env);
  }
}

export function createDependencyProject(language: Language, dependencies: Record<string, Dependency>): Project {
  const script = `study.${language.extension}`;
  const spec = {
    replications: REPLICATION_COUNT,
    n: SAMPLE_SIZES,
    data: { generate: `${script}#generate` },
    methods: Object.keys(dependencies).map((name) => ({ estimate: `${script}#${name}` })),
    measures: ["estimate", "first"],
  };
  const project = createProject({}, spec);
  writeDependencies(project, language, dependencies);
  return project;
}

/** Compares every estimate of `method` at the larger n with its closed form under `offset`. */
export function expectOffset(rows: CsvRow[], method: string, offset: number): void {
  const where = { method, n: SAMPLE_SIZES[1] };
  const observations = selectValues(rows, { ...where, measure: "first" });
  expect(Math.min(...observations)).toBeLessThan(RARE_QUANTILE);
  const expected = observations.map((observation) => observation + (observation < RARE_QUANTILE ? offset : 0));
  expect(selectValues(rows, where), method).toEqual(expected);
}
