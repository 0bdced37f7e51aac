import type { Layer } from "../methods/method.js";
import { isTruthSeries } from "../model/estimator.js";
import { type Batch, createEmptyBatch, type Failure, getOutputId, type Job, type Timing } from "../model/task.js";

/** Collects a job's results. `series` is an index into the job's series, and `position` into the task's replications. */
export class BatchBuilder {
  private readonly batch: Batch;
  private readonly warnings = new Map<number, string[]>();
  /** By series, then by name. */
  private readonly outputs = new Map<number, Map<string, Float64Array>>();
  private readonly length: number;
  /** By cell. */
  private readonly milliseconds: Float64Array;

  constructor(
    private readonly job: Job,
    replications: number[],
  ) {
    this.batch = createEmptyBatch(job, replications);
    this.length = replications.length;
    this.milliseconds = new Float64Array(job.cells.length);
  }

  setValue(series: number, position: number, value: number): void {
    this.batch.values[series * this.length + position] = value;
  }

  addFailure(series: number, position: number, failure: Failure): void {
    this.batch.failures.push([series * this.length + position, failure]);
  }

  setWarnings(series: number, position: number, causes: string[]): void {
    this.warnings.set(series * this.length + position, causes);
  }

  /** The series' own value says only that the fit gave its outputs. */
  setOutputs(series: number, position: number, outputs: Record<string, number>): void {
    this.setValue(series, position, 1);
    const byName = this.outputs.getOrInsertComputed(series, () => new Map<string, Float64Array>());
    for (const name in outputs)
      byName.getOrInsertComputed(name, () => new Float64Array(this.length).fill(Number.NaN))[position] = outputs[name];
  }

  addFitPlot(cellId: string, layers: Layer[]): void {
    this.batch.pictures.push([cellId, layers, this.job.fitPlotRevision]);
  }

  addTime(cell: number, milliseconds: number): void {
    this.milliseconds[cell] += milliseconds;
  }

  build(): Batch {
    const { batch, length } = this;
    const outputs = [...this.outputs].flatMap(([series, byName]) =>
      [...byName].map(([name, values]) => ({ id: getOutputId(batch.series[series], name), values })),
    );
    const values = new Float64Array(batch.values.length + outputs.length * length);
    values.set(batch.values);
    for (const [index, output] of outputs.entries()) values.set(output.values, batch.values.length + index * length);
    return {
      ...batch,
      series: [...batch.series, ...outputs.map(({ id }) => id)],
      values,
      timings: this.listTimings(),
      warnings: this.warnings.size > 0 ? [...this.warnings] : undefined,
    };
  }

  private listTimings(): Timing[] {
    return this.job.cells.flatMap(({ series, isolated }, cell): Timing[] => {
      const first = series.find((one) => !isTruthSeries(one));
      const seconds = Number((this.milliseconds[cell] / 1000).toPrecision(4));
      if (!first) return [];
      return [isolated ? [first.id, seconds, this.length, true] : [first.id, seconds, this.length]];
    });
  }
}
