import { closeSync } from "node:fs";
import { EXIT_INTERRUPTED } from "./exit-status.js";

/** npx and shells forward a signal that the terminal has already sent. A signal within this interval is such a duplicate. */
const DEBOUNCE_MILLISECONDS = 500;

/** Aborts on SIGINT, SIGTERM or SIGHUP, so that the command can stop cleanly. A second signal exits at once. */
export function createInterruptSignal(): AbortSignal {
  const controller = new AbortController();
  let abortTime = 0;
  const handleSignal = (): void => {
    if (!controller.signal.aborted) {
      abortTime = performance.now();
      controller.abort();
    } else if (performance.now() - abortTime > DEBOUNCE_MILLISECONDS) process.exit(EXIT_INTERRUPTED);
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, handleSignal);
  // On exit, Node restores the terminal's modes, and aborts if the terminal is closed.
  process.once("SIGHUP", () => process.once("exit", () => [0, 1, 2].forEach(closeSync)));
  return controller.signal;
}

/** Keeps the process alive after EPIPE, EIO or SIGXFSZ, so that it can finish its files or report the error. */
export function ignoreClosedOutput(): void {
  // A reader such as head can close the pipe early, and a terminal can hang up.
  for (const output of [process.stdout, process.stderr]) {
    output.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
    });
  }
  // With a handler, a write beyond ulimit -f fails with EFBIG.
  process.on("SIGXFSZ", () => {});
}
