import type { TreeEstimate } from "../tree/estimate.js";
import { directionCountSchema } from "../tree/library.js";
import type { Replication } from "./method.js";
import { createNestedGrower } from "./nested-tree.js";
import { TestSet, validatePredictorMeasures } from "./scoring.js";
import { defineTreeMethod, treeSettings } from "./tree/define-method.js";
import { TreeFit } from "./tree/fit.js";
import type { QuadraturePoints } from "./tree/integrals.js";
import { type TreeMeasure, treeMeasures } from "./tree/measures.js";

/** These measures need the diameter of a polyhedron, or the mean of h over it. */
const UNSUPPORTED_MEASURES = [
  "diameter",
  "uncapped_diameter",
  "max_box_error",
  "estimation_term",
  "approximation_term",
];

const testSetCache = new WeakMap<Replication, TestSet>();

/** A lattice cannot be mapped onto a polyhedron, so integrals use the same test points as users' predictors. */
class ObliqueTreeFit extends TreeFit {
  protected override createQuadraturePoints(): QuadraturePoints {
    const { columns, trueValues } = testSetCache.getOrInsertComputed(
      this.replication,
      () => new TestSet(this.replication),
    );
    const { leaves, partition, n } = this.estimate;
    const boxIndexByNode = new Map(leaves.map((node, boxIndex) => [node, boxIndex]));
    const boxIndices = Int32Array.from(trueValues, (_, i) => {
      const point = columns.map((column) => column[i]);
      return boxIndexByNode.get(partition.findLeaf(point, n)) as number;
    });
    const weights = trueValues.map(() => 1 / trueValues.length);
    const boxMasses = new Float64Array(leaves.length);
    for (const [i, boxIndex] of boxIndices.entries()) boxMasses[boxIndex] += weights[i];
    return { boxIndices, weights, trueValues, boxMasses };
  }
}

function countObliqueSplits({ partition: { links, creationTimes, size, d }, n }: TreeEstimate): number {
  let count = 0;
  for (let node = 0; node < size; node++) {
    const axis = links[2 * node];
    const leftChild = links[2 * node + 1];
    if (axis >= d && creationTimes[leftChild] <= n) count++;
  }
  return count;
}

const obliqueSplits: TreeMeasure = {
  description: "the number of splits that are not parallel to an axis",
  label: "Oblique splits",
  dataOnly: true,
  onRequest: true,
  value: ({ estimate }) => countObliqueSplits(estimate),
};

export const obliqueTreeMethod = defineTreeMethod({
  name: "oblique-tree",
  description: "a nested tree that may also split along least-squares gradients. The rule is plim's, not the paper's",
  isNested: true,
  settings: treeSettings.extend({ directions: directionCountSchema }),
  measures: {
    ...Object.fromEntries(Object.entries(treeMeasures).filter(([name]) => !UNSUPPORTED_MEASURES.includes(name))),
    oblique_splits: obliqueSplits,
  },
  createGrower: createNestedGrower,
  Fit: ObliqueTreeFit,
  validateMeasures: validatePredictorMeasures,
});
