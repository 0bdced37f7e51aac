import { CrashError, InputError } from "../util/errors.js";

/** A fault in the user's code that no replication can get past, so it stops the run. */
export class UserCodeError extends InputError {
  /** `taintsValues` is true if the values that the code has given so far cannot be trusted. */
  constructor(
    message: string,
    readonly taintsValues = false,
  ) {
    super(message);
  }
}

/** The interpreter ran out of memory, or was killed as the system does for lack of it. */
export class OutOfMemoryError extends CrashError {}
