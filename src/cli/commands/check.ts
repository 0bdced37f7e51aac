import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describeEntry } from "../../baseline/entry.js";
import type { Study } from "../../plan/study.js";
import { markup } from "../../report/markup.js";
import { type CheckOptions, type CheckResult, checkStudy } from "../../study/check.js";
import type { RunOptions } from "../../study/options.js";
import type { CommandContext } from "../context.js";
import { loadStudies, processStudies, type StudyFlags } from "../studies.js";
import { describeChange, describeCheck, hasPassed, listVaryingSettings } from "../terminal/check-result.js";

export type CheckFlags = StudyFlags & CheckOptions & { junit?: string; summary?: string };

function formatJunit(checks: CheckResult[]): string {
  const suites = checks.map((check) => {
    const { name, comparisons, failing, problems } = check;
    const [failed, settingNames] = [new Set(failing), listVaryingSettings(check)];
    const cases = [
      ...comparisons.map((comparison) => ({
        title: describeEntry(comparison.of),
        failure: failed.has(comparison) && describeChange(comparison, settingNames),
      })),
      ...problems.map((problem) => ({ title: problem.split("\n")[0], failure: problem })),
    ];
    return markup`  <testsuite name="${name}" tests="${cases.length}" failures="${failing.length + problems.length}">
${cases.map(({ title, failure }) => markup`    <testcase classname="${name}" name="${title}">${failure && markup`<failure message="${failure}"/>`}</testcase>\n`)}  </testsuite>\n`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="plim check">\n${suites}</testsuites>\n`.text;
}

function formatCheck(check: CheckResult, statistical: boolean): string {
  const { title, details } = describeCheck(check, statistical);
  return [title, ...details].join("\n  ");
}

/** The failures are indented as code, so that users' text is not interpreted as Markdown. */
function formatMarkdownSummary(checks: CheckResult[], statistical: boolean): string {
  const failed = checks.filter((check) => !hasPassed(check));
  const blocks = failed.map((check) => formatCheck(check, statistical).replace(/^/gm, "    "));
  return `${[`## plim check: ${failed.length} of ${checks.length} failed`, ...blocks].join("\n\n")}\n`;
}

export async function checkAndPrint(
  { terminal }: CommandContext,
  study: Study,
  flags: CheckFlags,
  options: RunOptions,
): Promise<{ ok: boolean; check: CheckResult }> {
  const check = await checkStudy(study, { ...flags, ...options });
  terminal.log(formatCheck(check, flags.statistical ?? false));
  return { ok: hasPassed(check), check };
}

/** Writes the files that --junit and --summary name. */
export function writeCheckFiles(checks: CheckResult[], { junit, summary, statistical = false }: CheckFlags): void {
  if (junit) {
    mkdirSync(dirname(junit), { recursive: true });
    writeFileSync(junit, formatJunit(checks));
  }
  if (summary && !checks.every(hasPassed)) {
    mkdirSync(dirname(summary), { recursive: true });
    appendFileSync(summary, formatMarkdownSummary(checks, statistical));
  }
}

export default async function runCheckCommand(
  context: CommandContext,
  paths: string[],
  flags: CheckFlags,
): Promise<number> {
  const checks: CheckResult[] = [];
  const studies = await loadStudies(context, paths, { ...flags, checkMemory: !flags.quick });
  const exitStatus = await processStudies(context, studies, flags, async (study, options) => {
    const { ok, check } = await checkAndPrint(context, study, flags, options);
    checks.push(check);
    return ok;
  });
  writeCheckFiles(checks, flags);
  return exitStatus;
}
