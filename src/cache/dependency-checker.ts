import type { Group } from "../model/cell.js";
import type { Study } from "../plan/study.js";
import { CurrentState } from "../user-code/dependencies/current-state.js";
import { ABSENT, type DependencySet } from "../user-code/dependencies/dependency.js";
import { applyChangeRules, type InvalidationCause } from "./invalidation-rules.js";

export interface DependencyStatus {
  causes: InvalidationCause[];
  /** True if a script has been edited, even where nothing that the values used has. */
  isSourceEdited: boolean;
  /** The scripts whose code read a file that has changed. */
  scriptsWithChangedFiles: string[];
}

/** Compares recorded dependencies with the study's code and surroundings as they are now. */
export class DependencyChecker {
  private readonly current: CurrentState;
  private readonly statuses = new Map<string, DependencyStatus>();

  constructor(private readonly study: Study) {
    this.current = new CurrentState(study.input);
  }

  /** The group must have the code hash that the dependencies were recorded under. */
  check(group: Group, dependencies: DependencySet): DependencyStatus {
    return this.statuses.getOrInsertComputed(`${group.codeHash} ${dependencies.id}`, () => {
      const changes = dependencies.items.flatMap((dependency) => {
        const { role } = dependency;
        const script = (role && this.study.catalog.findFunctionInRole(group, role)?.file) ?? "";
        const currentHash = role && !script ? ABSENT : this.current.getHash(dependency, script);
        return currentHash === dependency.hash ? [] : { dependency, currentHash, script };
      });
      return {
        causes: changes.flatMap((change) => applyChangeRules(change) ?? []),
        isSourceEdited: changes.some(({ dependency }) => dependency.kind === "source"),
        scriptsWithChangedFiles: changes
          .filter(({ dependency }) => dependency.kind === "file")
          .map(({ script }) => script),
      };
    });
  }
}
