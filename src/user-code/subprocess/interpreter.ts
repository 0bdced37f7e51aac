import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { CrashError, getErrorMessage, InputError } from "../../util/errors.js";
import { readText } from "../../util/read-text.js";
import { Events } from "../dependencies/events.js";
import type { Installation, ScriptLanguage } from "../user-code.js";
import { InterpreterProcess } from "./interpreter-process.js";
import { DIALECTS, findStartupDirectory } from "./languages.js";
import type { Wire } from "./wire.js";

const MAX_SCRIPT_BYTES = 10e6;
const NOT_EXECUTABLE_STATUSES = [126, 127];

/** What any reply may have. Indices count the calls of a batch from 0. */
export interface Reply {
  failed?: Int32Array;
  /** For each failure, the position of the step in which it occurred. */
  failedSteps?: Int32Array;
  causes?: string[];
  traces?: (string | null)[];
  /** An error that ended the batch, and the missing package or the message. */
  fatal?: ["package" | "memory", string] | null;
  warned?: Int32Array;
  warnings?: string[];
  events: Events;
}

/** The interpreter asks for a file's text: its path, then the directories to look in. */
interface TextRequest {
  ask: string[];
}

export interface InterpreterOptions {
  /** The spec's directory. */
  directory: string;
  seed: number;
  /** By path, the text of the scripts in the snapshot. */
  scripts: Record<string, string>;
  /** If true, any other file that the interpreter asks for is added to `scripts`. */
  extendsSnapshot?: boolean;
  environment?: Record<string, string>;
  echo?: boolean;
  shell?: string;
}

/** A script's text: from the snapshot, or else from the first of `directories` that has it. */
export function findScript(
  path: string,
  directories: string[],
  snapshot: Record<string, string>,
): { path: string; text: string } {
  const candidates = directories.map((directory) => resolve(directory, path));
  const match = candidates.find((candidate) => candidate in snapshot || existsSync(candidate)) ?? candidates[0];
  return { path: match, text: snapshot[match] ?? readText(match, MAX_SCRIPT_BYTES).replace(/\r\n?/g, "\n") };
}

/** The user's own R or Python, running plim's glue. Send it one request at a time. */
export class Interpreter {
  private readonly process: InterpreterProcess;
  private readonly program: string;
  private hasReplied = false;

  constructor(
    private readonly language: ScriptLanguage,
    private readonly options: InterpreterOptions,
  ) {
    const dialect = DIALECTS[language];
    const program = process.env[dialect.variable] || dialect.program;
    this.program = program.includes("/") ? resolve(program) : program;
    this.process = new InterpreterProcess({
      title: language,
      command: [this.program, ...dialect.arguments],
      directory: findStartupDirectory(language, options.directory),
      environment: { ...dialect.environment, ...options.environment },
      echo: options.echo ?? false,
      shell: options.shell,
    });
  }

  /** Runs a script's top level, and those of its `contexts`. With `describe`, the reply also describes the script. */
  async load<Extra>(
    script: string,
    { contexts = [], describe = false }: { contexts?: readonly string[]; describe?: boolean },
  ): Promise<Reply & Extra & { installation: Installation }> {
    const { seed, scripts, directory } = this.options;
    const seeds = Int32Array.from(DIALECTS[this.language].createSeed([seed, "loading"]));
    const request = { job: "load", script, contexts, describe, directory, seeds };
    try {
      type Loaded = Extra & Omit<Installation, "version"> & { version: [string] };
      const reply = await this.sendRequest<Loaded>({ ...request, snapshotPaths: Object.keys(scripts) });
      if (reply.causes) throw new InputError(reply.causes[0].trim());
      const { version, libraryPaths, systemPaths } = reply;
      return { ...reply, installation: { version: version[0], libraryPaths, systemPaths } };
    } catch (error) {
      throw error instanceof CrashError ? new InputError(this.explainCrash(error)) : error;
    }
  }

  async sendRequest<Extra>(message: Wire): Promise<Reply & Extra> {
    type Received = (Omit<Reply, "events"> & Extra & { events: string[] }) | TextRequest;
    const startTime = Date.now();
    let received = (await this.process.exchange(message)) as Received;
    this.hasReplied = true;
    while ("ask" in received) received = (await this.process.exchange(this.supplyText(received))) as Received;
    return { ...received, events: new Events(received.events, startTime) };
  }

  measurePeakBytes(): number {
    return this.process.measurePeakBytes();
  }

  close(): Promise<void> {
    return this.process.close();
  }

  private supplyText({ ask: [path, ...directories] }: TextRequest): Wire {
    const { scripts, extendsSnapshot, directory } = this.options;
    try {
      const file = findScript(path, [...directories, directory], scripts);
      if (extendsSnapshot) scripts[file.path] = file.text;
      return file;
    } catch (error) {
      return { error: getErrorMessage(error) };
    }
  }

  /** Why the process ended while it was loading a script. */
  private explainCrash(crash: CrashError): string {
    const { language, program } = this;
    const { variable, requirement } = DIALECTS[language];
    const { output, exitStatus = 0, launchError } = this.process;
    if (launchError)
      return `plim starts ${language} through a POSIX shell, which failed: ${launchError.message}. On Windows, use WSL.`;
    const lastLines = output.trim().split("\n").slice(-3).join("\n  ");
    if (this.hasReplied) return `${crash.message} while it was loading. ${lastLines}`.trim();
    if (NOT_EXECUTABLE_STATUSES.includes(exitStatus))
      return `${program} cannot be run. Install ${language}, or set ${variable} to its path.`;
    return `${program} did not start. plim needs ${requirement}; ${variable} chooses another.\n  ${lastLines}`;
  }
}
