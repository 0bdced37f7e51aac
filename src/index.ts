import { z } from "zod";
import type { StudyResult } from "./model/result.js";
import type { RunOptions } from "./study/options.js";
import { parseOptions } from "./util/options.js";

export { type CovariateLaw, uniformCovariates } from "./data/covariates.js";
export {
  type DataModel,
  defineFunction,
  defineModel,
  type FunctionFamily,
  type Sample,
  type Truth,
} from "./data/model.js";
export { trueFunction } from "./data/settings.js";
export {
  defineMethod,
  type Inspection,
  type Layer,
  type Measure,
  type Method,
  type Replication,
} from "./methods/method.js";
export type { AnalysisRow, SummaryRow } from "./model/result.js";
export { pchisq, pnorm, pt, qchisq, qnorm, qt } from "./numerics/distributions.js";
export { type Random, stream } from "./numerics/random.js";
export type { Draw } from "./posterior/draws/steps.js";
export type { BinaryData } from "./posterior/groups.js";
export {
  type DyadicOptions,
  fitDyadic,
  fitUniformMixture,
  type Posterior,
  type UniformMixtureOptions,
} from "./posterior/library.js";
export type { Nu } from "./posterior/priors/nu.js";
export type { LogMass } from "./posterior/small-mass/log-mass.js";
export {
  type Box,
  growObliqueTree,
  growTree,
  type ObliqueBox,
  type ObliqueTreeOptions,
  type Tree,
  type TreeData,
  type TreeOptions,
} from "./tree/library.js";
export type { RandomVariates } from "./user-code/javascript/variates.js";
export { AccuracyError, InputError } from "./util/errors.js";
export type { StudyResult };
export { z };

export interface StudyOptions extends RunOptions {
  /** `seed`, `replications` and `timeLimit` override the spec. */
  seed?: number;
  replications?: number;
  timeLimit?: number;
  /** The study's name, for a spec given as an object. The default is "study". */
  name?: string;
}

/** Runs or resumes a study, from a YAML file or the same spec as an object, and writes its output directory as `plim run` does. */
export async function runStudy(spec: string | object, options: StudyOptions = {}): Promise<StudyResult> {
  // These modules are imported on demand, because every plugin imports this file.
  const [{ runStudy: runLoadedStudy }, { loadStudy, readSpec }, { overridesSchema }] = await Promise.all([
    import("./study/run.js"),
    import("./plan/load.js"),
    import("./spec/schema/config.js"),
  ]);
  const {
    seed,
    replications,
    timeLimit,
    name = "study",
  } = parseOptions(overridesSchema.extend({ name: z.string().optional() }), options);
  const input =
    typeof spec === "string" ? readSpec(spec) : { file: `${name}.yaml`, text: JSON.stringify(spec, null, 2) };
  return runLoadedStudy(await loadStudy({ ...input, seed, replications, timeLimit }), options);
}
