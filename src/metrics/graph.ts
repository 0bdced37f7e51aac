import type { Cell } from "../model/cell.js";
import type { Estimator, OutputUse, OutputUses } from "../model/estimator.js";
import type { AnalysisMetric, GraphNode, Metric } from "../model/metric.js";

// Operations that apply to every kind of metric. No other module follows `inputs` recursively.

/** Yields each node that is reachable from `roots` once, the roots included. */
export function* walkGraph(roots: Iterable<GraphNode>, visited = new Set<GraphNode>()): Generator<GraphNode> {
  for (const node of roots) {
    if (visited.has(node)) continue;
    visited.add(node);
    yield node;
    if (node.inputs.length > 0) yield* walkGraph(node.inputs, visited);
  }
}

/** Returns a cached test of whether a node, or any node that it depends on, satisfies `predicate`. */
export function createDependencyTest(predicate: (node: GraphNode) => boolean): (node: GraphNode) => boolean {
  const results = new Map<GraphNode, boolean>();
  const dependsOn = (node: GraphNode): boolean =>
    results.getOrInsertComputed(node, () => predicate(node) || node.inputs.some(dependsOn));
  return dependsOn;
}

export function isMetric(node: GraphNode): node is Metric {
  return "subject" in node;
}

export function isCrossFitted(node: GraphNode): boolean {
  return isMetric(node) && node.isCrossFitted === true;
}

/** The rows of summary.csv that an analysis metric is computed from. */
export function listSummaryInputs({ inputs }: AnalysisMetric): Metric[] {
  return inputs.flatMap((input) => (isMetric(input) ? input : listSummaryInputs(input)));
}

/** Partitions `cells`, so that all the cells that one of `roots` depends on are in one component. Keeps their order. */
export function findConnectedComponents(cells: readonly Cell[], roots: Iterable<GraphNode>): Cell[][] {
  const parents = new Map<Cell | GraphNode, Cell | GraphNode>();
  const findRoot = (item: Cell | GraphNode): Cell | GraphNode => {
    let root = item;
    for (let parent = parents.get(root); parent; parent = parents.get(root)) root = parent;
    if (root !== item) parents.set(item, root);
    return root;
  };
  for (const node of walkGraph(roots)) {
    for (const neighbour of [...node.inputs, ...node.sources.map(({ cell }) => cell)])
      if (findRoot(node) !== findRoot(neighbour)) parents.set(findRoot(node), findRoot(neighbour));
  }
  return [...Map.groupBy(cells, findRoot).values()];
}

/** What `roots` read of each estimator, directly or through their inputs. Estimators with the same uses share one object. */
export function collectOutputUses(roots: Iterable<GraphNode>): Map<Estimator, OutputUses> {
  const noUses: OutputUses = createOutputUses();
  const extensions = new Map<OutputUses, Map<string, OutputUses>>();
  const addUse = (uses: OutputUses, { kind, name }: OutputUse): OutputUses =>
    extensions
      .getOrInsertComputed(uses, () => new Map())
      .getOrInsertComputed(`${kind} ${name}`, () => ({ ...uses, [kind]: new Set(uses[kind]).add(name) }));
  const usesByEstimator = new Map<Estimator, OutputUses>();
  for (const { sources } of walkGraph(roots)) {
    for (const { outputUse } of sources) {
      if (!outputUse) continue;
      const uses = usesByEstimator.get(outputUse.estimator) ?? noUses;
      if (!uses[outputUse.kind].has(outputUse.name)) usesByEstimator.set(outputUse.estimator, addUse(uses, outputUse));
    }
  }
  return usesByEstimator;
}

export function createOutputUses(): Record<OutputUse["kind"], Set<string>> {
  return { output: new Set(), performance: new Set(), reference: new Set(), rate: new Set(), summary: new Set() };
}
