import type { Callee } from "../call-batch.js";
import type { UserCode, UserFunction } from "../user-code.js";
import { getStageFunction, listStageFunctions, type StageCall, type StageSettings } from "./stage-call.js";

/** Only numbers pass from a `response` function to the methods, so it shares no script with them. */
export function createResponseCallee(code: UserCode, call: StageCall): Callee {
  return { function: getStageFunction(code, call), related: [] };
}

/** The plain functions that a cell runs. Built-in models and methods have none. */
export class Pipeline {
  /** `setup` and the generator. */
  private readonly dataFunctions: UserFunction[];

  constructor(
    private readonly code: UserCode,
    private readonly data: { generator?: UserFunction; settings: StageSettings },
  ) {
    const { $setup } = data.settings;
    this.dataFunctions = [...listStageFunctions(code, [{ $setup }]), ...(data.generator ? [data.generator] : [])];
  }

  getPreprocessCallee(call: StageCall): Callee {
    return this.createCallee(getStageFunction(this.code, call), call.settings);
  }

  /** For a method with these settings, or for its `score`. */
  createCallee(callee: UserFunction, settings: StageSettings): Callee {
    return { function: callee, related: [...this.dataFunctions, ...listStageFunctions(this.code, [settings])] };
  }

  /** The functions that run for every replication, but for a `score` that runs in its method's interpreter. */
  listCallees(method: UserFunction | undefined, settings: StageSettings): Callee[] {
    const { generator } = this.data;
    const callees: Callee[] = generator ? [{ function: generator, related: this.dataFunctions }] : [];
    const { $response } = this.data.settings;
    if ($response) callees.push(createResponseCallee(this.code, $response));
    for (let call = settings.$preprocess; call; call = call.settings.$preprocess)
      callees.push(this.getPreprocessCallee(call));
    if (!method) return callees;
    const score = settings.$score && getStageFunction(this.code, settings.$score);
    const hasOwnRunner = score && (score.language !== method.language || score.language === "JavaScript");
    return [...callees, ...(hasOwnRunner ? [method, score] : [method]).map((one) => this.createCallee(one, settings))];
  }
}
