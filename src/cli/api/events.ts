import type { RunProgress } from "../../execution/scheduler.js";
import { formatDuration } from "../../report/format.js";
import { InputError } from "../../util/errors.js";
import type { Diagnostic } from "./spec-text.js";

const PROGRESS_INTERVAL_MILLISECONDS = 200;

function formatDiagnostic({ path, message }: Diagnostic): string {
  const location = path.map((segment) => (typeof segment === "number" ? `[${segment}]` : `.${segment}`)).join("");
  return `spec${location}: ${message}`;
}

/** The errors in a spec that was given as a value, and so has paths in place of lines and columns. */
export class LocatedError extends InputError {
  constructor(readonly diagnostics: Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join("\n"));
  }
}

/** Writes the events of `plim api`, one JSON object on each line. */
export class EventWriter {
  private progressTime = Number.NEGATIVE_INFINITY;

  constructor(private readonly writeText: (text: string) => void) {}

  writeMessage(text: string): void {
    this.writeEvent({ event: "message", text });
  }

  writeProgress(studyName: string, { done, total, secondsLeft }: RunProgress): void {
    const now = performance.now();
    if (done < total && now - this.progressTime < PROGRESS_INTERVAL_MILLISECONDS) return;
    this.progressTime = now;
    const remaining = secondsLeft === undefined || done >= total ? "" : `, about ${formatDuration(secondsLeft)} left`;
    const text = `${studyName}: ${done}/${total} replications${remaining}`;
    this.writeEvent({ event: "progress", done, total, secondsLeft: secondsLeft ?? null, text });
  }

  writeResult(result: object): void {
    this.writeEvent({ event: "result", ...result });
  }

  writeError(kind: "input" | "runtime", message: string, diagnostics: Diagnostic[]): void {
    this.writeEvent({ event: "error", kind, message, diagnostics });
  }

  private writeEvent(event: object): void {
    this.writeText(`${JSON.stringify(event)}\n`);
  }
}
