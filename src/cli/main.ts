import { CommanderError } from "commander";
import { applyEnvironment, type CliIo, createContext } from "./context.js";
import { EXIT_INVALID_INPUT, EXIT_SUCCESS, getExitStatus } from "./exit-status.js";
import { createProgram } from "./program.js";

/** Prints an error of the user's input or of the system, and returns the exit status. Any other error is rethrown. */
function reportError(error: unknown, terminal: Console): number {
  // commander has already printed its message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT_SUCCESS : EXIT_INVALID_INPUT;
  const exitStatus = getExitStatus(error);
  if (exitStatus === undefined) throw error;
  const { message, syscall } = error as NodeJS.ErrnoException;
  terminal.error(
    syscall === "write" ? `Stopped, incomplete: ${message}. The values that were already stored are intact.` : message,
  );
  return exitStatus;
}

/**
 * Runs one command, such as ["run", "study.yaml"], and returns its exit status. `io.cwd` and `io.env` apply to the whole
 * process while it runs, so calls that set them must not overlap.
 */
export async function runCli(argv: readonly string[], io: CliIo): Promise<number> {
  using _environment = applyEnvironment(io);
  const context = createContext(io);
  let exitStatus = EXIT_SUCCESS;
  const program = createProgram(io, async (loadCommand, values) => {
    const { default: runCommand } = await loadCommand();
    exitStatus = await runCommand(context, ...(values as never[]));
  });
  try {
    await program.parseAsync(argv, { from: "user" });
    return exitStatus;
  } catch (error) {
    return reportError(error, context.terminal);
  }
}
