import { Writable } from "node:stream";
import type { Comparison } from "../../baseline/compare.js";
import { describeEntry } from "../../baseline/entry.js";
import { failsRun } from "../../metrics/claims.js";
import { groupFailures } from "../../metrics/failures.js";
import type { StudyResult } from "../../model/result.js";
import type { Study } from "../../plan/study.js";
import type { CheckResult } from "../../study/check.js";
import type { RunOptions } from "../../study/options.js";
import type { CheckFlags } from "../commands/check.js";
import type { RunFlags } from "../commands/run.js";
import { createContext } from "../context.js";
import type { StudyFlags } from "../studies.js";
import { createColumn, listDistinctFields } from "./column-types.js";
import { loadRequestedStudy } from "./load.js";
import { parseRequestOptions } from "./options.js";
import type { Call, Outcome, PartialOutcome } from "./outcome.js";
import { readDirectory } from "./read-directory.js";
import type { Column, Table } from "./table.js";

// The commands of `plim api` that take a spec. Each calls the code of the command line, and captures what that prints.

function createRunOptions(study: Study, flags: StudyFlags, { events, signal }: Call): RunOptions {
  return {
    ...flags,
    formats: flags.format,
    signal,
    onProgress: (progress) => events.writeProgress(study.name, progress),
    onMessage: (message) => events.writeMessage(`${study.name}: ${message}`),
  };
}

/** A caller that assigns the result sees none of its text, so these are sent as messages. */
function listProblems({ failures, analysis }: StudyResult): string[] {
  const [largest, ...others] = groupFailures(failures).filter(({ example }) => !example.allowed);
  const otherCauses = others.length > 0 ? ` (failures lists ${others.length} more)` : "";
  return [
    ...(largest ? [`${largest.fitCount} fit(s) of ${largest.method} failed: ${largest.cause}${otherCauses}`] : []),
    ...analysis.filter(failsRun).map(({ claim }) => `the claim "${claim}" is contradicted`),
  ];
}

async function runRequestedStudy(call: Call): Promise<PartialOutcome> {
  const { context, request, events } = call;
  const { runAndPrint } = await import("../commands/run.js");
  const flags = parseRequestOptions<RunFlags>(call.program, request);
  const study = await loadRequestedStudy(context, request, { ...flags, checkMemory: true });
  const { ok, result } = await runAndPrint(context, study, flags, createRunOptions(study, flags, call));
  const outcome = { name: study.name, ok, specFile: study.input.file };
  if (!result) return outcome;
  for (const problem of listProblems(result)) events.writeMessage(`${study.name}: ${problem}`);
  const { manifest: _manifest, ...contents } = readDirectory(result.directory);
  return { ...outcome, complete: result.complete, computed: result.computed, ...contents };
}

function tabulateComparisons({ comparisons, failing }: CheckResult): Table {
  const failed = new Set(failing);
  const createTextColumn = (name: string, type: Column["type"], getText: (row: Comparison) => string): Column => {
    const fields = comparisons.map(getText);
    return createColumn({ name, type, levels: listDistinctFields(fields) }, fields);
  };
  const createNumberColumn = (name: string, type: Column["type"], getValue: (row: Comparison) => unknown): Column => ({
    name,
    type,
    values: Float64Array.from(comparisons, (row) => Number(getValue(row))),
  });
  const columns = [
    createTextColumn("entry", "text", ({ of }) => describeEntry(of)),
    createTextColumn("row_id", "text", ({ of }) => of.id),
    createTextColumn("verdict", "factor", ({ change }) => change),
    createNumberColumn("baseline", "number", ({ before }) => before?.value),
    createNumberColumn("value", "number", ({ after }) => after?.value),
    createNumberColumn("passed", "logical", (row) => !failed.has(row)),
  ];
  return { rowCount: comparisons.length, columns };
}

async function checkRequestedStudy(call: Call): Promise<PartialOutcome> {
  const { context, request } = call;
  const { checkAndPrint, writeCheckFiles } = await import("../commands/check.js");
  const flags = parseRequestOptions<CheckFlags>(call.program, request);
  const study = await loadRequestedStudy(context, request, { ...flags, checkMemory: !flags.quick });
  const { ok, check } = await checkAndPrint(context, study, flags, createRunOptions(study, flags, call));
  writeCheckFiles([check], flags);
  return {
    name: study.name,
    ok,
    specFile: study.input.file,
    baseline: check.file,
    updated: check.updated,
    problems: check.problems,
    tables: { comparisons: tabulateComparisons(check) },
  };
}

const HANDLERS = {
  run: runRequestedStudy,
  check: checkRequestedStudy,
  replay: async (call: Call) => (await import("./replay.js")).saveRequestedCall(call),
};

export async function handleStudyRequest(call: Call): Promise<Outcome> {
  let text = "";
  const capture = new Writable({
    write(chunk, _encoding, onWritten) {
      text += chunk;
      onWritten();
    },
  });
  const context = createContext({ ...call.context, stdout: capture });
  const outcome = await HANDLERS[call.request.command]({ ...call, context });
  return { ...outcome, text: text.trim() };
}
