import { z } from "zod";
import { CLAIM_ALPHA } from "../metrics/claims.js";
import { listSummaryInputs } from "../metrics/graph.js";
import { contrastSides, createContrast, validateContrast } from "../metrics/kinds/contrast.js";
import { createSlope, listCurves, validateSlopes } from "../metrics/kinds/slope.js";
import { createValue } from "../metrics/kinds/value.js";
import { pairRows } from "../metrics/pairing.js";
import { catchInputError, type MetricSelector, type ReferenceValidator } from "../metrics/references.js";
import { selectRows } from "../metrics/selection.js";
import { evaluateInSettings, getNumericColumns } from "../metrics/settings.js";
import type { AnalysisMetric, Metric } from "../model/metric.js";
import type { Limits, PlannedClaim } from "../model/plan.js";
import type { Path, SpecDocument } from "../spec/document.js";
import { type Axes, axes, selectionKeys, type Where } from "../spec/schema/selection-keys.js";
import { getCheckpoints } from "../spec/schema/stopping-rule.js";
import { InputError } from "../util/errors.js";

// The schema of `claims`, and the parts that each claim consists of. metrics/claims.ts evaluates them.

const limit = z
  .union([z.number(), z.string()])
  .optional()
  .describe("a number, or a formula in the params and settings");
const limitKeys = { above: limit, below: limit };

function createStatementSchema<Shape extends typeof limitKeys>(
  shape: Shape,
): z.ZodOptional<z.ZodObject<Shape, z.core.$strict>> {
  const hasLimit = (statement: unknown): boolean =>
    Object.keys(limitKeys).some((side) => side in (statement as object));
  return z.strictObject(shape).refine(hasLimit, "give above, below or both").optional();
}

const claimSchema = z
  .strictObject({
    says: z.string(),
    ...selectionKeys,
    value: createStatementSchema(limitKeys),
    slope: createStatementSchema({ ...axes, ...limitKeys }),
    contrast: createStatementSchema({ ...contrastSides, ...limitKeys }),
    conjecture: z.boolean().default(false).describe("judged and reported, but never fails a run"),
  })
  .refine(
    (claim) => [claim.value, claim.slope, claim.contrast].filter(Boolean).length === 1,
    "a claim needs exactly one of value, slope and contrast",
  );
export type ClaimSpec = z.output<typeof claimSchema>;

export const claimKeys = { claims: z.array(claimSchema).default([]) };

/** The values, slopes or contrasts that a claim or a number selects. */
export function createSelectedAnalyses(
  {
    measure,
    where,
    statistic,
    slope,
    contrast,
  }: MetricSelector & { slope?: Axes | boolean; contrast?: { of: Where; minus: Where } },
  metrics: readonly Metric[],
): AnalysisMetric[] {
  if (contrast)
    return pairRows(metrics, measure, where, contrast.of, contrast.minus).map((pair) =>
      createContrast(pair, statistic),
    );
  const selected = selectRows(metrics, measure, where);
  if (slope) return listCurves(selected).map((curve) => createSlope(curve, statistic, slope === true ? {} : slope));
  return selected.map((metric) => createValue(metric, statistic));
}

function getLimitFormulas({ value, slope, contrast }: ClaimSpec): PlannedClaim["formulas"] {
  const { above, below } = value ?? slope ?? contrast ?? {};
  return { above, below };
}

/** The formulas read the part's columns: a slope has no n, and a contrast has the settings of the side `of`. */
function evaluateLimits(claim: ClaimSpec, { columns }: AnalysisMetric, document?: SpecDocument): Limits {
  const { above = -Infinity, below = Infinity } = getLimitFormulas(claim);
  const settings = getNumericColumns(columns);
  return { above: evaluateInSettings(above, settings, document), below: evaluateInSettings(below, settings, document) };
}

/** The error probability is divided among the claim's parts, and among the checkpoints at which a part can stop. */
export function createClaim(claim: ClaimSpec, metrics: readonly Metric[]): PlannedClaim {
  const { says, measure, conjecture } = claim;
  const parts = createSelectedAnalyses(claim, metrics).map((metric, _, { length: partCount }) => {
    const { stopping } = listSummaryInputs(metric)[0].subject.cell;
    const checkpointCount = stopping ? getCheckpoints(stopping).length : 1;
    return { metric, limits: evaluateLimits(claim, metric), alpha: CLAIM_ALPHA / partCount / checkpointCount };
  });
  return { says, measure, conjecture, formulas: getLimitFormulas(claim), parts };
}

/** A bound on a slope has a different meaning on each scale, so the scale of a claim is never guessed. */
function validateSlopeScale(document: SpecDocument, path: Path, selected: Metric[], { y_scale: scale }: Axes): void {
  const metric = selected.find(({ info }) => info.signUnknown);
  if (scale || !metric) return;
  document.addError(
    path,
    `the formula of ${metric.measure} does not show whether it can be negative, so the slope needs y_scale: log or y_scale: linear`,
  );
}

function validateLimits({ document, metrics }: ReferenceValidator, path: Path, claim: ClaimSpec): void {
  catchInputError(document, path, () => {
    for (const metric of createSelectedAnalyses(claim, metrics)) {
      const { above, below } = evaluateLimits(claim, metric, document);
      if (Number.isNaN(above) || Number.isNaN(below)) throw new InputError("a bound is not a number");
      if (above >= below) throw new InputError(`above must be less than below, but they are ${above} and ${below}`);
    }
  });
}

export function validateClaims(claims: readonly ClaimSpec[], validator: ReferenceValidator): void {
  for (const [i, claim] of claims.entries()) {
    const selected = validator.selectMetrics(["claims", i], claim);
    if (!selected) continue;
    const path = ["claims", i, (["value", "slope", "contrast"] as const).find((kind) => claim[kind]) as string];
    if (claim.slope) {
      validateSlopes(validator.document, path, selected, claim.slope);
      validateSlopeScale(validator.document, path, selected, claim.slope);
    }
    if (claim.contrast) validateContrast(validator, path, claim, claim.contrast);
    validateLimits(validator, path, claim);
  }
}
