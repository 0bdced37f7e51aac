import { randomUUID } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { InputError } from "../../util/errors.js";

// A script whose top level runs plim on a spec that names it would start plim without end. So the scripts that are
// being loaded are listed in the environment, which every process that they start inherits. A script may ignore its
// child's exit status, so the inner plim also leaves a marker file for the outer one.

const VARIABLE = "PLIM_LOADING";

/** By script, the path of its marker. */
type Markers = Record<string, string>;

function createNestingError(script: string): InputError {
  return new InputError(
    `${basename(script)} runs plim at its top level, and plim loads ${basename(script)}, so this would never end. ` +
      "Move the call of plim to another file.",
  );
}

/** Calls `load` with the environment variables that mark `script` as being loaded. */
export async function guardAgainstNesting<Result>(
  script: string,
  load: (environment: Record<string, string>) => Promise<Result>,
): Promise<Result> {
  const outer: Markers = JSON.parse(process.env[VARIABLE] ?? "{}");
  if (script in outer) {
    writeFileSync(outer[script], "");
    throw createNestingError(script);
  }
  const marker = join(tmpdir(), `plim-nested-${randomUUID()}`);
  const loading = load({ [VARIABLE]: JSON.stringify({ ...outer, [script]: marker }) });
  await Promise.allSettled([loading]);
  if (!existsSync(marker)) return loading;
  rmSync(marker);
  throw createNestingError(script);
}

/** The same for a module that is loaded in this process. */
export function guardImportAgainstNesting<Result>(script: string, load: () => Promise<Result>): Promise<Result> {
  return guardAgainstNesting(script, async (environment) => {
    const previous = process.env[VARIABLE];
    Object.assign(process.env, environment);
    try {
      return await load();
    } finally {
      if (previous === undefined) delete process.env[VARIABLE];
      else process.env[VARIABLE] = previous;
    }
  });
}
