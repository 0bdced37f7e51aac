import { join } from "node:path";
import type { Task } from "../model/task.js";
import type { Catalog } from "../plan/catalog.js";
import type { Input, LanguageRunner } from "../user-code/runner.js";
import { type ArgumentSource, selectInput } from "../user-code/stages/call-stage.js";
import type { ScriptLanguage } from "../user-code/user-code.js";

const EMPTY_SCRIPTS: Record<ScriptLanguage, string> = { R: "plim_empty.R", Python: "plim_empty.py" };

/**
 * Starts an interpreter that can write a task's values in the format of `language`: that of its last stage in that
 * language, or else one with an empty script.
 */
export async function startNativeRunner(
  catalog: Catalog,
  task: Task,
  language: ScriptLanguage,
): Promise<LanguageRunner> {
  const { runtime } = catalog;
  const callees = catalog.listCallees({ ...task.jobs[0], model: task.model, data: task.data });
  const callee = callees.findLast((one) => one.function.language === language);
  const emptyScript = join(runtime.code.directory, EMPTY_SCRIPTS[language]);
  if (!callee) runtime.code.scripts[emptyScript] = "\n";
  const runner = callee ? runtime.getRunner(callee) : runtime.getScriptRunner(language, emptyScript, []);
  await runner.start();
  return runner;
}

/** The value of `source` in the one replication in hand. Throws the error of the stage that computes it. */
export async function supplyInput(source: ArgumentSource, runner: LanguageRunner): Promise<Input> {
  const supply = await source.supply(runner);
  const [result] = "results" in supply ? supply.results : "result" in supply ? [supply.result] : [];
  if (result && "error" in result) throw result.error;
  return selectInput(supply, [0]);
}
