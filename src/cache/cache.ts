import type { Study } from "../plan/study.js";
import { DependencyChecker } from "./dependency-checker.js";
import { PlanIndex } from "./plan-index.js";
import type { Store } from "./store.js";
import { BatchReader } from "./stored-batches.js";

/** A study's view of its store. It hashes each file once, however often it loads. */
export class Cache {
  readonly plan: PlanIndex;
  readonly reader: BatchReader;
  readonly checker: DependencyChecker;

  constructor(
    readonly study: Study,
    readonly store: Store,
  ) {
    this.plan = new PlanIndex(study);
    this.reader = new BatchReader(study, store, this.plan);
    this.checker = new DependencyChecker(study);
  }
}
