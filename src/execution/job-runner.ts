import type { ReplicationData } from "../data/generator.js";
import { createFitLayers } from "../methods/fit-plots.js";
import { type BatchFit, type Method, OUTPUTS, type Replication } from "../methods/method.js";
import { isTruthSeries } from "../model/estimator.js";
import type { Settings } from "../model/settings.js";
import type { Batch, Failure, Job, Task, TaskCell } from "../model/task.js";
import { createStreamFactory } from "../numerics/random.js";
import type { Catalog } from "../plan/catalog.js";
import { UserCodeError } from "../user-code/errors.js";
import { NO_WARNINGS } from "../user-code/runner.js";
import type { Runtime } from "../user-code/runtime.js";
import { type CellData, computeTruthOutputs } from "../user-code/stages/truth.js";
import { computeFingerprint } from "../util/canonical.js";
import { CrashError, getErrorMessage } from "../util/errors.js";
import { BatchBuilder } from "./batch-builder.js";
import { findInvalidValue, guardMeasureSettings } from "./measure-checks.js";
import { needsStartAtEachSize, selectDataSet } from "./method-data.js";

export interface JobHooks {
  /** Called as each step that the time limit applies to starts. */
  heartbeat(): void;
  /** Sees each error as it was thrown. */
  onError?(error: unknown): void;
  /** Called when a cell has been fitted to the replications in hand. */
  onCellDone?(cellId: string): void;
}

interface RequestedSeries {
  measure: string;
  settings: Settings;
  /** Among the job's series. */
  index: number;
}

interface TruthSeries extends Pick<RequestedSeries, "index" | "settings"> {
  id: string;
}

interface PreparedCell extends Pick<TaskCell, "isolated" | "id" | "n" | "hasFitPlot" | "views"> {
  /** Among the job's cells. */
  cellIndex: number;
  settings: Settings;
  requested: RequestedSeries[];
  truths: TruthSeries[];
}

/** One replication on its way through a method's cells. */
interface ReplicationState {
  /** Among the task's replications. */
  position: number;
  replication: Replication;
  /** What the cells share. After an error it may be half made, so it is dropped and made again. */
  fitCell?: ReturnType<Required<Method>["start"]>;
  /** About the current cell. */
  warnings: string[];
}

type FitResult = { fit: unknown } | { failure: Failure };

/** Fits one method to the data of a task's replications, and measures the fits. */
export class JobRunner {
  private readonly method: Method;
  private readonly runtime: Runtime;
  private readonly cells: PreparedCell[];
  private readonly dataKey: string;
  private readonly builder: BatchBuilder;

  constructor(
    catalog: Catalog,
    private readonly task: Task,
    readonly job: Job,
    private readonly hooks: JobHooks,
  ) {
    const method = catalog.getMethod(job.method);
    let index = 0;
    this.method = method;
    this.runtime = catalog.runtime;
    this.cells = job.cells.map((cell, cellIndex) => {
      const indexed = cell.series.map((series) => ({ ...series, index: index++ }));
      const { truths = [], measures = [] } = Object.groupBy(indexed, (one) =>
        isTruthSeries(one) ? "truths" : "measures",
      );
      const requested = measures.map(({ measure, settings, index }) => ({
        measure,
        settings: guardMeasureSettings(method, measure, catalog.parseMeasureSettings(method, measure, settings)),
        index,
      }));
      return { ...cell, cellIndex, settings: catalog.parseSettings(method, cell.settings), requested, truths };
    });
    this.dataKey = computeFingerprint([task.model, task.data]);
    this.builder = new BatchBuilder(job, task.replications);
  }

  /** `data` is of the task's replications from position `offset` on. */
  async run(data: ReplicationData[], offset: number): Promise<void> {
    for (const { n, truths } of this.cells)
      for (const series of truths) await this.recordTruths(series, { replications: data, n }, offset);
    if (this.method.fitBatch) return this.runBatched(data.map((one, index) => this.createState(one, offset + index)));
    for (const [index, one] of data.entries()) {
      if (needsStartAtEachSize(this.method, one)) await this.runEachSize(one, offset + index);
      else await this.runReplication(this.createState(one, offset + index), this.cells);
    }
  }

  buildBatch(): Batch {
    return this.builder.build();
  }

  private async recordTruths({ id, index, settings }: TruthSeries, data: CellData, offset: number): Promise<void> {
    for (const [order, result] of (await computeTruthOutputs(this.runtime, id, settings, data)).entries()) {
      const position = offset + order;
      if (result.warnings.length > 0) this.builder.setWarnings(index, position, [...new Set(result.warnings)]);
      if ("value" in result) this.builder.setOutputs(index, position, result.value);
      else this.builder.addFailure(index, position, this.toFailure(undefined, result.error));
    }
  }

  private async runBatched(states: ReplicationState[]): Promise<void> {
    const { heartbeat, onCellDone } = this.hooks;
    for (const cell of this.cells) {
      const { id: cellId, settings, n, requested, isolated } = cell;
      if (isolated) for (const { replication } of states) replication.prepare?.(n);
      const batchSize = this.method.getMaxBatchSize?.(settings, requested) ?? states.length;
      const needsFits = requested.length > 0 || cell.hasFitPlot;
      for (let start = 0; needsFits && start < states.length; start += batchSize) {
        const batch = states.slice(start, start + batchSize);
        const startTime = this.runtime.sharedValues.readClock();
        const fits = await (this.method as Required<Method>).fitBatch({
          replications: batch.map(({ replication }) => replication),
          cellId,
          settings,
          n,
          requested,
          hasFitPlot: batch.some((state) => this.isPlotted(state, cell)),
          isolated,
          heartbeat,
        });
        const results = fits.map((fit, index) => this.measureBatchFit(batch[index], cell, fit));
        this.builder.addTime(cell.cellIndex, this.runtime.sharedValues.readClock() - startTime);
        for (const [index, state] of batch.entries())
          if (this.isPlotted(state, cell)) this.recordFitPlot(state, cell, results[index]);
      }
      onCellDone?.(cellId);
    }
  }

  private measureBatchFit(state: ReplicationState, cell: PreparedCell, fit: BatchFit): FitResult {
    const result = "error" in fit ? { failure: this.toFailure(state, fit.error) } : { fit: fit.value };
    for (const series of cell.requested) this.measure(state, series, result);
    this.recordWarnings(state, cell, fit.warnings);
    return result;
  }

  private async runEachSize(data: ReplicationData, position: number): Promise<void> {
    const common = createStreamFactory([this.task.seed, this.task.replications[position], "data"]);
    for (const [n, cells] of Map.groupBy(this.cells, ({ n }) => n))
      await this.runReplication(this.createState(await selectDataSet(data, n, common), position), cells);
  }

  /** It waits only where the method does, since most never do and each wait costs as much as a trivial fit. */
  private async runReplication(state: ReplicationState, cells: PreparedCell[]): Promise<void> {
    for (const cell of cells) {
      this.hooks.heartbeat();
      if (cell.isolated) {
        state.fitCell = undefined;
        state.replication.prepare?.(cell.n);
      }
      const startTime = performance.now();
      let result: FitResult | undefined;
      for (const series of cell.requested) {
        const pending = result ?? this.fit(state, cell);
        result = this.measure(state, series, pending instanceof Promise ? await pending : pending);
      }
      this.builder.addTime(cell.cellIndex, performance.now() - startTime);
      if (this.isPlotted(state, cell)) this.recordFitPlot(state, cell, result ?? (await this.fit(state, cell)));
      this.recordWarnings(state, cell, state.warnings);
      state.warnings.length = 0;
      this.hooks.onCellDone?.(cell.id);
    }
  }

  private createState(data: ReplicationData, position: number): ReplicationState {
    const key = [this.task.seed, this.task.replications[position], "method", this.method.name, this.dataKey];
    const warnings: string[] = [];
    const warn = (cause: string): void => void warnings.push(String(cause));
    // The spec was refused unless these are the data that the method accepts.
    const replication = { key, random: createStreamFactory(key), warn, ...data } as Replication;
    return { position, replication, warnings };
  }

  private fit(state: ReplicationState, { settings, n, requested }: PreparedCell): FitResult | Promise<FitResult> {
    try {
      state.fitCell ??= (this.method as Required<Method>).start(state.replication);
      const fit = state.fitCell(settings, n, requested);
      if (!(fit instanceof Promise)) return { fit };
      return fit.then(
        (settled) => ({ fit: settled }),
        (error) => ({ failure: this.toFailure(state, error) }),
      );
    } catch (error) {
      return { failure: this.toFailure(state, error) };
    }
  }

  /** Records one series' value. Returns the fit for the next to read, or undefined if it must be made again. */
  private measure(
    state: ReplicationState,
    { index, measure, settings }: RequestedSeries,
    result: FitResult,
  ): FitResult | undefined {
    const { builder, method } = this;
    const { position } = state;
    if ("failure" in result) {
      builder.addFailure(index, position, result.failure);
      return result;
    }
    try {
      if (measure === OUTPUTS) builder.setOutputs(index, position, method.outputs?.(result.fit) ?? {});
      else {
        const value = method.measures[measure].value(result.fit, settings);
        const cause = findInvalidValue(value, method.measures[measure]);
        if (cause) builder.addFailure(index, position, { kind: "not-finite", cause });
        else builder.setValue(index, position, value);
      }
      return result;
    } catch (error) {
      builder.addFailure(index, position, this.toFailure(state, error));
      return undefined;
    }
  }

  /** The warnings about the data come first. */
  private recordWarnings(
    { position, replication }: ReplicationState,
    { n, requested }: PreparedCell,
    warnings: readonly string[],
  ): void {
    const dataWarnings = replication.getWarnings?.(n) ?? NO_WARNINGS;
    if (dataWarnings.length + warnings.length === 0) return;
    const causes = [...new Set([...dataWarnings, ...warnings])];
    for (const { index } of requested) this.builder.setWarnings(index, position, causes);
  }

  private isPlotted({ position }: ReplicationState, { hasFitPlot }: PreparedCell): boolean {
    return !!hasFitPlot && this.task.replications[position] === 1;
  }

  private recordFitPlot(state: ReplicationState, { id, views }: PreparedCell, result: FitResult): void {
    try {
      this.builder.addFitPlot(id, "fit" in result ? createFitLayers(this.method, result.fit, views) : []);
    } catch (error) {
      this.toFailure(state, error);
      this.builder.addFitPlot(id, []);
    }
  }

  /** An error that is not the replication's own is thrown on. */
  private toFailure(state: ReplicationState | undefined, error: unknown): Failure {
    if (error instanceof CrashError || error instanceof UserCodeError) throw error;
    if (state) state.fitCell = undefined;
    this.hooks.onError?.(error);
    return { kind: "error", cause: getErrorMessage(error) };
  }
}
