import { appendFileSync, copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { InputError } from "../../util/errors.js";
import { formatCommandLine } from "../../util/shell.js";
import { createPythonSetup, createRSetup, type Project } from "./languages.js";
import { checksDirectory, formatWorkflow, isUnmodifiedWorkflow } from "./workflow.js";

const WORKFLOW_FILE = ".github/workflows/plim-nightly.yml";
/** The installed packages, the store, and the staging directories of a killed run. */
const IGNORED_PATTERNS = ["node_modules/", ".store/", ".staging-*/"];

function isInside(directory: string, path: string): boolean {
  const relativePath = relative(directory, path);
  return relativePath.split(sep)[0] !== ".." && !isAbsolute(relativePath);
}

function readIfExists(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

/** Writes the workflow, unless that would discard the user's edits or stop checking another directory. */
function writeWorkflow(project: Project): string[] {
  const { root, specDirectory } = project;
  const path = join(root, WORKFLOW_FILE);
  const existingText = readIfExists(path)?.replaceAll("\r\n", "\n");
  if (existingText !== undefined && !isUnmodifiedWorkflow(existingText))
    return [`Kept ${path}, which was edited. To get a new one, move it and run plim init nightly again.`];
  if (existingText !== undefined && !checksDirectory(existingText, specDirectory))
    return [
      `Kept ${path}, which checks another directory than ${specDirectory}. To update it, pass that one as --dir.`,
    ];

  const setups = [createRSetup(project), createPythonSetup(project)];
  const setupSteps = setups.flatMap(({ steps }) => steps);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, formatWorkflow(specDirectory, setupSteps));
  const updateCommand = formatCommandLine(["plim", "check", join(root, specDirectory), "--update"]);
  return [
    `Wrote ${path}. Commit it with the baselines from ${updateCommand}.`,
    ...setups.flatMap(({ notes }) => notes),
  ];
}

function updateGitignore(root: string): string[] {
  const path = join(root, ".gitignore");
  const text = readIfExists(path) ?? "";
  const removeTrailingSlash = (pattern: string): string => pattern.trim().replace(/\/$/, "");
  const existingPatterns = new Set(text.split("\n").map(removeTrailingSlash));
  const missingPatterns = IGNORED_PATTERNS.filter((pattern) => !existingPatterns.has(removeTrailingSlash(pattern)));
  if (missingPatterns.length === 0) return [];
  const separator = text === "" || text.endsWith("\n") ? "" : "\n";
  appendFileSync(path, `${separator}${missingPatterns.join("\n")}\n`);
  return [`Added ${missingPatterns.join(", ")} to ${path}.`];
}

/** Copies plim's tarball into the repository if it is outside, where `npm ci` in the workflow could not find it. */
function vendorTarball(root: string): string[] {
  const packageFile = join(root, "package.json");
  const { dependencies, devDependencies } = JSON.parse(readIfExists(packageFile) ?? "{}");
  const specifier: string | undefined = dependencies?.plim ?? devDependencies?.plim;
  const advice = "The workflow needs plim in package.json: npm install its .tgz file here, then run plim init nightly.";
  if (!specifier) return [advice];
  if (!specifier.startsWith("file:")) return [];
  const tarball = resolve(root, specifier.slice("file:".length));
  if (isInside(root, tarball)) return [];
  if (!tarball.endsWith(".tgz") || !existsSync(tarball)) return [advice];

  const vendoredFile = `vendor/${basename(tarball)}`;
  mkdirSync(join(root, "vendor"), { recursive: true });
  copyFileSync(tarball, join(root, vendoredFile));
  for (const path of [packageFile, join(root, "package-lock.json")].filter(existsSync)) {
    const text = readFileSync(path, "utf8");
    writeFileSync(
      path,
      text.replaceAll(JSON.stringify(specifier), () => JSON.stringify(`file:${vendoredFile}`)),
    );
  }
  return [`Copied plim to ${join(root, vendoredFile)} and pointed package.json there, so that CI can install it.`];
}

/** Sets up a nightly check of the specs in `directory`, and returns the messages for the user. */
export function setUpNightly(directory: string): string[] {
  const root = isInside(".", directory) ? "." : directory;
  const specDirectory = relative(root, directory).replaceAll(sep, "/") || ".";
  if (specDirectory.includes("${{"))
    throw new InputError(`--dir ${directory} contains "\${{", which GitHub evaluates as an expression. Rename it.`);
  return [...writeWorkflow({ root, specDirectory }), ...updateGitignore(root), ...vendorTarball(root)];
}
