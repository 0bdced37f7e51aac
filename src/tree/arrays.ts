/** A sample in columnar form: one array of coordinates for each axis, and the responses. */
export interface Observations {
  columns: readonly Float64Array[];
  y: Float64Array;
}

/** Sets `output[i] = values[indices[i]]` for each i below `count`. */
export function gatherValues(values: Float64Array, indices: Int32Array, count: number, output: Float64Array): void {
  for (let i = 0; i < count; i++) output[i] = values[indices[i]];
}

/** Returns a copy of `values`, padded with zeros to twice its length. */
export function doubleCapacity<Values extends Int32Array | Float64Array>(values: Values): Values {
  const larger = new (values.constructor as new (length: number) => Values)(2 * values.length);
  larger.set(values);
  return larger;
}
