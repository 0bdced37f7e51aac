import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Baseline, parseBaseline } from "../baseline/baseline.js";
import { sliceStudy } from "../baseline/slice.js";
import { type Verification, verifyBaseline } from "../baseline/verify.js";
import { writeBaseline } from "../baseline/write.js";
import { createRunContext } from "../execution/stopping.js";
import { evaluateClaim, failsRun } from "../metrics/claims.js";
import { groupFailures, listFailures } from "../metrics/failures.js";
import { ReplicationTable } from "../model/replication-table.js";
import type { Study } from "../plan/study.js";
import { InputError } from "../util/errors.js";
import type { RunOptions } from "./options.js";
import { computeReplications } from "./replications.js";
import { getOutputPath, openStore } from "./storage.js";

export interface CheckOptions extends RunOptions {
  baselines: string;
  update?: boolean;
  quick?: boolean;
  statistical?: boolean;
}

export interface CheckResult extends Verification {
  name: string;
  file: string;
  updated: boolean;
}

function readBaseline(file: string): Baseline {
  return parseBaseline(file, readFileSync(file, "utf8"));
}

/** Returns undefined for a damaged baseline, such as one with a merge conflict, which an update replaces. */
function tryReadBaseline(file: string): Baseline | undefined {
  try {
    return readBaseline(file);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Throws if the baseline belongs to another spec that still exists. */
function validateOwner(file: string, { file: recorded }: Baseline, specFile: string): void {
  const owner = recorded && resolve(realpathSync(dirname(file)), recorded);
  if (!owner || !existsSync(owner) || realpathSync(owner) === realpathSync(specFile)) return;
  throw new InputError(
    `${file} is the baseline of ${owner}, not of ${resolve(specFile)}. Rename one spec, choose other --baselines, or pass --overwrite.`,
  );
}

/** Recomputes a study, never from the store, and compares it with its baseline or writes the baseline. */
export async function checkStudy(study: Study, options: CheckOptions): Promise<CheckResult> {
  const { update = false, quick = false, statistical = false } = options;
  const file = join(options.baselines, `${study.name}.json`);
  const check: CheckResult = {
    name: study.name,
    file,
    updated: false,
    comparisons: [],
    failing: [],
    problems: [],
    causes: [],
  };
  if (!update && !existsSync(file))
    return { ...check, problems: [`there is no baseline ${file}. plim check --update writes it.`] };
  const replaced = update && existsSync(file) && !options.overwrite ? tryReadBaseline(file) : undefined;
  if (replaced) validateOwner(file, replaced, study.input.file);
  const baseline = update ? undefined : readBaseline(file);

  const computedStudy = baseline && quick ? sliceStudy(study, baseline.slice) : study;
  const table = new ReplicationTable(computedStudy);
  // An update leaves its replications in the store, so that the results can be written without computing them twice.
  const store = update ? openStore(study, options) : undefined;
  await computeReplications(computedStudy, table, store, { ...options, includeFitPlots: update });
  if (options.signal?.aborted) return { ...check, problems: ["interrupted"] };
  const context = createRunContext(computedStudy, table);
  const failures = listFailures(context).filter(({ allowed }) => !allowed);
  const contradicted = computedStudy.claims.flatMap((claim) => evaluateClaim(claim, context)).filter(failsRun);
  const problems = [
    ...groupFailures(failures).map(
      ({ fitCount, method, cause, example }) =>
        `${fitCount} fit(s) of ${method} failed: ${cause}\n    ${example.replay(study.input.file)}`,
    ),
    ...contradicted.map(({ claim, detail }) => `the claim "${claim}" is contradicted (${detail})`),
  ];
  if (!baseline) {
    if (failures.length > 0) return { ...check, problems: [...problems, "the baseline was not written"] };
    const writeErrors = writeBaseline(file, study, context, replaced);
    return { ...check, problems: [...writeErrors, ...problems], updated: writeErrors.length === 0 };
  }

  const verification = await verifyBaseline(baseline, study, context, {
    quick,
    statistical,
    directory: getOutputPath(study, options),
  });
  return { ...check, ...verification, problems: [...problems, ...verification.problems] };
}
