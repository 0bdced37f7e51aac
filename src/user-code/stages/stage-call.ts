import { isRecord } from "../../util/is-record.js";
import type { IndexDefinition } from "../output-index.js";
import { ROLES, type Signature } from "../roles.js";
import { encodeIndexValues } from "../settings.js";
import type { UserCode, UserFunction } from "../user-code.js";

// How a plan's settings refer to the stages around a generator or a method. Keys that start with $ are never passed on.

/** A function of a stage, with its arguments. */
export interface StageCall {
  /** The function's `name`. */
  stage: string;
  settings: StageSettings;
}

/** The generator's truth, a truth function, or the value of the spec's formulas. */
export type TruthReference = "generated" | StageCall | { value: number | Record<string, number> };

export interface StageSettings extends Record<string, unknown> {
  /** In the settings of data, and of a truth function that names it. */
  $setup?: StageCall;
  /** In the settings of data whose generator returns `{ data, truth }`. */
  $generatesTruth?: true;
  /** In the settings of a model whose y a user's function draws. */
  $response?: StageCall;
  /** In the settings of a method, or of a `preprocess` function that follows another. */
  $preprocess?: StageCall;
  $score?: StageCall;
  /** In the settings of a truth's series, and of a method if it or its `score` names the truth. */
  $truth?: TruthReference;
  $index?: IndexDefinition;
}

export function isStageCall(value: unknown): value is StageCall {
  return isRecord(value) && "stage" in value;
}

/** The calls that some settings refer to, each after those that it needs. */
export function listStageCalls({ $setup, $response, $truth, $preprocess, $score }: StageSettings): StageCall[] {
  return [$setup, $response, $truth, $preprocess, $score]
    .filter(isStageCall)
    .flatMap((call) => [...listStageCalls(call.settings), call]);
}

export function findStageFunction({ functions }: UserCode, stage?: string): UserFunction | undefined {
  return functions.find(({ name, role }) => name === stage && ROLES[role].provides === "stage");
}

/** `call` must come from a plan, so that its function is defined. */
export function getStageFunction(code: UserCode, { stage }: StageCall): UserFunction {
  return findStageFunction(code, stage) as UserFunction;
}

export function listStageFunctions(code: UserCode, settings: readonly StageSettings[]): UserFunction[] {
  return [...new Set(settings.flatMap(listStageCalls).map((call) => getStageFunction(code, call)))];
}

/** The values of the indices that a function names. Python names the index `lambda`, which is a keyword, as `lambda_`. */
export function selectIndexArguments(index: IndexDefinition, { parameters }: Signature): Record<string, unknown> {
  const named = index.flatMap(([name, values]) => {
    const parameter = findIndexParameter(name, parameters);
    return parameter ? [[parameter, encodeIndexValues(values)]] : [];
  });
  return Object.fromEntries(named);
}

export function findIndexParameter(name: string, parameters: readonly string[]): string | undefined {
  return [name, ...(name === "lambda" ? ["lambda_"] : [])].find((candidate) => parameters.includes(candidate));
}
