/** Invalid user input. The command line prints the message without a stack trace, and exits with status 2. */
export class InputError extends Error {
  override name = "InputError";
}

/** A result cannot be computed to its stated accuracy. */
export class AccuracyError extends Error {
  override name = "AccuracyError";
}

/** A process terminated during a batch, and the replication that caused it is unknown. */
export class CrashError extends Error {
  override name = "CrashError";
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
