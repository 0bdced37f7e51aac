import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { readJson } from "../../output/manifest.js";
import { formatCommandLine } from "../../util/shell.js";

/** A step of a GitHub Actions job. */
export interface Step {
  name?: string;
  if?: string;
  uses?: string;
  with?: Record<string, string | number | boolean>;
  run?: string;
}

export interface Project {
  /** The top of the repository. */
  root: string;
  /** The directory of the specs, as a POSIX path relative to `root`. */
  specDirectory: string;
}

/** The steps that install a language with the project's packages, and what the user must know about them. */
export interface LanguageSetup {
  steps: Step[];
  notes: string[];
}

const NO_SETUP: LanguageSetup = { steps: [], notes: [] };
/** In order of precedence within one directory. */
const PYTHON_DEPENDENCY_FILES = ["uv.lock", "requirements.txt", "pyproject.toml"];

/** Searches from the spec directory up to the root, and returns the path of the first match relative to the root. */
function findNearestFile({ root, specDirectory }: Project, names: string[]): string | undefined {
  for (let directory = specDirectory; ; directory = posix.dirname(directory)) {
    const match = names.map((name) => posix.join(directory, name)).find((file) => existsSync(join(root, file)));
    if (match || directory === ".") return match;
  }
}

/** Searches the specs as text, so that no user code runs and an unfinished spec is no obstacle. */
function specsMatch({ root, specDirectory }: Project, pattern: RegExp): boolean {
  const directory = join(root, specDirectory);
  if (!existsSync(directory)) return false;
  return readdirSync(directory)
    .filter((file) => /\.ya?ml$/i.test(file))
    .some((file) => pattern.test(readFileSync(join(directory, file), "utf8")));
}

function createSetupRStep(version: string): Step {
  return { uses: "r-lib/actions/setup-r@v2", with: { "r-version": version, "use-public-rspm": true } };
}

/** Installs R if the project has a renv.lock, or if a spec names an R function. */
export function createRSetup(project: Project): LanguageSetup {
  const lockFile = findNearestFile(project, ["renv.lock"]);
  if (lockFile) {
    const directory = posix.dirname(lockFile);
    const lock = readJson(join(project.root, lockFile)) as { R?: { Version?: string } } | undefined;
    // The value "renv" makes the action read the version from the lock file at the top of the repository.
    const version = directory === "." ? "renv" : (lock?.R?.Version ?? "release");
    const restoreStep = { uses: "r-lib/actions/setup-renv@v2", with: { "working-directory": directory } };
    return {
      steps: [createSetupRStep(version), restoreStep],
      notes: [`It installs R and the packages in ${lockFile}.`],
    };
  }
  if (!specsMatch(project, /\.R#/i)) return NO_SETUP;
  const installStep = {
    name: "Install the R packages that the scripts use",
    run: `Rscript -e 'install.packages("renv")'
Rscript -e 'missing <- setdiff(renv::dependencies()$Package, rownames(installed.packages()))
  if (length(missing) > 0) install.packages(missing)'
`,
  };
  return {
    steps: [createSetupRStep("release"), installStep],
    notes: [
      "It installs the latest R, and the latest version of each package that your scripts use. To fix the versions, run renv::init() and then plim init nightly.",
    ],
  };
}

function listPythonInstallCommands({ root }: Project, dependencyFile: string): string[] {
  const directory = posix.dirname(dependencyFile);
  const name = posix.basename(dependencyFile);
  if (name === "uv.lock") {
    const interpreter = formatCommandLine([posix.join(directory, ".venv/bin/python")]);
    return [
      "python -m pip install uv",
      `uv sync --locked --directory ${formatCommandLine([directory])}`,
      `echo "PLIM_PYTHON=$PWD/"${interpreter} >> "$GITHUB_ENV"`,
    ];
  }
  // Paths inside a dependency file are relative to its directory. plim's own Python code needs numpy.
  const changeDirectory = directory === "." ? [] : [formatCommandLine(["cd", directory])];
  if (name === "requirements.txt") return [...changeDirectory, "python -m pip install -r requirements.txt numpy"];
  const isInstallable = /^\[build-system\]/m.test(readFileSync(join(root, dependencyFile), "utf8"));
  if (isInstallable) return [...changeDirectory, "python -m pip install -e . numpy"];
  return [...changeDirectory, "python -m pip install uv", "uv pip install --system -r pyproject.toml numpy"];
}

/** Installs Python if the project lists Python dependencies, or if a spec names a Python function. */
export function createPythonSetup(project: Project): LanguageSetup {
  const dependencyFile = findNearestFile(project, PYTHON_DEPENDENCY_FILES);
  if (!dependencyFile && !specsMatch(project, /\.py#/i)) return NO_SETUP;
  const versionFile = findNearestFile(project, [".python-version"]);
  const version: Step["with"] = versionFile ? { "python-version-file": versionFile } : { "python-version": "3.x" };
  const commands = listPythonInstallCommands(project, dependencyFile ?? "requirements.txt");
  const note = dependencyFile
    ? `It installs Python and the packages in ${dependencyFile}.`
    : "It installs Python and the packages in requirements.txt, which does not exist yet. Create it with: python3 -m pip freeze > requirements.txt";
  return {
    steps: [
      { uses: "actions/setup-python@v7", with: version },
      { name: "Install the Python packages", run: `${commands.join("\n")}\n` },
    ],
    notes: [note],
  };
}
