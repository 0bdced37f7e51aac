import type { Cell, Group, Series } from "../model/cell.js";
import { type Batch, splitId } from "../model/task.js";
import type { Study } from "../plan/study.js";

export interface PlanLocation {
  group: Group;
  cell: Cell;
  /** Absent for the id of a cell, under which its fit plot is stored. */
  series?: Series;
}

/** Finds where in a study the ids of a stored batch belong. */
export class PlanIndex {
  private readonly locations = new Map<string, PlanLocation>();

  constructor({ groups }: Study) {
    for (const group of groups) {
      for (const cell of group.cells) {
        this.locations.set(cell.id, { group, cell });
        for (const series of cell.series) this.locations.set(series.id, { group, cell, series });
      }
    }
  }

  /** `id` is of a cell, a series or one of its outputs. Undefined if the study does not have it. */
  find(id: string): PlanLocation | undefined {
    return this.locations.get(splitId(id)[0]);
  }

  /** The series of a batch that the study has, each once, with their positions in the batch. */
  listSeries({ series }: Batch): (Required<PlanLocation> & { position: number })[] {
    return series.flatMap((id, position) => {
      const location = this.locations.get(id);
      return location ? { ...(location as Required<PlanLocation>), position } : [];
    });
  }

  /** A batch is of one group. */
  findGroup({ series, pictures }: Batch): Group | undefined {
    const id = series.find((one) => this.locations.has(one)) ?? pictures.find(([one]) => this.locations.has(one))?.[0];
    return id === undefined ? undefined : this.locations.get(id)?.group;
  }
}
