import type { Plan } from "../model/plan.js";
import type { Catalog } from "./catalog.js";
import type { StudyConfig } from "./config.js";

/** A plan, with the spec and the catalog that it was created from. */
export interface Study extends Plan {
  /** The spec as written, with aliases resolved. */
  readonly spec: unknown;
  readonly config: StudyConfig;
  readonly catalog: Catalog;
  /** The columns of the scenarios and of the params. */
  readonly paramNames: readonly string[];
  /** The columns of the scenarios that no function or formula reads. */
  readonly labelNames: readonly string[];
}
