// The interface for defining a regression model or a family of true functions.
import type { z } from "zod";
import type { Random } from "../numerics/random.js";
import type { Component, DataGenerator, DataSource } from "./generator.js";
import { containsRandomFunction, drawSettings } from "./random-functions.js";
import { createRegressionSource, type ReplicationModel } from "./regression-source.js";
import type { ObservationWriter, RegressionData, Streams, TrueFunction, Truth } from "./types.js";

export type { RegressionData, Sample, Streams, TrueFunction, Truth } from "./types.js";

/** A joint distribution of (X, Y) with a known E(Y | X), whose observations are generated sequentially. */
export interface RegressionModel<Settings extends z.ZodObject = z.ZodObject>
  extends Component,
    Pick<DataGenerator, "noiseSettings"> {
  settings: Settings;
  /** Throws if the settings are inconsistent. */
  truth(settings: z.output<Settings>): Truth;
  start(replication: { settings: z.output<Settings>; truth: Truth; random: Streams }): ObservationWriter;
}

export type DataModel<Settings extends z.ZodObject = z.ZodObject> = RegressionModel<Settings> & DataGenerator<Settings>;

export function defineModel<Settings extends z.ZodObject>(model: RegressionModel<Settings>): DataModel<Settings> {
  return {
    ...model,
    kind: "model",
    provides: ["regression", "columns"],
    open: (settings) => openModel(model, settings),
  };
}

function openModel<Settings extends z.ZodObject>(
  model: RegressionModel<Settings>,
  cellSettings: z.output<Settings>,
): DataSource<RegressionData> {
  // A truth is frozen because methods share it.
  const createTruth = (settings: z.output<Settings>): Truth => Object.freeze(model.truth(settings));
  const bindModel = (settings: z.output<Settings>, truth: Truth, random: Streams): ReplicationModel => ({
    truth,
    createWriter: () => model.start({ settings, truth, random }),
  });
  const cellTruth = createTruth(cellSettings);
  if (!containsRandomFunction(cellSettings))
    return createRegressionSource(cellTruth, (random) => bindModel(cellSettings, cellTruth, random));
  return createRegressionSource({ ...cellTruth, isExampleDraw: true }, (random) => {
    const drawnSettings = drawSettings(cellSettings, (...key) => random("truth", ...key));
    return bindModel(drawnSettings, createTruth(drawnSettings), random);
  });
}

/** A family of true functions, for use as `f0` or `h`. */
export interface FunctionFamily<Settings extends z.ZodObject = z.ZodObject> {
  kind: "function";
  name: string;
  description?: string;
  settings: Settings;
  /** Incremented whenever a change to plim alters the function's values. The default is 1. */
  revision?: number;
  /** If true, `make` is called for each replication, and draws that replication's function from `random`. */
  drawn?: boolean;
  make(settings: z.output<Settings>, random: Random): TrueFunction;
}

export function defineFunction<Settings extends z.ZodObject>(
  family: Omit<FunctionFamily<Settings>, "kind">,
): FunctionFamily<Settings> {
  return { kind: "function", ...family };
}

/** An invalid value of `setting`. The spec loader reports it at that setting's location, after its name and value. */
export class SettingError extends Error {
  constructor(
    readonly setting: string,
    message: string,
  ) {
    super(message);
  }
}
