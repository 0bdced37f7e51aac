import { pickBy } from "es-toolkit";
import type { Settings } from "../../model/settings.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import type { FormulaScope } from "../../spec/number-formula.js";
import { acceptsArgument } from "../../user-code/roles.js";
import type { StageCall, StageSettings } from "../../user-code/stages/stage-call.js";
import type { UserCode, UserFunction } from "../../user-code/user-code.js";
import { getScenarioArguments } from "../conditions/scenario-arguments.js";
import { findInheritedStage, findReferencedFunction, GENERATED, namesStage } from "./references.js";
import { validateAbsentInputs, validateStageCall } from "./validation.js";

// The stages that belong to a data setting: its `setup`, and where its truth comes from.

export interface LocatedFunction {
  /** Undefined for `truth: generated`, and after an error. */
  function?: UserFunction;
  path: Path;
}

export interface DataStages {
  setup?: LocatedFunction;
  truth?: LocatedFunction & { isGenerated: boolean };
}

/** What a stage's arguments are taken from. */
export interface StageScope {
  document: SpecDocument;
  scope: FormulaScope;
}

/** `raw` is an entry under `data`. Only a generator's has stages of its own. */
export function findDataStages(code: UserCode, spec: Settings, raw: Settings, path: Path): DataStages {
  const own = "generate" in raw ? raw : {};
  const truth = findInheritedStage("truth", own, path, spec);
  return {
    setup: namesStage("setup", own.setup)
      ? { function: findReferencedFunction(code, "setup", own.setup), path: [...path, "setup"] }
      : undefined,
    truth: truth && {
      function: findReferencedFunction(code, "truth", truth.value),
      path: truth.path,
      isGenerated: truth.value === GENERATED,
    },
  };
}

/** The call of a function with those of `settings` that it accepts, and the scenario's columns that it names. */
export function createStageCall(
  stageScope: StageScope,
  callee: UserFunction,
  settings: Settings,
  path: Path,
): StageCall {
  const accepted = pickBy(settings, (_, name) => acceptsArgument(callee.signature, name));
  return { stage: callee.name, settings: { ...getScenarioArguments(stageScope, callee, accepted, path), ...accepted } };
}

/**
 * The settings that identify a generator's data. They omit those that only a truth function, `score` or a formula reads,
 * so that changing one of them generates nothing again.
 */
export function createGeneratorSettings(
  stageScope: StageScope,
  generator: Required<LocatedFunction>,
  { setup, truth }: DataStages,
  settings: Settings,
): StageSettings {
  const { document, scope } = stageScope;
  const call = createStageCall(stageScope, generator.function, settings, generator.path);
  if (truth?.isGenerated) call.settings.$generatesTruth = true;
  if (setup?.function) {
    call.settings.$setup = createStageCall(stageScope, setup.function, settings, setup.path);
    validateStageCall(document, setup.function, call.settings.$setup.settings, { path: setup.path, n: scope.n });
  }
  const absentInputs = setup ? [] : ["setup"];
  validateAbsentInputs(document, generator.function, call.settings, { path: generator.path, absentInputs });
  return call.settings;
}
