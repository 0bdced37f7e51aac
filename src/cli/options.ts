import { InvalidArgumentError, Option } from "commander";
import type { Shard } from "../model/shard.js";

const FORMATS = ["svg", "png", "pdf", "tex"];

export function parseNumber(text: string): number {
  const value = Number(text.replaceAll("_", ""));
  if (text.trim() === "" || !Number.isFinite(value)) throw new InvalidArgumentError("It must be a number.");
  return value;
}

export function createIntegerParser(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = parseNumber(text);
    if (!Number.isInteger(value) || value < min || value > max)
      throw new InvalidArgumentError(`It must be an integer from ${min} to ${max}.`);
    return value;
  };
}

export const parseSeed: (text: string) => number = createIntegerParser(
  Number.MIN_SAFE_INTEGER,
  Number.MAX_SAFE_INTEGER,
);

export function parseShard(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  if (index < 1 || index > count) throw new InvalidArgumentError("It must be I/N, with I from 1 to N.");
  return { index, count };
}

function parseFormats(text: string, previousFormats: string[] = []): string[] {
  const formats = text.toLowerCase().split(",");
  if (formats.some((format) => !FORMATS.includes(format)))
    throw new InvalidArgumentError("The formats are svg, png, pdf and tex.");
  return [...previousFormats, ...formats];
}

/** Factories of the options that several commands have. */
export const SHARED_OPTIONS = {
  out: () => new Option("--out <dir>", "the results directory").default("results"),
  workers: () =>
    new Option("--workers <n>", "the number of worker threads (default: one for each core)").argParser(
      createIntegerParser(1, 1024),
    ),
  seed: () => new Option("--seed <s>", "override the spec's seed").argParser(parseSeed),
  replications: () =>
    new Option("--replications <r>", "override the spec's replications").argParser(createIntegerParser(1, 1e8)),
  timeLimit: () =>
    new Option("--time-limit <seconds>", "the timeout for one replication of one cell").argParser(parseNumber),
  format: () =>
    new Option("--format <formats>", "figure formats besides SVG: png, pdf, tex, or several as in png,pdf").argParser(
      parseFormats,
    ),
  report: () => new Option("--no-report", "skip the figures, the tables and report.html"),
  overwrite: () =>
    new Option("--overwrite", "replace another spec's results, and output files that you wrote or edited"),
} satisfies Record<string, () => Option>;

export type SharedOptionName = keyof typeof SHARED_OPTIONS;
