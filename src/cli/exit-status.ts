export const EXIT_SUCCESS = 0;
export const EXIT_FAILURE = 1;
export const EXIT_INVALID_INPUT = 2;
export const EXIT_INTERRUPTED = 130;

const INVALID_PATH_CODES = ["ENOTDIR", "EEXIST", "EISDIR", "ENOENT"];

/** The exit status for an error of the user's input or of the system. Undefined for any other error, which is a bug. */
export function getExitStatus(error: unknown): number | undefined {
  const { name, syscall, code = "" } = error as NodeJS.ErrnoException;
  if (name !== "InputError" && name !== "AccuracyError" && !syscall) return undefined;
  return name === "InputError" || INVALID_PATH_CODES.includes(code) ? EXIT_INVALID_INPUT : EXIT_FAILURE;
}
