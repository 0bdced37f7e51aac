import { type Random, stream } from "../../numerics/random.js";
import type { Json } from "../../util/canonical.js";
import type { EventKind } from "../dependencies/events.js";

// JavaScript reaches randomness, files and the environment through globals, which no argument can replace. So while a
// user's code runs, this module knows which stream is its own, and where to record what it uses. A thread runs one such
// call at a time.

/** One stretch of a user's code. */
export class CallContext {
  /** The random numbers that it has drawn. */
  drawCount = 0;
  /** True once it has listed the environment, after which reading a variable says nothing about what it uses. */
  hasListedVariables = false;
  private random?: Random;

  /** `getKey` names its stream, which is made only if it draws. Its events are added to `events`. */
  constructor(
    private readonly getKey: () => Json[],
    private readonly events?: Set<string>,
  ) {}

  drawUniform(): number {
    this.drawCount++;
    this.random ??= stream(...this.getKey());
    return this.random();
  }

  recordEvent(kind: EventKind, value = ""): void {
    this.events?.add(`${kind} ${value}`);
  }
}

let currentContext: CallContext | undefined;

export function getCurrentContext(): CallContext | undefined {
  return currentContext;
}

/** Runs a user's code. If that returns a promise, the context stays current until the promise settles. */
export function runInContext<Result>(context: CallContext, work: () => Result): Result {
  const outer = currentContext;
  const { random } = Math;
  // A library such as seedrandom can replace Math.random, which would then reach every other function.
  const leave = (): void => {
    currentContext = outer;
    if (Math.random !== random) Math.random = random;
  };
  let isPending = false;
  currentContext = context;
  try {
    const result = work();
    if (!(result instanceof Promise)) return result;
    isPending = true;
    return result.finally(leave) as Result;
  } finally {
    if (!isPending) leave();
  }
}

const unseededRandom = Math.random;

/** Uniform on [0, 1), from the current context's stream. */
export function drawUniform(): number {
  return currentContext ? currentContext.drawUniform() : unseededRandom();
}

/** Makes Math.random draw from the current context's stream, until the result is disposed of. */
export function seedMathRandom(): Disposable {
  const previous = Math.random;
  Math.random = drawUniform;
  return {
    [Symbol.dispose]() {
      Math.random = previous;
    },
  };
}
