import { z } from "zod";
import { createFunctionOfNSchema } from "../../data/settings.js";
import type { Truth } from "../../data/types.js";
import { type BoxSize, createBoxSize, evaluateBoxSize, validateBoxSize } from "../../tree/box-size.js";
import { TreeEstimate } from "../../tree/estimate.js";
import { DEFAULT_K, quantileSchema } from "../../tree/library.js";
import { estimateGrowthBytes, estimateSearchBytes } from "../../tree/nested.js";
import type { Partition, SplitRule } from "../../tree/partition.js";
import { getErrorMessage } from "../../util/errors.js";
import { BoundedMap } from "../../util/memo.js";
import { defineMethod, type Inspection, type Method, type Replication, type RequestedMeasures } from "../method.js";
import { MAX_PATH_LENGTH, TreeFit } from "./fit.js";
import { describeHypotheses } from "./hypotheses.js";
import { type TreeMeasure, type TreeMeasureSettings, treeMeasureSettings, treeMeasures } from "./measures.js";
import { createTreeLayers } from "./plots.js";
import { type MeasureValidator, validateLatticeMeasures } from "./validate-measures.js";

export const treeSettings = z.strictObject({
  k: createFunctionOfNSchema(
    DEFAULT_K,
    "the minimum box size k(n), rounded up. A box is split at 8k points, and predicts 0 (is starved) with fewer than k",
  ),
  q: quantileSchema,
  quantile_splits: z.boolean().default(true).describe("if false, any split is allowed, and q is ignored"),
  forced_axes: z
    .boolean()
    .default(true)
    .describe("if true, an axis that the 4d nearest ancestors did not split is split next, as in GO (5.3a)"),
});
type TreeSettings = z.output<typeof treeSettings> & Pick<SplitRule, "directions">;

/** Creates a function that returns a partition that contains the tree at sample size n. */
export type GrowerFactory = (replication: Replication, k: BoxSize, rule: SplitRule) => (n: number) => Partition;

/** The defaults of the optional fields are those of a tree with axis-parallel splits. */
interface TreeMethodDefinition {
  name: string;
  description: string;
  isNested: boolean;
  createGrower: GrowerFactory;
  settings?: typeof treeSettings;
  measures?: Record<string, TreeMeasure>;
  Fit?: typeof TreeFit;
  validateMeasures?: MeasureValidator;
}

function createSplitRule(settings: TreeSettings): SplitRule {
  return {
    q: settings.quantile_splits ? settings.q : 1,
    forceAxes: settings.forced_axes,
    directions: settings.directions,
  };
}

/** Creates a function that returns one rule's fit at any n. It caches enough fits for one window [n/2, n]. */
function createFitPath(
  { createGrower, Fit = TreeFit }: TreeMethodDefinition,
  replication: Replication,
  k: BoxSize,
  rule: SplitRule,
): (n: number) => TreeFit {
  const growPartition = createGrower(replication, k, rule);
  const fitCache = new BoundedMap<number, TreeFit>(MAX_PATH_LENGTH);
  const getFit = (n: number): TreeFit =>
    fitCache.getOrInsertComputed(n, () => {
      const estimate = new TreeEstimate(growPartition(n), n, evaluateBoxSize(k, n));
      return new Fit(estimate, replication, getFit);
    });
  return getFit;
}

function inspectCell(
  { isNested, validateMeasures = validateLatticeMeasures }: TreeMethodDefinition,
  settings: TreeSettings,
  n: number,
  truth: Truth,
  requested: RequestedMeasures<TreeMeasureSettings>,
): Inspection {
  const { d, moments, covariates } = truth;
  const k = createBoxSize(settings.k);
  try {
    validateBoxSize(k, n);
  } catch (error) {
    return { errors: [getErrorMessage(error)] };
  }
  const rule = createSplitRule(settings);
  // In one dimension, an oblique tree is the nested tree.
  const effectiveRule = d > 1 ? rule : { ...rule, directions: 0 };
  const powers = [...new Set(requested.flatMap(({ settings: { r } }) => r ?? []))];
  const finalK = evaluateBoxSize(k, n);
  const bytesPerObservation = isNested ? 12 : 40;
  const bytesPerLeaf = 100 + 16 * d + 80 * (rule.directions ?? 0);
  return {
    errors: validateMeasures(truth, requested),
    notes: truth.hasCustomData
      ? []
      : describeHypotheses({ k, tailIndex: moments, isNested, rule: effectiveRule, covariates }, powers),
    bytes: isNested ? estimateGrowthBytes(n, d, finalK) : estimateSearchBytes(n, d),
    keptBytes: n * bytesPerObservation + (n / finalK) * bytesPerLeaf,
  };
}

export function defineTreeMethod(definition: TreeMethodDefinition): Method {
  return defineMethod({
    name: definition.name,
    description: definition.description,
    settings: definition.settings ?? treeSettings,
    measureSettings: treeMeasureSettings,
    start(replication) {
      const pathCache = new Map<string, (n: number) => TreeFit>();
      return (settings, n) => {
        const rule = createSplitRule(settings);
        const getFit = pathCache.getOrInsertComputed(JSON.stringify([settings.k.key, rule]), () =>
          createFitPath(definition, replication, createBoxSize(settings.k), rule),
        );
        return getFit(n);
      };
    },
    measures: definition.measures ?? treeMeasures,
    inspect: (settings, n, truth, requested) => inspectCell(definition, settings, n, truth, requested),
    picture: ({ estimate, replication }) => createTreeLayers(estimate, replication),
  });
}
