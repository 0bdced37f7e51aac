import { importBundle, listFunctions, type PlainFunction } from "./loader.js";
import { TopLevelGenerators } from "./top-level-generators.js";

/** A bundle in which each of the user's top-level functions sets a flag when it runs. */
export interface InstrumentedCode {
  /** It exports the flags as `__plimFlags`, and calls the global `__plimAdopt` on what may be a random generator. */
  code: string;
  /** The name of the function behind each flag. */
  flagNames: string[];
}

export interface InstrumentedModule {
  functions: Record<string, PlainFunction>;
  /** The top-level functions that ran while it loaded. */
  usedAtLoad: string[];
  /** The top-level functions that have run since the last call. */
  takeUsedNames(): string[];
}

/** Loads a new instance of a module. Load one at a time, since they share a global while they do. */
export async function loadInstrumentedModule(
  file: string,
  { code, flagNames }: InstrumentedCode,
  seed: number,
  events?: Set<string>,
): Promise<InstrumentedModule> {
  const generators = new TopLevelGenerators();
  Reflect.set(globalThis, "__plimAdopt", generators.adopt);
  try {
    const module = await importBundle({ file, code }, seed, events);
    const flags = module.__plimFlags as Uint8Array;
    const takeUsedNames = (): string[] => {
      const names = flagNames.filter((_, index) => flags[index]);
      flags.fill(0);
      return names;
    };
    return { functions: listFunctions(module), usedAtLoad: takeUsedNames(), takeUsedNames };
  } finally {
    generators.isLoading = false;
    Reflect.deleteProperty(globalThis, "__plimAdopt");
  }
}
