import { isDeepStrictEqual } from "node:util";
import { copyDeeply } from "./copy.js";

/** A value that takes longer to copy is copied once, until a call is seen to change it. */
const MAX_COPY_MILLISECONDS = 0.5;

/** Gives calls the result of `setup` or of a truth function, so that none sees what another did to it. */
export class SharedCopy {
  /** Undefined if each call gets a copy of its own. */
  private common?: { value: unknown };

  constructor(private readonly original: unknown) {
    const startTime = performance.now();
    const value = copyDeeply(original);
    if (performance.now() - startTime > MAX_COPY_MILLISECONDS) this.common = { value };
  }

  read(): unknown {
    return this.common ? this.common.value : copyDeeply(this.original);
  }

  /** Returns true if calls have changed the common copy. They must then be made again, and each gets its own. */
  detectChange(): boolean {
    if (!this.common || isDeepStrictEqual(this.common.value, this.original)) return false;
    this.common = undefined;
    return true;
  }
}
