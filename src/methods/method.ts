import type { z } from "zod";
import type { Component, DataKind, ReplicationData } from "../data/generator.js";
import type { RegressionData, Streams, Truth } from "../data/model.js";
import type { Json } from "../util/canonical.js";

/** What one replication offers a method: its data, and these. */
export type Replication<Data extends ReplicationData = RegressionData> = Data & {
  /** The method's own randomness. Key it by the values that it serves, such as the settings and n. */
  random: Streams;
  /** How the keys of those streams start, for seeding another generator. */
  key: Json[];
  /** Records a warning about the current cell. Warnings are counted by their text. */
  warn(cause: string): void;
};

/** The measures that are requested of a cell, each with its own settings. */
export type RequestedMeasures<MeasureSettings> = readonly { measure: string; settings: Partial<MeasureSettings> }[];

/** Takes the position of a measure name for the named outputs of a fit, which are stored together. */
export const OUTPUTS = "";

export interface ReferenceLine {
  label: string;
  value: number;
}

export interface Measure<Fit, MeasureSettings> {
  /** Anything but a finite number fails this row of the replication. */
  value(fit: Fit, settings: MeasureSettings): number;
  /** Raised whenever a change to plim moves only this measure. The default is 1. */
  revision?: number;
  description?: string;
  /** The axis title in figures. */
  label?: string;
  /** The measure settings that it reads. */
  by?: readonly (keyof MeasureSettings & string)[];
  /** Computed only when a spec lists it under `measures`. */
  onRequest?: boolean;
  /** It does not read the truth, so it is available for any generator's columns x1, x2, … and y. */
  dataOnly?: boolean;
  /** Its values are 0 or 1, so its mean gets an exact interval. */
  proportion?: boolean;
  /** The minimum and maximum that it can take, such as [0, 1] for a mass. Its intervals then hold for any distribution. */
  bounds?: readonly [number, number];
  /** It is a logarithm or can be negative, so slopes are of the value itself against log n. */
  signed?: boolean;
  /** True where its variance is infinite, so that the median stands in for the mean. */
  heavyTailed?(truth: Truth, settings: MeasureSettings): boolean;
  reference?(truth: Truth, settings: MeasureSettings): ReferenceLine[];
  /** Printed with the results wherever the mean is above 0. */
  warning?: string;
  /** Printed with the results wherever every value is 0. */
  warningAtZero?: string;
}

/** One layer of a fit plot. The default `view` is "fit". */
export type Layer = { view?: string } & (
  | { kind: "points" | "line" | "draw"; label: string; x: number[]; y: number[] }
  | { kind: "band"; label: string; x: number[]; lower: number[]; upper: number[] }
  | { kind: "boxes"; label: string; boxes: [x1: number, x2: number, y1: number, y2: number, value: number][] }
  | { kind: "polygons"; label: string; polygons: { corners: [x: number, y: number][]; value: number }[] }
);

export interface Inspection {
  /** Any of these refuses the spec. */
  errors?: string[];
  /** Shown in the dry run and the report. */
  notes?: string[];
  /** The memory that the cell needs while it runs, apart from the sample. */
  bytes?: number;
  /** The memory that it holds on to while other cells run. */
  keptBytes?: number;
}

/** One cell's fits, for several replications. */
export interface BatchRequest {
  replications: Replication[];
  cellId: string;
  settings: Record<string, unknown>;
  n: number;
  requested: RequestedMeasures<Record<string, unknown>>;
  /** True if one of the fits will be plotted. */
  hasFitPlot: boolean;
  /** If true, the fits share no work with other cells, so that they can be timed. */
  isolated?: boolean;
  /** Restarts the clock of the time limit. */
  heartbeat(): void;
}

export type BatchFit = { warnings: readonly string[] } & ({ value: unknown } | { error: unknown });

/** The one interface of built-in methods, plugins and users' plain functions. */
export interface Method<
  Settings extends z.ZodObject = z.ZodObject,
  MeasureSettings extends z.ZodObject = z.ZodObject,
  Fit = unknown,
  Data extends ReplicationData = RegressionData,
> extends Component {
  kind: "method";
  /** The data that it can be given. "regression" if left out. */
  accepts?: DataKind;
  settings: Settings;
  measureSettings?: MeasureSettings;
  /** The closure keeps what one replication's cells share. It is called with n never decreasing. Fits should be lazy. */
  start?(
    replication: Replication<Data>,
  ): (
    settings: z.output<Settings>,
    n: number,
    requested: RequestedMeasures<z.output<MeasureSettings>>,
  ) => Fit | Promise<Fit>;
  /** In place of `start`, for a method that is faster on many replications at once, as one in another process is. */
  fitBatch?(request: BatchRequest): Promise<BatchFit[]>;
  /** The maximum number of replications in a request to `fitBatch`, for a method whose fits are large. */
  getMaxBatchSize?(settings: z.output<Settings>, requested: RequestedMeasures<z.output<MeasureSettings>>): number;
  measures: Record<string, Measure<Fit, z.output<MeasureSettings>>>;
  /** Named numbers that are all stored, finite or not, so that a measure made of them later refits nothing. */
  outputs?(fit: Fit): Record<string, number>;
  /** Looks at a cell before any work. */
  inspect?(
    settings: z.output<Settings>,
    n: number,
    truth: Truth,
    requested: RequestedMeasures<z.output<MeasureSettings>>,
  ): Inspection;
  picture?(fit: Fit): Layer[];
  /** Further plots of a fit. Each is shown by the kind of figure that has its name. */
  views?: Record<string, (fit: Fit) => Layer[]>;
}

export function defineMethod<
  Settings extends z.ZodObject,
  MeasureSettings extends z.ZodObject,
  Fit,
  Data extends ReplicationData = RegressionData,
>(
  method: Omit<Method<Settings, MeasureSettings, Fit, Data>, "kind" | "fitBatch" | "getMaxBatchSize"> &
    Required<Pick<Method<Settings, MeasureSettings, Fit, Data>, "start">>,
): Method {
  return { kind: "method", ...method } as unknown as Method;
}
