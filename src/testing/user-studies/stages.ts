import { countBy } from "es-toolkit";
import { type FunctionSource, formatScript, type Language } from "./languages.js";
import { type CsvRow, createProject, type Files, type Project, type Spec, selectValues } from "./project.js";

// A study with every stage. Each appends a digit to the number that it receives, and adds a uniform draw to the noise.

export const STAGES = ["setup", "generate", "truth", "preprocess", "plain", "oracle", "score"] as const;
export type Stage = (typeof STAGES)[number];

/** The script of each stage. Stages with the same language and number share one. */
export type Layout = Record<Stage, { language: Language; scriptNumber: number }>;
export type Digits = Record<Stage, number>;

export const DIGITS: Digits = { setup: 1, generate: 2, truth: 3, preprocess: 4, plain: 5, oracle: 6, score: 7 };
export const REPLICATION_COUNT = 24;
export const SCALES = [1, 2];

export function createLayout(language: Language): Layout {
  return Object.fromEntries(STAGES.map((stage) => [stage, { language, scriptNumber: 1 }])) as Layout;
}

export function getScriptName(layout: Layout, stage: Stage): string {
  const { language, scriptNumber } = layout[stage];
  return `script${scriptNumber}.${language.extension}`;
}

/** Every stage changes its arguments in place after it has read them. */
function describeStage(stage: Stage, language: Language): Omit<FunctionSource, "name"> {
  const { formatField, uniform, formatVector } = language;
  const createSource = (input: string, parameters: string[], addend = "0"): Omit<FunctionSource, "name"> => {
    const [value, noise] = [formatField(input, "value"), formatField(input, "noise")];
    return {
      parameters: [input, ...parameters],
      statements: [`${value} = ${value} * 10 + get_${stage}_digit() + ${addend}`, `${noise} = ${noise} + ${uniform}`],
      fields: { value, noise },
    };
  };
  // With a vector beside its numbers, a data set is not a table of one row.
  const addVector = (source: Omit<FunctionSource, "name">): Omit<FunctionSource, "name"> => ({
    ...source,
    fields: { ...source.fields, padding: formatVector(["1", "2"]) },
  });
  const sources: Record<Stage, Omit<FunctionSource, "name">> = {
    setup: { parameters: ["scale"], fields: { value: "scale * get_setup_digit()", noise: uniform } },
    generate: addVector(createSource("setup", [])),
    truth: {
      parameters: ["setup"],
      fields: { truth: `${formatField("setup", "value")} * get_truth_digit()`, se: "0" },
    },
    preprocess: addVector(createSource("data", [])),
    plain: createSource("data", []),
    oracle: createSource("data", ["truth"], "truth / 1024"),
    score: {
      parameters: ["fit", "setup"],
      fields: {
        estimate: `${formatField("fit", "value")} * 10 + get_score_digit()`,
        noise: `${formatField("fit", "noise")} + ${uniform}`,
        setup_noise: formatField("setup", "noise"),
      },
    },
  };
  return sources[stage];
}

/** `statements` run first in the functions of their stages. */
export function createStageFiles(
  layout: Layout,
  digits: Digits,
  statements: Partial<Record<Stage, string>> = {},
): Files {
  const stagesByScript = Map.groupBy(STAGES, (stage) => getScriptName(layout, stage));
  const scripts = Array.from(stagesByScript, ([file, stages]) => {
    const { language } = layout[stages[0]];
    const definitions = stages.flatMap((stage) => {
      const source = describeStage(stage, language);
      return [
        language.defineHelper(`get_${stage}_digit`, digits[stage]),
        language.defineFunction({
          ...source,
          name: `run_${stage}`,
          parameters: [
            ...source.parameters,
            ...(stage === "setup" || stage === "truth" ? [] : ["replication"]),
            ...language.randomParameters,
          ],
          statements: [language.formatLogStatement(stage), statements[stage] ?? "", ...(source.statements ?? [])],
        }),
      ];
    });
    return [file, formatScript(language, ...definitions)];
  });
  return Object.fromEntries(scripts);
}

export function createStageSpec(layout: Layout, methods: Stage[] = ["plain", "oracle"]): Spec {
  const refer = (stage: Stage): string => `${getScriptName(layout, stage)}#run_${stage}`;
  return {
    replications: REPLICATION_COUNT,
    n: undefined,
    data: { setup: refer("setup"), generate: refer("generate"), scale: SCALES },
    truth: refer("truth"),
    score: refer("score"),
    methods: methods.map((name) => ({ name, preprocess: refer("preprocess"), estimate: refer(name) })),
    measures: ["bias", "noise", "setup_noise"],
  };
}

export function createStageProject(layout: Layout, statements?: Partial<Record<Stage, string>>): Project {
  return createProject(createStageFiles(layout, DIGITS, statements), createStageSpec(layout));
}

/** The same arithmetic as the scripts', without plim. */
export function computeExpectedBias(digits: Digits, method: "plain" | "oracle", scale: number): number {
  const setup = scale * digits.setup;
  const truth = setup * digits.truth;
  const data = (setup * 10 + digits.generate) * 10 + digits.preprocess;
  const fit = data * 10 + digits[method] + (method === "oracle" ? truth / 1024 : 0);
  return fit * 10 + digits.score - truth;
}

export function countCalls(project: Project, stage: string): number {
  return project
    .read("calls.log")
    .split("\n")
    .filter((line: string) => line === stage).length;
}

export interface RunRecord {
  readValues(where: CsvRow): number[];
  callCounts: Record<string, number>;
}

/** What several tests need of a finished run, whose directory is removed when the first of them ends. */
export function recordRun(project: Project): RunRecord {
  const rows = project.readReplications();
  const calls: string[] = project.has("calls.log") ? project.read("calls.log").split("\n") : [];
  return { readValues: (where) => selectValues(rows, where), callCounts: countBy(calls, (stage) => stage) };
}
