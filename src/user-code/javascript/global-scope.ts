type Variables = Record<string, string | undefined>;

function setVariables(variables: Variables): void {
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
}

/** Runs `load`, then undoes its changes to the environment. It is for the main thread, whose variables workers inherit. */
export async function preserveVariables<Result>(load: () => Promise<Result>): Promise<Result> {
  const original = { ...process.env };
  try {
    return await load();
  } finally {
    const changedNames = Object.keys({ ...original, ...process.env }).filter(
      (name) => process.env[name] !== original[name],
    );
    setVariables(Object.fromEntries(changedNames.map((name) => [name, original[name]])));
  }
}

/** The values that environment variables had before users' code first set them. */
let overwrittenVariables: Variables = {};

/** Call it before a user's code sets or deletes an environment variable. */
export function saveVariable(name: string, value: string | undefined): void {
  if (!Object.hasOwn(overwrittenVariables, name)) overwrittenVariables[name] = value;
}

/** Undoes what users' code has done to the environment, and returns the values that it had set. */
export function restoreVariables(): Variables {
  const previous = overwrittenVariables;
  const names = Object.keys(previous);
  if (names.length === 0) return previous;
  overwrittenVariables = {};
  const assigned = Object.fromEntries(names.map((name) => [name, process.env[name]]));
  setVariables(previous);
  return assigned;
}

/** Most modules add none, so the two lists are first compared in order, which is quicker than building a set. */
function listAddedGlobals(earlierNames: readonly string[]): string[] {
  const names = Object.getOwnPropertyNames(globalThis);
  if (names.every((name, index) => name === earlierNames[index])) return [];
  return [...new Set(names).difference(new Set(earlierNames))];
}

/**
 * The globals and environment variables of one module. All modules share a thread, so these are in place only while
 * this module's code runs.
 */
export class GlobalScope {
  private globals: PropertyDescriptorMap = {};
  private variables?: Variables;

  /** The variables that the first use leaves, which is the module's loading, are those of every later use. */
  enter(): Disposable {
    const sharedNames = Object.getOwnPropertyNames(globalThis);
    const sharedVariables = Object.fromEntries(
      Object.keys(this.variables ?? {}).map((name) => [name, process.env[name]]),
    );
    Object.defineProperties(globalThis, this.globals);
    setVariables(this.variables ?? {});
    return {
      [Symbol.dispose]: () => {
        const names = listAddedGlobals(sharedNames);
        this.globals = Object.fromEntries(
          names.map((name) => [name, Object.getOwnPropertyDescriptor(globalThis, name) ?? {}]),
        );
        for (const name of names) Reflect.deleteProperty(globalThis, name);
        const assigned = restoreVariables();
        this.variables ??= assigned;
        setVariables(sharedVariables);
      },
    };
  }
}

/** Keeps one scope in place until another is entered, since entering one costs more than a quick call. */
export class ScopeSwitch implements Disposable {
  private current?: { scope: GlobalScope; exit: Disposable };

  enter(scope: GlobalScope): void {
    if (scope === this.current?.scope) return;
    this[Symbol.dispose]();
    this.current = { scope, exit: scope.enter() };
  }

  [Symbol.dispose](): void {
    this.current?.exit[Symbol.dispose]();
    this.current = undefined;
  }
}
