import { dirname } from "node:path";
import { addTruthToTask, saveCall } from "../../execution/save-call.js";
import { InputError } from "../../util/errors.js";
import { prepareReplay, type ReplayFlags } from "../commands/replay.js";
import { loadRequestedStudy } from "./load.js";
import { parseRequestOptions } from "./options.js";
import type { Call, PartialOutcome } from "./outcome.js";

/** The command `replay`, which saves one call for `load_replication`. */
export async function saveRequestedCall({ program, context, request }: Call): Promise<PartialOutcome> {
  const { language, file, stage } = request;
  if (!language || !file) throw new InputError("the command replay needs the fields language and file");
  const flags = parseRequestOptions<ReplayFlags>(program, request);
  if (flags.saveData) throw new InputError("replay has no option save_data here, since it writes to file");
  const study = await loadRequestedStudy(context, request, { seed: flags.seed });
  await using replay = await prepareReplay(study, flags, { echo: false });
  const { catalog, executor, cell } = replay;
  const task = addTruthToTask(replay.task, study, cell);
  await executor.setUp(task);
  await saveCall(catalog, executor, task, { language, file, stage });
  return { name: study.name, ok: true, directories: [...new Set(Object.keys(study.input.scripts).map(dirname))] };
}
