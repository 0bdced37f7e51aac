import type { Command } from "commander";
import type { CommandContext } from "../context.js";
import type { EventWriter } from "./events.js";
import type { StudyRequest } from "./request.js";
import type { Table } from "./table.js";

/** What a command of `plim api` that takes a spec receives. */
export interface Call {
  program: Command;
  context: CommandContext;
  request: StudyRequest;
  events: EventWriter;
  signal: AbortSignal;
}

/** What a command of `plim api` returns. Its fields become those of the result event. */
export interface Outcome {
  name: string;
  ok: boolean;
  /** The result as a terminal shows it. */
  text: string;
  tables?: Record<string, Table>;
  [field: string]: unknown;
}

/** An outcome without its text, which is captured from what the command prints. */
export type PartialOutcome = Pick<Outcome, "name" | "ok" | "tables"> & Record<string, unknown>;
