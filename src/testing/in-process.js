import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
// esbuild keeps the working directory in which it is first loaded, which must not be a sandbox that is later removed.
import "esbuild";
import { runCli } from "../cli/main.ts";

/** Calls `runCli` from source, and returns its exit status and output as a spawned process would give them. */
export async function runInProcess(argv, io) {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const [stdoutText, stderrText] = [text(stdout), text(stderr)];
  const status = await runCli(argv, { ...io, stdout, stderr });
  stdout.end();
  stderr.end();
  return { status, stdout: await stdoutText, stderr: await stderrText };
}

let pendingCommand;

/** Throws if a command is running, which means that the test did not await it. */
export function assertNoPendingCommand() {
  if (pendingCommand) throw new Error(`await is missing: plim ${pendingCommand.argv.join(" ")} is still running`);
}

/** Fails the test that left a command running, after waiting for it so that the next test starts clean. */
export async function drainPendingCommand() {
  const command = pendingCommand;
  if (!command) return;
  await Promise.allSettled([command.result]);
  throw new Error(`await is missing: plim ${command.argv.join(" ")} outlived its test`);
}

/** Returns the promise of `runCommand()`, guarded so that reading a result from the promise itself throws. */
export function trackCommand(argv, runCommand) {
  assertNoPendingCommand();
  const result = runCommand().finally(() => {
    pendingCommand = undefined;
  });
  pendingCommand = { argv, result };
  for (const field of ["status", "stdout", "stderr"]) {
    Object.defineProperty(result, field, {
      get() {
        throw new Error(`await is missing: ${field} was read from the promise of plim ${argv.join(" ")}`);
      },
    });
  }
  return result;
}
