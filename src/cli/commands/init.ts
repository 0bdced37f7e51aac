import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { Catalog } from "../../plan/catalog.js";
import { createJsonSchema } from "../../plan/json-schema.js";
import { InputError } from "../../util/errors.js";
import { formatSuggestion } from "../../util/suggest.js";
import type { CommandContext } from "../context.js";
import { EXIT_SUCCESS } from "../exit-status.js";
import { setUpNightly } from "../nightly/set-up.js";

const SCHEMA_FILE = "plim.schema.json";

/** The files beside each spec in experiments/examples/, by their extensions. */
const EXAMPLE_EXTENSIONS = {
  "sparse-regression": ["py"],
  "missing-data": ["R"],
  "publication-bias": ["R", "csv"],
  plasmode: ["R"],
  conformal: ["py"],
  "cross-validation": ["R"],
  density: ["ts"],
  calibration: ["R"],
  "critical-values": ["R"],
  "cluster-trial": ["R"],
  "false-discovery": ["py"],
};

/** The files of each kind, relative to experiments/. The spec comes first. */
const TEMPLATE_FILES = new Map([
  ["posterior", ["templates/posterior.yaml"]],
  ["rate", ["templates/rate.yaml"]],
  ["tree", ["templates/tree.yaml"]],
  ["plugin", ["nearest-neighbours.yaml", "nearest-neighbours.ts"]],
  ["r", ["languages/trial.yaml", "languages/trial.R"]],
  ["python", ["languages/welch.yaml", "languages/welch.py"]],
  ["rivals", ["languages/rivals.yaml", "languages/rivals.py"]],
  ...Object.entries(EXAMPLE_EXTENSIONS).map(([kind, extensions]): [string, string[]] => [
    kind,
    ["yaml", ...extensions].map((extension) => `examples/${kind}.${extension}`),
  ]),
  ["nightly", []],
]);

interface Template {
  source: URL;
  destination: string;
}

/** Unless a kind was named, files that need R or Python go to languages/ or examples/, so that `plim run .` needs only Node. */
function listTemplates(kind: string, directory: string, isNamedKind: boolean): Template[] {
  const files = TEMPLATE_FILES.get(kind);
  if (!files) throw new InputError(`there is no kind "${kind}". ${formatSuggestion(kind, [...TEMPLATE_FILES.keys()])}`);
  return files.map((file) => ({
    source: new URL(`../experiments/${file}`, import.meta.url),
    destination: join(directory, !isNamedKind && /^(languages|examples)\//.test(file) ? file : basename(file)),
  }));
}

function writeTemplates(terminal: Console, templates: Template[], directory: string): void {
  const destinations = templates.map(({ destination }) => destination);
  const existingPaths = destinations.filter(existsSync);
  if (existingPaths.length > 0)
    throw new InputError(
      `${existingPaths.join(", ")}: already exists, so nothing was written. Choose other kinds, or another --dir.`,
    );
  const schemaPath = join(directory, SCHEMA_FILE);
  for (const { source, destination } of templates) {
    const schemaComment = `# yaml-language-server: $schema=${relative(dirname(destination), schemaPath)}\n`;
    mkdirSync(dirname(destination), { recursive: true });
    writeFileSync(destination, (destination.endsWith(".yaml") ? schemaComment : "") + readFileSync(source, "utf8"));
  }
  if (!existsSync(schemaPath))
    writeFileSync(schemaPath, `${JSON.stringify(createJsonSchema(new Catalog()), null, 1)}\n`);
  terminal.log(`Wrote ${destinations.join(", ")}, with ${SCHEMA_FILE} for completion in editors.`);
}

export default function runInitCommand(
  { terminal }: CommandContext,
  namedKinds: string[],
  { dir }: { dir: string },
): number {
  const hasNamedKinds = namedKinds.length > 0;
  const kinds = new Set(hasNamedKinds ? namedKinds : TEMPLATE_FILES.keys());
  const templates = [...kinds].flatMap((kind) => listTemplates(kind, dir, hasNamedKinds));
  if (templates.length > 0) writeTemplates(terminal, templates, dir);
  if (kinds.has("nightly")) terminal.log(setUpNightly(dir).join("\n"));
  if (templates.length > 0) terminal.log(`Next: plim run ${templates[0].destination}`);
  return EXIT_SUCCESS;
}
