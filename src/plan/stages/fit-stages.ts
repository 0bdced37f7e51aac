import { mapValues, pickBy } from "es-toolkit";
import { listWords } from "../../formula/words.js";
import { isPerformanceName, isRate } from "../../metrics/estimators/performance-measures.js";
import { catchInputError } from "../../metrics/references.js";
import { evaluateInSettings, getNumericColumns } from "../../metrics/settings.js";
import type { Settings } from "../../model/settings.js";
import type { SpecDocument } from "../../spec/document.js";
import type { FormulaScope } from "../../spec/number-formula.js";
import { getIndex } from "../../user-code/output-index.js";
import { receivesInput } from "../../user-code/roles.js";
import { decodeNumbers } from "../../user-code/settings.js";
import {
  getStageFunction,
  listStageCalls,
  type StageCall,
  type StageSettings,
  selectIndexArguments,
  type TruthReference,
} from "../../user-code/stages/stage-call.js";
import { listStrings } from "../../util/list-strings.js";
import type { Catalog } from "../catalog.js";
import type { FitVariant, SweepChoice } from "../cells.js";
import type { ConfidenceLevels } from "../confidence.js";
import type { StudyConfig } from "../config.js";
import type { Entry } from "../entries.js";
import { createStageCall, type LocatedFunction } from "./data-stages.js";
import { findInheritedStage, findReferencedFunction } from "./references.js";
import { validateAbsentInputs, validateScoreArguments, validateStageCall } from "./validation.js";

/** The names and values that the formulas under `truth` and `null_value` may read. */
export function getTruthFormulaScope({ params, data, n }: SweepChoice): Record<string, number> {
  const settings = decodeNumbers(data.settings) as Settings;
  return { ...getNumericColumns(params), ...getNumericColumns(data.columns), ...getNumericColumns(settings), n };
}

/** Completes a cell's settings with the stages that depend on its data: the truth and `score`. Errors go to the document. */
export class FitStages {
  constructor(
    private readonly document: SpecDocument,
    private readonly catalog: Catalog,
    private readonly study: { spec: Settings; config: StudyConfig; confidence: ConfidenceLevels },
  ) {}

  /** A `score` that names `confidence` is called for each level, and so is its method. */
  addConfidenceLevels(entry: Entry, fits: FitVariant[]): FitVariant[] {
    const { levels, isColumn } = this.study.confidence;
    if (!isColumn || !this.findScore(entry)?.function.signature.parameters.includes("confidence")) return fits;
    return fits.flatMap((fit) =>
      fit.confidence === undefined ? levels.map((confidence) => ({ ...fit, confidence })) : fit,
    );
  }

  /** A truth is among a cell's settings only if its method or `score` gets it, since a change then refits the cell. */
  bind(choice: SweepChoice, scope: FormulaScope): SweepChoice {
    const { entry, data, fit, n } = choice;
    if (!entry.method.outputs) return choice;
    const method = this.catalog.getPlainFunction(entry.method);
    const score = this.findScore(entry);
    const truth = this.createTruthReference(choice, scope);
    const settings: StageSettings = { ...fit.value };
    const absentInputs = [
      ...(data.value.$setup ? [] : ["setup"]),
      ...((truth ?? this.study.config.truth) === undefined ? ["truth"] : []),
    ];
    const readers = method ? [{ callee: method, settings: fit.value }] : [];
    if (method) validateAbsentInputs(this.document, method, fit.value, { path: entry.path, absentInputs });
    for (const call of listStageCalls(fit.value)) {
      const callee = getStageFunction(this.catalog.runtime.code, call);
      validateStageCall(this.document, callee, call.settings, { path: [...entry.path, "preprocess"], n, absentInputs });
    }
    if (score) {
      settings.$score = this.createScoreCall(choice, scope, score, absentInputs);
      readers.push({ callee: score.function, settings: settings.$score.settings });
    }
    if (readers.some((reader) => receivesInput(reader.callee, "truth") && !("truth" in reader.settings))) {
      const passed =
        truth ??
        this.evaluateTruthFormulas(
          choice,
          readers.some(({ callee }) => callee.signature.parameters.includes("truth")),
        );
      if (passed) settings.$truth = passed;
    }
    const truthSettings =
      truth && this.mayReadTruth(entry, score) ? { $truth: truth, $index: getIndex(fit.value) } : undefined;
    return { ...choice, fit: { ...fit, value: settings }, truthSettings };
  }

  private findScore({ method, raw, path }: Entry): Required<LocatedFunction> | undefined {
    if (this.catalog.getPlainFunction(method)?.role !== "estimate") return undefined;
    const stage = findInheritedStage("score", raw, path, this.study.spec);
    const callee = stage && findReferencedFunction(this.catalog.runtime.code, "score", stage.value);
    return callee && { function: callee, path: stage.path };
  }

  private createScoreCall(
    { entry, data, fit, n }: SweepChoice,
    scope: FormulaScope,
    { function: callee, path }: Required<LocatedFunction>,
    absentInputs: string[],
  ): StageCall {
    const { document } = this;
    const indexArguments = selectIndexArguments(getIndex(fit.value), callee.signature);
    const offered = {
      confidence: fit.confidence ?? this.study.confidence.levels[0],
      ...data.settings,
      ...indexArguments,
    };
    const named = pickBy(offered, (_, name) => callee.signature.parameters.includes(name));
    const call = createStageCall({ document, scope }, callee, named, path);
    validateStageCall(document, callee, call.settings, { path, n, absentInputs });
    validateScoreArguments(document, callee, call.settings, fit.value, entry.path);
    return call;
  }

  private createTruthReference({ data, fit, n }: SweepChoice, scope: FormulaScope): TruthReference | undefined {
    const { document } = this;
    const { truth } = data;
    if (truth?.isGenerated && !data.value.$generatesTruth)
      document.addError(
        truth.path,
        `truth: generated needs a generate function under data, but ${data.model.name} is a model`,
      );
    if (!truth?.function) return data.value.$generatesTruth ? "generated" : undefined;
    const { function: callee, path } = truth;
    const indexArguments = selectIndexArguments(getIndex(fit.value), callee.signature);
    const call = createStageCall({ document, scope }, callee, { ...data.settings, ...indexArguments }, path);
    const { $setup }: StageSettings = data.value;
    validateStageCall(document, callee, call.settings, { path, n, absentInputs: $setup ? [] : ["setup"] });
    if ($setup && receivesInput(callee, "setup")) call.settings.$setup = $setup;
    return call;
  }

  /** A formula that reads an index has no single value. That is an error only for a function that names the truth. */
  private evaluateTruthFormulas(choice: SweepChoice, isNamed: boolean): TruthReference | undefined {
    const { truth } = this.study.config;
    const indexNames = getIndex(choice.fit.value).map(([name]) => name);
    const words = listStrings(truth).flatMap(listWords);
    const readIndex = indexNames.find((name) => words.includes(name));
    if (readIndex && isNamed)
      this.document.addError(
        ["truth"],
        `a function names the argument truth, so this formula cannot read the index ${readIndex}. Write a truth function.`,
      );
    if (truth === undefined || readIndex) return undefined;
    const evaluate = (formula: string | number): number =>
      evaluateInSettings(formula, getTruthFormulaScope(choice), this.document);
    return catchInputError(this.document, ["truth"], () => ({
      value: typeof truth === "object" ? mapValues(truth, evaluate) : evaluate(truth),
    }));
  }

  /** Beside a `score`, the truth may be a large test set, so it is stored only if a measure may read it. */
  private mayReadTruth({ measures }: Entry, score?: LocatedFunction): boolean {
    const { derived, summaries } = this.study.spec;
    const readsTruth = (name: string): boolean =>
      (isPerformanceName(name) && !isRate(name)) || name === "estimate" || name === "truth";
    return (
      !score ||
      summaries !== undefined ||
      measures.some(readsTruth) ||
      listStrings(derived).some((text) => /\btruth\b/.test(text))
    );
  }
}
