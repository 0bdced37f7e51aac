// A replication of a regression model is one sequence of observations, and its sample of size n is the first n of them.
import { createStreamFactory } from "../numerics/random.js";
import type { Json } from "../util/canonical.js";
import type { DataSource } from "./generator.js";
import type { ObservationWriter, RegressionData, Sample, Streams, Truth } from "./types.js";

/** A regression model, bound to the settings and random streams of one replication. */
export interface ReplicationModel {
  truth: Truth;
  createWriter(): ObservationWriter;
}

/** Applies `transform` to each column of `sample`, and to y. */
export function mapSample(sample: Sample, transform: (values: Float64Array) => Float64Array): Sample {
  const columns = sample.columns.map(transform);
  return { columns, x: columns[0], y: transform(sample.y) };
}

export function createRegressionColumns({ columns, y }: Sample): Record<string, Float64Array> {
  return { ...Object.fromEntries(columns.map((column, axis) => [`x${axis + 1}`, column])), y };
}

/** Returns views of `memory` for y and then d columns, each of `length` observations. */
function createSampleViews(memory: Float64Array, d: number, length: number): Sample {
  const columns: Float64Array[] = [];
  for (let block = 1; block <= d; block++) columns.push(memory.subarray(block * length, (block + 1) * length));
  return { columns, x: columns[0], y: memory.subarray(0, length) };
}

function extendSample(sample: Sample, length: number): Sample {
  return mapSample(sample, (values) => {
    const extended = new Float64Array(length);
    extended.set(values);
    return extended;
  });
}

/** Returns `sample(n)`, which generates observations on demand. It reallocates `initialBuffer` if n exceeds its length. */
function createLazySample(createWriter: () => ObservationWriter, initialBuffer: Sample): (n: number) => Sample {
  let buffer = initialBuffer;
  let writeObservations: ObservationWriter | undefined;
  let generatedCount = 0;
  let failure: { error: unknown } | undefined;
  return (n) => {
    if (!Number.isSafeInteger(n) || n < 0) throw new Error(`sample(n) needs a nonnegative integer, but n is ${n}`);
    if (n > buffer.y.length) buffer = extendSample(buffer, n);
    if (n > generatedCount) {
      // A writer that threw has consumed random numbers, so it cannot resume reproducibly.
      if (failure) throw failure.error;
      try {
        writeObservations ??= createWriter();
        writeObservations(buffer, generatedCount, n);
      } catch (error) {
        failure = { error };
        throw error;
      }
      generatedCount = n;
    }
    return mapSample(buffer, (values) => values.subarray(0, n));
  };
}

/** Returns an allocator that reuses its previous array, which the garbage collector would free too late at n = 1e7. */
function createReusingAllocator(): (length: number) => Float64Array {
  let previous: WeakRef<Float64Array> | undefined;
  return (length) => {
    const reusable = previous?.deref();
    if (reusable?.length === length) return reusable.fill(0);
    const memory = new Float64Array(length);
    previous = new WeakRef(memory);
    return memory;
  };
}

function createRegressionData(
  { truth, createWriter }: ReplicationModel,
  common: Streams,
  buffer: Sample,
): RegressionData {
  const sample = createLazySample(createWriter, buffer);
  return {
    truth,
    largest: buffer.y.length,
    sample,
    columns: (n) => createRegressionColumns(sample(n)),
    prepare(n) {
      try {
        sample(n);
      } catch {
        // `sample` throws the error again when a method reads the data.
      }
    },
    common,
  };
}

/** Creates the data source of one data setting. `cellTruth` is the truth that the plan uses, before any replication. */
export function createRegressionSource(
  cellTruth: Truth,
  bindModel: (random: Streams) => ReplicationModel,
): DataSource<RegressionData> {
  const { d } = cellTruth;
  const allocateMemory = createReusingAllocator();
  /** If drawing the truth throws, the error is deferred to each method that reads this replication's data. */
  const bindModelOrDeferError = (random: Streams): ReplicationModel => {
    try {
      return bindModel(random);
    } catch (error) {
      const throwError = (): never => {
        throw error;
      };
      return { truth: { ...cellTruth, mean: throwError }, createWriter: throwError };
    }
  };
  return {
    truth: cellTruth,
    estimateBytes: (n) => Float64Array.BYTES_PER_ELEMENT * (d + 1) * n,
    generate(keys: Json[][], sizes: number[]) {
      const maxN = sizes[sizes.length - 1];
      const stride = (d + 1) * maxN;
      const memory = allocateMemory(keys.length * stride);
      return keys.map((key, i) => {
        const random = createStreamFactory(key);
        const buffer = createSampleViews(memory.subarray(i * stride, (i + 1) * stride), d, maxN);
        return createRegressionData(bindModelOrDeferError(random), random, buffer);
      });
    },
  };
}
