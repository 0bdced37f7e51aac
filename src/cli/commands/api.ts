import type { Command } from "commander";
import { getErrorMessage } from "../../util/errors.js";
import { EventWriter, LocatedError } from "../api/events.js";
import type { Call, Outcome } from "../api/outcome.js";
import { type ApiRequest, RequestReader } from "../api/request.js";
import { encodeTables } from "../api/table.js";
import type { CommandContext } from "../context.js";
import { EXIT_FAILURE, EXIT_INTERRUPTED, EXIT_INVALID_INPUT, EXIT_SUCCESS, getExitStatus } from "../exit-status.js";

/** What users' JavaScript prints goes to standard error until the result is disposed of, so that the output stays JSON. */
function reserveStandardOutput({ stdout, stderr }: CommandContext): Disposable & { write(text: string): void } {
  const write = stdout.write;
  stdout.write = stderr.write.bind(stderr);
  return {
    write: (text) => void write.call(stdout, text),
    [Symbol.dispose]() {
      stdout.write = write;
    },
  };
}

async function handleRequest(request: ApiRequest, call: Omit<Call, "request">): Promise<Outcome> {
  if (request.command === "read") return (await import("../api/read.js")).readFinishedStudy(request.directory);
  return (await import("../api/studies.js")).handleStudyRequest({ ...call, request });
}

export default async function runApiCommand(
  context: CommandContext,
  _flags: object,
  command: Command,
): Promise<number> {
  using output = reserveStandardOutput(context);
  using reader = new RequestReader(context.stdin ?? process.stdin);
  const events = new EventWriter(output.write);
  try {
    const request = await reader.read();
    const signals = [context.getAbortSignal?.(), request.interruptOnClose ? reader.closeSignal : undefined];
    const signal = AbortSignal.any(signals.filter((source) => source !== undefined));
    const program = command.parent as Command;
    const { tables = {}, ...outcome } = await handleRequest(request, { program, context, events, signal });
    const interrupted = signal.aborted;
    events.writeResult({ ...outcome, interrupted, tables: encodeTables(tables, request.binaryFile) });
    if (interrupted) return EXIT_INTERRUPTED;
    return outcome.ok ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (error) {
    const exitStatus = getExitStatus(error);
    const message = exitStatus === undefined && error instanceof Error ? error.stack : undefined;
    const diagnostics = error instanceof LocatedError ? error.diagnostics : [];
    const kind = exitStatus === EXIT_INVALID_INPUT ? "input" : "runtime";
    events.writeError(kind, message ?? getErrorMessage(error), diagnostics);
    return exitStatus ?? EXIT_FAILURE;
  }
}
