import { Command, Option } from "commander";
import { build } from "../util/build-info.js";
import type { CliIo, CommandContext } from "./context.js";
import {
  createIntegerParser,
  parseNumber,
  parseSeed,
  parseShard,
  SHARED_OPTIONS,
  type SharedOptionName,
} from "./options.js";

// Each command's module is imported only when the command runs, so --help loads nothing but commander.

/** The default export takes the command's arguments and then its options, and returns the exit status. */
type CommandLoader = () => Promise<{
  default: (context: CommandContext, ...values: never[]) => Promise<number> | number;
}>;

interface CommandDefinition {
  usage: string;
  description: string;
  load: CommandLoader;
  sharedOptions?: SharedOptionName[];
}

type AddCommand = (definition: CommandDefinition, parent?: Command) => Command;

const STUDY_OPTIONS = ["out", "seed", "replications", "timeLimit"] as const;
const OUTPUT_OPTIONS = ["format", "report", "overwrite"] as const;

function addStudyCommands(addCommand: AddCommand): void {
  addCommand({
    usage: "run <spec...>",
    description: "run or resume studies, and write their results and reports",
    load: () => import("./commands/run.js"),
    sharedOptions: [...STUDY_OPTIONS, "workers", ...OUTPUT_OPTIONS],
  })
    .option("--fresh", "recompute the stored replications")
    .option("--dry-run", "list the cells and their stored replications, and estimate the time and memory")
    .option("--shard <i/n>", "compute only the replications j with 1 + (j - 1) mod N = I", parseShard);
  addCommand({
    usage: "report <spec...>",
    description: "regenerate the figures, the tables and report.html, without recomputing",
    load: () => import("./commands/report.js"),
    sharedOptions: ["out", "format", "overwrite"],
  });
  addCommand({
    usage: "check <spec...>",
    description: "recompute studies and compare them with their baselines",
    load: () => import("./commands/check.js"),
    sharedOptions: [...STUDY_OPTIONS, "workers"],
  })
    .option("--baselines <dir>", "the baselines directory", "results/baselines")
    .addOption(new Option("--update", "write the baselines").conflicts(["quick", "statistical"]))
    .option("--overwrite", "with --update, replace the baseline unconditionally")
    .option("--quick", "recompute only the subset that the baseline records for this, and skip the claims")
    .option("--statistical", "accept differences within Monte Carlo error, as after a change of seed or sampler")
    .option("--junit <file>", "also write the result as JUnit XML")
    .option("--summary <file>", "if the check fails, append a Markdown summary to this file");
  addCommand({
    usage: "replay <spec>",
    description: "repeat one replication of one cell in the main thread",
    load: () => import("./commands/replay.js"),
    sharedOptions: ["seed"],
  })
    .requiredOption("--cell <id>", "the cell's id, as printed with a failure or by --dry-run")
    .requiredOption("--replication <j>", "the replication's number, counted from 1", createIntegerParser(1, 1e8))
    .option("--save-data <file>", "write the replication's data set: as .rds, as .pkl, or else as CSV");
  addCommand({
    usage: "merge <spec...>",
    description: "write the results and reports from the replications that shards have stored",
    load: () => import("./commands/merge.js"),
    sharedOptions: [...STUDY_OPTIONS, ...OUTPUT_OPTIONS],
  }).option("--from <dir...>", "other results directories, whose stores are merged too");
  addCommand({
    usage: "submit <spec> [sbatch-options...]",
    description: "run a study as a Slurm job array; put sbatch's options after --",
    load: () => import("./commands/submit.js"),
    sharedOptions: [...STUDY_OPTIONS, "overwrite"],
  }).option("--shards <n>", "the number of tasks in the array", createIntegerParser(1, 1000), 10);
  addCommand({
    usage: "prune <spec...>",
    description: "delete the stored values that the specs no longer use",
    load: () => import("./commands/prune.js"),
    sharedOptions: ["out", "seed"],
  }).option("--dry-run", "count the values without deleting them");
  addCommand({
    usage: "api",
    description: "read a request as JSON from standard input, and write its progress and results as JSON",
    load: () => import("./commands/api.js"),
  });
}

function addSpecCommands(addCommand: AddCommand): void {
  addCommand({
    usage: "init [kind...]",
    description:
      "write example studies (such as r, python or missing-data; see docs/examples.md) and a workflow (nightly); all by default",
    load: () => import("./commands/init.js"),
  }).option("--dir <dir>", "the destination directory", ".");
  addCommand({
    usage: "list [spec]",
    description: "list the methods, measures, families and presets, including those of a spec's plugins",
    load: () => import("./commands/list.js"),
  }).option("--markdown", "print Markdown");
  addCommand({
    usage: "schema [spec]",
    description: "print the JSON Schema of specs, including the definitions of a spec's plugins",
    load: () => import("./commands/schema.js"),
  });
}

function addFitOptions(command: Command): Command {
  const dateOrder = new Option("--date-order <order>", "the order of day, month and year, if the dates are ambiguous");
  const decimal = new Option("--decimal <mark>", "the decimal mark, if the numbers are ambiguous");
  return command
    .requiredOption("--y <column>", "the response")
    .option("--json", "print the summary as JSON")
    .option("--out <dir>", "write the fit, the predictions and a figure to this directory")
    .option("--predict <file>", "predict this file's rows, into new-predictions.csv under --out")
    .option("--overwrite", "replace files under --out that you wrote or edited")
    .option("--seed <s>", "the seed for draws and shuffling", parseSeed, 1)
    .option("--missing <mark...>", "additional strings or numbers that mean a missing value")
    .option("--drop-missing", "drop the rows that have a missing value")
    .addOption(dateOrder.choices(["dmy", "mdy", "ymd"]))
    .addOption(decimal.choices([".", ","]));
}

function addFitCommands(addCommand: AddCommand, fit: Command): void {
  const addFitCommand = (definition: CommandDefinition): Command =>
    addFitOptions(addCommand({ ...definition, sharedOptions: ["format"] }, fit));
  addFitCommand({
    usage: "posterior <file>",
    description: "the exact posterior of a binary response",
    load: () => import("./commands/fit-posterior.js"),
  })
    .requiredOption("--x <column>", "the covariate")
    .option("--trials <column>", "the number of trials, if y counts the successes")
    .addOption(new Option("--success <value>", "the value of y that is a success").conflicts("trials"))
    .option("--nu <yaml>", "the prior on the number of jumps, as in a spec", "{ family: power-law, tail: 1 }")
    .option("--ranks", "map x to [0, 1] by its ranks, not its range")
    .option("--draws <n>", "the number of posterior draws for the band", createIntegerParser(1, 100_000), 1000);

  const growth = new Option(
    "--growth <rule>",
    "grow row by row, or from the root (default: refit, but nested with --k or --keep-order)",
  );
  addFitCommand({
    usage: "tree <file>",
    description: "a regression tree",
    load: () => import("./commands/fit-tree.js"),
  })
    .option("--x <column...>", "the covariates (default: all other columns)")
    .option("--k <formula>", "k(n): a box splits at 8k rows (default: chosen by cross-validation)")
    .addOption(growth.choices(["nested", "refit"]))
    .option("--categories <column...>", "read these covariates as categories, even if they are numeric")
    .option("--q <fraction>", "the largest fraction of a box on one side of a cut (default: 0.7)", parseNumber)
    .option("--keep-order", "do not shuffle the rows");
}

/** Declares the commands and their options. `dispatch` receives the chosen command, with its parsed values. */
export function createProgram(
  { stdout, stderr }: CliIo,
  dispatch: (load: CommandLoader, values: unknown[]) => Promise<void>,
): Command {
  const program = new Command("plim")
    .description("Simulation studies of whether an estimator converges, and how fast.")
    .version(build.version)
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .exitOverride();
  const addCommand: AddCommand = ({ usage, description, load, sharedOptions = [] }, parent = program) => {
    const command = parent.command(usage).description(description);
    for (const name of sharedOptions) command.addOption(SHARED_OPTIONS[name]());
    return command.action((...values) => dispatch(load, values));
  };
  addStudyCommands(addCommand);
  addSpecCommands(addCommand);
  addFitCommands(addCommand, program.command("fit").description("fit an estimator to a CSV file"));
  return program;
}
