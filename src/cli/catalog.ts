import { Catalog } from "../plan/catalog.js";
import { loadStudy, readSpec } from "../plan/load.js";
import type { CommandContext } from "./context.js";

/** Returns the built-in catalog, with the plugins of `specFile` if it is given. */
export async function loadCatalog({ catalogModule }: CommandContext, specFile?: string): Promise<Catalog> {
  if (specFile) return (await loadStudy({ ...readSpec(specFile), catalogModule })).catalog;
  return new Catalog().applyModule(catalogModule);
}
