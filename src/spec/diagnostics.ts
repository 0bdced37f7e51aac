import type { LineCounter } from "yaml";
import { InputError } from "../util/errors.js";

/** All the errors in a spec. Each line of the message already starts with FILE:LINE:COLUMN. */
export class SpecError extends InputError {}

interface Diagnostic {
  offset: number;
  /** The scenarios in which the error occurred. */
  scenarios: Set<string>;
}

/** An error that quotes a scenario's value can have another message in each of thousands of rows. */
const MAX_SCENARIO_ERRORS = 20;

/** Collects the errors in one file, so that the user sees all of them at once. */
export class Diagnostics {
  /** Keyed by the formatted message, so an error that every variant of a sweep repeats is reported once. */
  private readonly errors = new Map<string, Diagnostic>();
  private readonly enteredScenarios = new Set<string>();
  private scenario?: string;

  constructor(
    private readonly file: string,
    private readonly lineCounter: LineCounter,
  ) {}

  get hasErrors(): boolean {
    return this.errors.size > 0;
  }

  /** Records an error at the character `offset` of the file. */
  addError(offset: number, message: string): void {
    const { line, col } = this.lineCounter.linePos(offset);
    const text = `${this.file}:${line}:${col}: ${message}`;
    const { scenarios } = this.errors.getOrInsert(text, { offset, scenarios: new Set() });
    if (this.scenario !== undefined) scenarios.add(this.scenario);
  }

  /** Attributes errors to the scenario with this description, until the result is disposed. */
  enterScenario(description: string): Disposable {
    this.scenario = description;
    this.enteredScenarios.add(description);
    return {
      [Symbol.dispose]: () => {
        this.scenario = undefined;
      },
    };
  }

  /** Records an error, and throws it together with the earlier ones. */
  throwError(offset: number, message: string): never {
    this.addError(offset, message);
    throw this.createError();
  }

  throwIfErrors(): void {
    if (this.hasErrors) throw this.createError();
  }

  private createError(): SpecError {
    const inFileOrder = [...this.errors].sort(([, first], [, second]) => first.offset - second.offset);
    let scenarioErrorCount = 0;
    const lines = inFileOrder.flatMap(([message, { scenarios }]) => {
      // An error in every scenario is an error of the spec.
      if (scenarios.size === 0 || scenarios.size === this.enteredScenarios.size) return [message];
      if (++scenarioErrorCount > MAX_SCENARIO_ERRORS) return [];
      const [first] = scenarios;
      return [`${message} (${first}${scenarios.size > 1 ? `, and ${scenarios.size - 1} more` : ""})`];
    });
    const omittedCount = scenarioErrorCount - MAX_SCENARIO_ERRORS;
    if (omittedCount > 0) lines.push(`${this.file}: ${omittedCount} more errors in scenarios are not shown`);
    return new SpecError(lines.join("\n"));
  }
}
