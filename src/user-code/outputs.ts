/** More outputs than this would be a whole fitted model, returned by mistake. */
export const MAX_OUTPUTS = 1000;

export type Outputs = Record<string, number>;

/** An estimator's outputs, from their names and values in the same order. */
export function createOutputs(names: readonly (string | null)[], values: ArrayLike<number>): Outputs {
  if (values.length === 0) throw new Error("returned no numbers");
  if (values.length > MAX_OUTPUTS)
    throw new Error(`returned ${values.length} numbers, past the limit of ${MAX_OUTPUTS}`);
  const outputs: Outputs = {};
  for (let index = 0; index < values.length; index++) {
    const name = names[index];
    if (!name) throw new Error("returned a number without a name. Name each, such as estimate and se");
    if (Object.hasOwn(outputs, name)) throw new Error(`returned two numbers named ${name}`);
    outputs[name] = values[index];
  }
  return outputs;
}
