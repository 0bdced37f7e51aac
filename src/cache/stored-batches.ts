import type { Group } from "../model/cell.js";
import type { Batch } from "../model/task.js";
import type { Study } from "../plan/study.js";
import { applyConfirmation, type Confirmation, isUnrecorded } from "./confirmation.js";
import { createFirstFormatMigration } from "./migrations/store-1.js";
import { migrateSecondFormat } from "./migrations/store-2.js";
import type { PlanIndex } from "./plan-index.js";
import type { Store, StoreRecords } from "./store.js";
import type { FileHeader } from "./store-file.js";

export interface StoredBatch {
  batch: Batch;
  /** Undefined if the study has none of its ids. */
  group?: Group;
  header: FileHeader;
  /** Equal for values that one run computed or last verified. */
  epoch: string;
}

/** The code hash that the group's values have if they are still current. */
export function getExpectedCode(batch: Batch, group: Group): string {
  return isUnrecorded(batch) ? group.legacyCodeHash : group.codeHash;
}

/** Reads a study's batches in the current format, with the store's tombstones and confirmations applied. */
export class BatchReader {
  private readonly migrateFirstFormat: (batch: Batch) => Promise<Batch>;

  constructor(
    study: Study,
    private readonly store: Store,
    private readonly plan: PlanIndex,
  ) {
    this.migrateFirstFormat = createFirstFormatMigration(study, store.outputDirectory, plan);
  }

  async *read({ tombstones, confirmations }: StoreRecords, paths?: string[]): AsyncGenerator<StoredBatch> {
    const migrate = (batch: Batch, { format }: FileHeader): Batch | Promise<Batch> =>
      format === 1 ? this.migrateFirstFormat(batch) : batch;
    for await (const { batch: stored, header, file, offset } of this.store.read(migrate, tombstones, paths)) {
      const group = this.plan.findGroup(stored);
      const batch = header.format <= 2 && group?.origins.length ? migrateSecondFormat(stored) : stored;
      const applicable = confirmations.filter(({ sizes }) => offset < (sizes[file] ?? 0));
      for (const part of this.confirm({ batch, epoch: file }, applicable)) yield { ...part, group, header };
    }
  }

  private confirm(stored: { batch: Batch; epoch: string }, confirmations: Confirmation[]): (typeof stored)[] {
    let parts = [stored];
    for (const confirmation of confirmations)
      parts = parts.flatMap(({ batch, epoch }) =>
        applyConfirmation(batch, confirmation, this.plan).map((part) => ({
          batch: part.batch,
          epoch: part.isConfirmed ? confirmation.id : epoch,
        })),
      );
    return parts;
  }
}
