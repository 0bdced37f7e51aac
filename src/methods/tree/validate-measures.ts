import { estimateTailIndex } from "../../data/moments.js";
import { getSupport, isSingular } from "../../data/support.js";
import type { Truth } from "../../data/types.js";
import { validateFixedPoint } from "../fixed-point.js";
import type { RequestedMeasures } from "../method.js";
import type { TreeMeasureSettings } from "./measures.js";

/** Returns an error message for each requested measure that is infinite, or that cannot be computed. */
export type MeasureValidator = (truth: Truth, requested: RequestedMeasures<TreeMeasureSettings>) => string[];

/** Above this fraction of the tail index of h(X), a lattice's variance is huge, and the tail that it omits is not small. */
const MAX_LATTICE_TAIL_INDEX_FRACTION = 0.85;

/** The power of |h| that each measure integrates over X. */
const INTEGRATED_POWERS: Record<string, "r" | 1> = {
  lr_error: "r",
  lr_error_sup: "r",
  truncated_lr_error: "r",
  approximation_term: "r",
  l1_error: 1,
  max_box_error: 1,
  estimation_term: 1,
};

const tailIndexCache = new WeakMap<Truth, number>();

function validateDiameter({ d, covariates }: Truth, measure: string): string | undefined {
  if (measure === "uncapped_diameter" && !getSupport(covariates).bounded)
    return "uncapped_diameter is infinite because the covariates are unbounded. Use diameter, which is capped at 1";
  if (measure.endsWith("diameter") && isSingular(covariates, d))
    return `${measure} is not available at correlation −1/(d − 1), where X lies on a surface. Set \`measures\` without it`;
  return undefined;
}

function validateMoments(
  truth: Truth,
  measure: string,
  r: number | undefined,
  maxFraction: number,
): string | undefined {
  const dependsOnR = INTEGRATED_POWERS[measure] === "r";
  const power = dependsOnR ? r : (INTEGRATED_POWERS[measure] as 1 | undefined);
  if (power === undefined) return undefined;
  const tailIndex = tailIndexCache.getOrInsertComputed(truth, () =>
    estimateTailIndex(truth.mean, truth.covariates, truth.d),
  );
  if (power < maxFraction * tailIndex) return undefined;
  const subject = dependsOnR ? `${measure} at r = ${r}` : measure;
  const cause = `with these covariates, h(X) has finite moments only of order below ${tailIndex}`;
  if (power >= tailIndex) return `${subject} is infinite: ${cause}`;
  const maxPower = Number((maxFraction * tailIndex).toPrecision(6));
  return `${subject} cannot be integrated accurately: ${cause}, so the power of the error must be below ${maxPower}`;
}

/** Creates the validator of an integration method that is accurate for powers below `maxFraction` of the tail index. */
export function createMeasureValidator(maxFraction: number): MeasureValidator {
  return (truth, requested) =>
    requested.flatMap(
      ({ measure, settings: { r, at } }) =>
        validateFixedPoint(truth, at) ??
        validateDiameter(truth, measure) ??
        validateMoments(truth, measure, r, maxFraction) ??
        [],
    );
}

export const validateLatticeMeasures = createMeasureValidator(MAX_LATTICE_TAIL_INDEX_FRACTION);
