import type { Cell } from "./cell.js";
import type { Timing } from "./task.js";

/** Sums over the replications that were timed. */
interface Tally {
  seconds: number;
  replications: number;
}

/** A cell's times. A time that was not measured is NaN. */
export interface CellTime {
  cell: Pick<Cell, "id" | "columns">;
  replications: number;
  /** What the run spent on it. Work that cells share counts for the first that needs it. */
  seconds: number;
  /** For one replication with nothing shared, excluding the generation of the data. */
  isolatedSeconds: number;
}

/** The times in a study's batches, by cell. */
export class Timings {
  private readonly tallies = new Map<Cell, { all: Tally; isolated: Tally }>();

  add(cell: Cell, [, seconds, replications, isolated]: Timing): void {
    const createTally = (): Tally => ({ seconds: 0, replications: 0 });
    const tallies = this.tallies.getOrInsertComputed(cell, () => ({ all: createTally(), isolated: createTally() }));
    for (const tally of isolated ? [tallies.all, tallies.isolated] : [tallies.all]) {
      tally.seconds += seconds;
      tally.replications += replications;
    }
  }

  getCellTime(cell: Cell): CellTime {
    const { all, isolated } = this.tallies.get(cell) ?? {};
    return {
      cell: { id: cell.id, columns: cell.columns },
      replications: all?.replications ?? 0,
      seconds: all?.seconds ?? Number.NaN,
      isolatedSeconds: isolated ? isolated.seconds / isolated.replications : Number.NaN,
    };
  }
}
