import type { Catalog, CellScope } from "../plan/catalog.js";
import {
  createDependencySet,
  type Dependency,
  type DependencySet,
  getDependencyRole,
} from "../user-code/dependencies/dependency.js";

/**
 * What the stages of some cells may depend on, for calls that were not observed. With `reachable` that is the
 * definitions that their code names, and with `all` it is every definition of their scripts.
 */
export function findStaticDependencies(catalog: Catalog, scope: CellScope, extent: "reachable" | "all"): DependencySet {
  const dependencies = catalog.listFunctions(scope).flatMap((callee): Dependency[] => {
    const role = getDependencyRole(callee);
    const graph = catalog.runtime.dependencies.getGraph(callee.file);
    const names = extent === "all" ? graph.listNames() : graph.findDependencies([callee.exported], true);
    return [
      { kind: "top-level", role, name: "", hash: graph.getTopLevelHash() },
      ...names.map((name): Dependency => ({ kind: "definition", role, name, hash: graph.getHash(name) })),
    ];
  });
  return createDependencySet(dependencies);
}
