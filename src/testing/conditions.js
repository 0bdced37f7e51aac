// A study of plain functions whose estimates reveal the arguments that they received.
import { loadStudy } from "../plan/load.js";
import { createSandbox } from "./sandbox.js";

const SCRIPT = `export const generate = ({ mu, sd = 1, random }) => ({ y: [mu + sd * (random() - 0.5)] });
export const generateDesign = ({ design, adjust, df }) => ({ y: [1] });
export const generateSized = ({ n, p }) => ({ y: [n] });
export const generateOpen = (options) => ({ y: [Number("n" in options)] });
export const generateWithDefault = ({ n = 7 }) => ({ y: [n] });
export const prepare = ({ a }) => a;
export const generateFromSetup = ({ setup }) => ({ y: [setup] });
export const transform = ({ data, b }) => ({ y: [data.y[0] + b] });
export const computeTruth = ({ c }) => c;
export const scoreFit = ({ fit, truth, d }) => ({ total: fit.estimate + truth + d });
export const fit = ({ data, shift = 0 }) => ({ estimate: data.y[0] + shift });
export const fitOther = ({ data, shift = 0 }) => ({ estimate: data.y[0] + shift });
export const fitOrFail = ({ data, limit }) => ({ estimate: data.y[0] > limit ? NaN : data.y[0] });
`;

const BASE_SPEC = {
  replications: "4",
  data: "{ generate: study.ts#generate }",
  methods: "[{ estimate: study.ts#fit }]",
};

/** The values of `overrides` are YAML text, with one key on each line. A key that BASE_SPEC lacks starts on line 4. */
export function formatConditionSpec(overrides) {
  return Object.entries({ ...BASE_SPEC, ...overrides })
    .map(([key, value]) => `${key}: ${value}\n`)
    .join("");
}

export function createConditionSandbox(overrides, files = {}) {
  return createSandbox({ "study.ts": SCRIPT, "study.yaml": formatConditionSpec(overrides), ...files });
}

export function planConditions(overrides, files = {}) {
  const sandbox = createConditionSandbox(overrides, files);
  return loadStudy({ file: sandbox.getPath("study.yaml"), text: sandbox.read("study.yaml") });
}

/** The values of `names` in each row of the study, joined by spaces. An absent value is a dash. */
export function listRowValues({ metrics }, ...names) {
  return metrics.map(({ columns }) => names.map((name) => columns[name] ?? "-").join(" "));
}
