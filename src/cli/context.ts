import { Console } from "node:console";

/** What a caller of `runCli` injects. */
export interface CliIo {
  /** The default is the process's. */
  stdin?: NodeJS.ReadableStream;
  stdout: NodeJS.WritableStream;
  stderr: NodeJS.WritableStream;
  /** The working directory. The default is the process's. */
  cwd?: string;
  /** Environment variables that override the process's. */
  env?: Record<string, string | undefined>;
  /** Called only by commands that can stop cleanly, so that Ctrl-C still kills the others at once. */
  getAbortSignal?(): AbortSignal;
  /** See `StudyInput.catalogModule`. */
  catalogModule?: string;
  /** When the command started, on the clock of `performance.now`. The default is the time of the call. */
  startTime?: number;
}

/** The first argument of every command. */
export interface CommandContext extends CliIo {
  /** Writes to `stdout` and `stderr`. */
  terminal: Console;
  startTime: number;
}

export function createContext(io: CliIo): CommandContext {
  return { ...io, terminal: new Console(io.stdout, io.stderr), startTime: io.startTime ?? performance.now() };
}

function setVariable(name: string, value: string | undefined): void {
  if (value === undefined) delete process.env[name];
  else process.env[name] = value;
}

/**
 * Applies `cwd` and `env` to the process, until the result is disposed of. Users' code, worker threads and interpreters
 * all read them from the process, so they cannot be passed as arguments.
 */
export function applyEnvironment({ cwd, env = {} }: CliIo): Disposable {
  const restorations = new DisposableStack();
  if (cwd !== undefined) {
    const previousDirectory = process.cwd();
    process.chdir(cwd);
    restorations.defer(() => process.chdir(previousDirectory));
  }
  for (const [name, value] of Object.entries(env)) {
    const previousValue = process.env[name];
    setVariable(name, value);
    restorations.defer(() => setVariable(name, previousValue));
  }
  return restorations;
}
