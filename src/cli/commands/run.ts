import type { StudyResult } from "../../model/result.js";
import type { Shard } from "../../model/shard.js";
import type { Study } from "../../plan/study.js";
import type { RunOptions } from "../../study/options.js";
import { runShard, runStudy } from "../../study/run.js";
import type { CommandContext } from "../context.js";
import { loadStudies, processStudies, type StudyFlags } from "../studies.js";
import { printFailures, printResult } from "../terminal/result.js";

export interface RunFlags extends StudyFlags {
  dryRun?: boolean;
  shard?: Shard;
}

async function runAndPrintShard(terminal: Console, study: Study, shard: Shard, options: RunOptions): Promise<boolean> {
  const { computed, failures } = await runShard(study, shard, options);
  printFailures(terminal, study, failures);
  const state = options.signal?.aborted ? "is incomplete" : "is done";
  terminal.log(
    `${study.name}: shard ${shard.index}/${shard.count} ${state}; ${computed} values computed in this run. plim merge writes the results.`,
  );
  return failures.every(({ allowed }) => allowed);
}

/** Runs one study as `flags` ask. A dry run and a shard have no `result`. */
export async function runAndPrint(
  context: CommandContext,
  study: Study,
  flags: RunFlags,
  options: RunOptions,
): Promise<{ ok: boolean; result?: StudyResult }> {
  const { terminal } = context;
  if (flags.dryRun) {
    const { printDryRun } = await import("./dry-run.js");
    await printDryRun(context, study, options);
    return { ok: true };
  }
  if (flags.shard) return { ok: await runAndPrintShard(terminal, study, flags.shard, options) };
  const result = await runStudy(study, options);
  printResult(terminal, study, result);
  return { ok: result.ok, result };
}

export default async function runRunCommand(
  context: CommandContext,
  paths: string[],
  flags: RunFlags,
): Promise<number> {
  const studies = await loadStudies(context, paths, { ...flags, checkMemory: true });
  return processStudies(context, studies, flags, async (study, options) => {
    const { ok } = await runAndPrint(context, study, flags, options);
    return ok;
  });
}
