import type { Observations } from "./arrays.js";
import type { NodeBuffer } from "./node-buffer.js";

/**
 * The new observations of one stage, grouped by leaf. Each row is a sample index, y, and the coordinates. The rows are
 * written in one sequential pass over the sample.
 */
export class PendingSamples {
  private readonly rowLength: number;
  private rows = new Float64Array(0);

  constructor(private readonly sample: Observations) {
    this.rowLength = sample.columns.length + 2;
  }

  /** Returns the number of rows that occupy `bytes`, rounded up. */
  countRowsIn(bytes: number): number {
    return Math.ceil(bytes / (Float64Array.BYTES_PER_ELEMENT * this.rowLength));
  }

  reserveRows(rowCount: number): void {
    if (rowCount * this.rowLength > this.rows.length) this.rows = new Float64Array(rowCount * this.rowLength);
  }

  writeRow(row: number, sampleIndex: number): void {
    const { rows } = this;
    const { columns, y } = this.sample;
    const offset = row * this.rowLength;
    rows[offset] = sampleIndex;
    rows[offset + 1] = y[sampleIndex];
    for (let axis = 0; axis < columns.length; axis++) rows[offset + 2 + axis] = columns[axis][sampleIndex];
  }

  /** Copies `rowCount` rows, starting at `firstRow`, into a buffer from its index `start`. */
  copyRows(firstRow: number, rowCount: number, { sampleIndices, y, columns }: NodeBuffer, start: number): void {
    const { rows, rowLength } = this;
    const end = start + rowCount;
    for (let i = start, offset = firstRow * rowLength; i < end; i++, offset += rowLength) {
      sampleIndices[i] = rows[offset];
      y[i] = rows[offset + 1];
    }
    for (let axis = 0; axis < columns.length; axis++) {
      const column = columns[axis];
      for (let i = start, offset = firstRow * rowLength + 2 + axis; i < end; i++, offset += rowLength)
        column[i] = rows[offset];
    }
  }
}
