import type { RunProgress } from "../execution/scheduler.js";
import type { FigureFormat } from "../report/figures/write-figure.js";

export interface RunOptions {
  /** Results are written to `out`/<study>/. The default is "results". */
  out?: string;
  /** The number of worker threads. The default is one for each core. */
  workers?: number;
  /** True recomputes the stored replications. */
  fresh?: boolean;
  /** False skips the figures, the tables and report.html. */
  report?: boolean;
  /** Figure formats besides SVG. */
  formats?: FigureFormat[];
  /** True replaces another spec's results, and output files that were edited. */
  overwrite?: boolean;
  /** An aborted run keeps its finished replications, and returns an incomplete result. */
  signal?: AbortSignal;
  onProgress?(progress: RunProgress): void;
  onMessage?(message: string): void;
}
