import { CallContext, drawUniform, getCurrentContext, runInContext } from "./call-context.js";

// A generator that a module makes as it loads, such as `const rng = seedrandom("a")`, would give every worker the same
// numbers. Its state is out of reach, so during a call it is replaced by the call's own stream. That is done only where
// it changes no distribution: for a function whose results are shown to be uniform on [0, 1).

const SAMPLE_SIZE = 100_000;
/** A uniform sample's Kolmogorov distance exceeds this with probability 2 exp(−2 · 100,000 · 0.01²) = 4e-9. */
const MAX_DISTANCE = 0.01;

function isUnitNumber(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value < 1;
}

function isUniform(draw: () => unknown): boolean {
  const sample = new Float64Array(SAMPLE_SIZE);
  for (let index = 0; index < SAMPLE_SIZE; index++) {
    const value = draw();
    if (!isUnitNumber(value) || value === sample[index - 1]) return false;
    sample[index] = value;
  }
  return sample.sort().every((value, index) => Math.abs(value - index / SAMPLE_SIZE) < MAX_DISTANCE);
}

/** Replaces the module-level generators of one module, once it has loaded. */
export class TopLevelGenerators {
  isLoading = true;

  readonly adopt = (value: unknown): unknown => {
    if (typeof value !== "function" || value.length > 0) return value;
    let isReplaced: boolean | undefined;
    return new Proxy(value, {
      apply: (original, self, parameters) => {
        const context = getCurrentContext();
        const callOriginal = (): unknown => Reflect.apply(original, self, parameters);
        if (this.isLoading || !context || parameters.length > 0 || isReplaced === false) return callOriginal();
        if (isReplaced) return drawUniform();
        const drawCount = context.drawCount;
        const result = callOriginal();
        const hasOwnState = context.drawCount === drawCount && isUnitNumber(result);
        isReplaced = hasOwnState && runInContext(new CallContext(() => ["loading"]), () => isUniform(callOriginal));
        return isReplaced ? drawUniform() : result;
      },
    });
  };
}
