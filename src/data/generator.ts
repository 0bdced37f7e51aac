import type { z } from "zod";
import type { Json } from "../util/canonical.js";

/** "regression" is a stream of (X, Y) with a known E(Y | X). "columns" is anything that a user's function can be given. */
export type DataKind = "regression" | "columns";

export type Column = Float64Array | Int32Array | boolean[] | (string | null)[];

/** What all data can do. Each kind adds what its methods need. */
export interface ReplicationData {
  /** The data set of size n, as named columns of equal length. */
  columns(n: number): Record<string, Column> | Promise<Record<string, Column>>;
  /** Makes now what would be made when first read, so that a clock can leave it out. A failure waits for that reading. */
  prepare?(n: number): void;
  /** The warnings of the user's function that drew the data set of size n. */
  getWarnings?(n: number): readonly string[];
}

/** One data setting. The harness passes its truth and its data on to the methods without looking at them. */
export interface DataSource<Data extends ReplicationData = ReplicationData> {
  truth?: unknown;
  /** The memory of one replication's data at a sample size. */
  estimateBytes(n: number): number;
  /**
   * The data of some replications, each named by the key of its streams, for these sample sizes in increasing order.
   * They are valid until the next call. `heartbeat` restarts the clock of the time limit.
   */
  generate(keys: Json[][], sizes: number[], heartbeat: () => void): Data[] | Promise<Data[]>;
}

/** What data generators and methods have in common. */
export interface Component {
  name: string;
  description?: string;
  /** Raised whenever a change to plim moves its numbers, so that stored ones are recomputed. 1 if left out. */
  revision?: number;
  /** Runs in each worker before its first replication there, outside the time limit. */
  setUp?(): void | Promise<void>;
  /** Runs in each worker that was set up, when the work is done. */
  tearDown?(): void | Promise<void>;
}

/** The one interface of built-in data models, plugins' models and users' `generate` functions. */
export interface DataGenerator<Settings extends z.ZodObject = z.ZodObject> extends Component {
  kind: "model";
  settings: Settings;
  provides: readonly DataKind[];
  /** The settings that affect only the noise of y, which a `response` function replaces. */
  noiseSettings?: readonly string[];
  /** Throws if the settings make no sense together. */
  open(settings: z.output<Settings>): DataSource;
}
