import { type Command, CommanderError, type Option } from "commander";
import { snakeCase } from "es-toolkit";
import { InputError } from "../../util/errors.js";
import { formatSuggestion } from "../../util/suggest.js";
import type { StudyRequest } from "./request.js";

function getOptionName(option: Option): string {
  return snakeCase(option.attributeName());
}

function formatArguments(option: Option, value: StudyRequest["options"][string]): string[] {
  if (value === null) return [];
  const name = getOptionName(option);
  if (option.required) {
    if (typeof value === "boolean") throw new InputError(`the option ${name} needs a value, but got ${value}`);
    return [`${option.long}=${value}`];
  }
  if (typeof value !== "boolean")
    throw new InputError(`the option ${name} must be true or false, but got ${JSON.stringify(value)}`);
  return value === option.negate ? [] : [option.long as string];
}

/** Validates a request's options with the parser of the command line, so that the two have the same options and defaults. */
export function parseRequestOptions<Flags>(program: Command, { command: commandName, options }: StudyRequest): Flags {
  const command = program.commands.find((candidate) => candidate.name() === commandName) as Command;
  const argv = Object.entries(options).flatMap(([name, value]) => {
    const option = command.options.find((candidate) => getOptionName(candidate) === name);
    if (option) return formatArguments(option, value);
    const suggestion = formatSuggestion(name, command.options.map(getOptionName));
    throw new InputError(`${commandName} has no option ${name}. ${suggestion}`.trim());
  });
  // Without its action and its output, the command only parses.
  command.action(() => {}).configureOutput({ writeErr: () => {} });
  try {
    return command.parse(["SPEC", ...argv], { from: "user" }).opts() as Flags;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    const renameFlag = (_match: string, flag: string): string => snakeCase(flag);
    throw new InputError(error.message.replace(/^error: /, "").replace(/'--([\w-]+)(?: <[^>]+>)?'/g, renameFlag));
  }
}
