import { formatScript, type Language } from "./languages.js";
import { createProject, type Files, type Project, type Spec } from "./project.js";

// Methods that observe the state of their interpreter, and then change it.

export interface SideEffectSyntax {
  /** Statements for a method's body, by kind. `scriptName` is that of the method's own script. */
  effects: Record<string, (scriptName: string) => string>;
  /** Changes an option while the script loads. */
  topLevelOption: string;
  /** Evaluates to 1 under `topLevelOption`, to 0 by default, and to 2 after the effect `options`. */
  readOption: string;
  /** Evaluates to the number in the file constant.txt of the working directory. */
  readFile: string;
  /** Evaluates to 1 if the global variable or the environment variable of `scriptName` is set, and otherwise to 0. */
  readLeak(scriptName: string): string;
  draw: string;
}

export const SIDE_EFFECTS: Record<Language["name"], SideEffectSyntax> = {
  R: {
    effects: {
      mutation: () => 'data.table::set(data.table::setDT(data), 1L, "y", -1)',
      options: () => "options(digits = 9)",
      directory: () => "setwd(tempdir())",
      reseeding: () => 'set.seed(1, kind = "Mersenne-Twister", normal.kind = "Box-Muller"); rnorm(1)',
      global: (scriptName) => `leak_${scriptName} <<- TRUE`,
      environment: (scriptName) => `Sys.setenv(LEAK_${scriptName} = "1")`,
    },
    topLevelOption: "options(digits = 8)",
    readOption: 'getOption("digits") - 7',
    readFile: 'scan("constant.txt", quiet = TRUE)',
    readLeak: (scriptName) => `(exists("leak_${scriptName}") || nzchar(Sys.getenv("LEAK_${scriptName}")))`,
    draw: "rnorm(1)",
  },
  Python: {
    effects: {
      mutation: () => 'data["y"][:] = -1',
      options: () => 'np.seterr(divide="raise")',
      directory: () => "os.chdir(os.pardir)",
      reseeding: () => "np.random.seed(1); random.seed(1); np.random.normal()",
      global: (scriptName) => `np.leak_${scriptName} = True`,
      environment: (scriptName) => `os.environ["LEAK_${scriptName}"] = "1"`,
    },
    topLevelOption: 'np.seterr(divide="ignore")',
    readOption: '["warn", "ignore", "raise"].index(np.geterr()["divide"])',
    readFile: 'float(np.loadtxt("constant.txt"))',
    readLeak: (scriptName) => `int(hasattr(np, "leak_${scriptName}") or "LEAK_${scriptName}" in os.environ)`,
    draw: "np.random.normal() + random.random()",
  },
  // A worker thread has no options and no working directory of its own.
  TypeScript: {
    effects: {
      mutation: () => "data.y.fill(-1);",
      reseeding: () => 'Math.random = stream("fixed");',
      global: (scriptName) => `globalThis.leak_${scriptName} = true;`,
      environment: (scriptName) => `process.env.LEAK_${scriptName} = "1";`,
    },
    topLevelOption: "const option = 1;",
    readOption: '(typeof option === "number" ? option : 0)',
    readFile: 'Number(fs.readFileSync("constant.txt", "utf8"))',
    readLeak: (scriptName) => `Number("leak_${scriptName}" in globalThis || !!process.env.LEAK_${scriptName})`,
    draw: "Math.random()",
  },
};

export interface SideEffectScript {
  setsOption: boolean;
  /** The keys of `effects` for each of its methods. */
  methods: string[][];
}

export interface SideEffectMethod {
  name: string;
  entry: Spec;
  /** The outputs that are constant when the method runs alone. */
  expectedOutputs: Record<string, number>;
}

const FILE_CONSTANT = 17;
const OBSERVED_OUTPUTS = ["estimate", "draw", "mutation", "option", "file", "helper", "leaks"];

/** Every script defines its own `get_script_index`. */
export function createSideEffectProject(
  language: Language,
  scripts: SideEffectScript[],
): { project: Project; methods: SideEffectMethod[] } {
  const syntax = SIDE_EFFECTS[language.name];
  const { firstObservation, extension } = language;
  const scriptNames = scripts.map((_, index) => `script${index}`);
  const files: Files = { "constant.txt": `${FILE_CONSTANT}\n` };
  const methods: SideEffectMethod[] = [];

  for (const [scriptIndex, { setsOption, methods: effectLists }] of scripts.entries()) {
    const scriptName = scriptNames[scriptIndex];
    const observations = {
      estimate: firstObservation,
      draw: syntax.draw,
      mutation: `${firstObservation} - ${firstObservation.replace("y", "backup")}`,
      option: syntax.readOption,
      file: syntax.readFile,
      helper: "get_script_index()",
      leaks: ["0", ...scriptNames.filter((other) => other !== scriptName).map(syntax.readLeak)].join(" + "),
    };
    const observing = Object.entries(observations).map(([name, value]) =>
      language.defineConstant(`seen_${name}`, value),
    );
    const fields = Object.fromEntries(OBSERVED_OUTPUTS.map((name) => [name, `seen_${name}`]));
    const definitions = effectLists.map((effects, methodIndex) => {
      const name = `fit_${scriptIndex}_${methodIndex}`;
      const expectedOutputs = { mutation: 0, option: +setsOption, file: FILE_CONSTANT, helper: scriptIndex, leaks: 0 };
      methods.push({ name, entry: { estimate: `${scriptName}.${extension}#${name}` }, expectedOutputs });
      const statements = [...observing, ...effects.map((effect) => syntax.effects[effect](scriptName))];
      return language.defineFunction({ name, parameters: ["data"], statements, fields });
    });
    const option = setsOption ? syntax.topLevelOption : undefined;
    const helper = language.defineHelper("get_script_index", scriptIndex);
    files[`${scriptName}.${extension}`] = formatScript(language, option, helper, ...definitions);
  }

  const generator = language.defineFunction({
    name: "generate",
    parameters: ["n", ...language.randomParameters],
    statements: [language.defineConstant("observation", language.uniform)],
    fields: { y: language.formatVector(["observation"]), backup: language.formatVector(["observation"]) },
  });
  files[`generator.${extension}`] = formatScript(language, generator);
  const spec = {
    data: { generate: `generator.${extension}#generate` },
    methods: methods.map(({ entry }) => entry),
    measures: OBSERVED_OUTPUTS,
  };
  return { project: createProject(files, spec), methods };
}
