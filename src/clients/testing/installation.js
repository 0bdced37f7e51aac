// Builds both packages, and installs them as a user would, into an empty R library and a new virtual environment.
import { execFile } from "node:child_process";
import { existsSync, globSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { ROOT } from "../../testing/sandbox.js";

const runProgram = promisify(execFile);

/** Fills `directory` with links to every program on the PATH but Node's, and returns it. */
function createPathWithoutNode(directory, firstDirectories) {
  mkdirSync(directory);
  const linkedNames = new Set(["node", "nodejs", "npm", "npx", "plim"]);
  for (const source of [...firstDirectories, ...process.env.PATH.split(delimiter)].filter(existsSync)) {
    for (const name of new Set(readdirSync(source)).difference(linkedNames)) {
      linkedNames.add(name);
      symlinkSync(join(source, name), join(directory, name));
    }
  }
  return directory;
}

/** Returns the paths of the installation, the environment variables that use it, and a function that removes it. */
export async function installPackages() {
  const root = mkdtempSync(join(tmpdir(), "plim-clients-"));
  const [packages, library, environment] = ["packages", "R library", "venv"].map((name) => join(root, name));
  await runProgram("npm", ["run", "package", "--", packages], { cwd: ROOT });
  const [[archive], [wheel]] = ["*.tar.gz", "*.whl"].map((pattern) => globSync(join(packages, pattern)));
  const interpreterDirectories = [process.env.PLIM_RSCRIPT, process.env.PLIM_PYTHON].filter(Boolean).map(dirname);
  const env = {
    PATH: createPathWithoutNode(join(root, "bin"), interpreterDirectories),
    LANG: "C.UTF-8",
    // The packages must use their callers' interpreters, and not these.
    PLIM_RSCRIPT: "/bin/false",
    PLIM_PYTHON: "/bin/false",
  };
  const options = { env: { ...process.env, ...env } };
  const python = join(environment, "bin/python");
  mkdirSync(library);
  const installWheel = async () => {
    await runProgram("python3", ["-m", "venv", "--system-site-packages", "--without-pip", environment], options);
    await runProgram(python, ["-m", "pip", "install", "--no-index", wheel], options);
  };
  await Promise.all([runProgram("R", ["CMD", "INSTALL", "-l", library, archive], options), installWheel()]);
  return { archive, library, environment, python, env, remove: () => rmSync(root, { recursive: true, force: true }) };
}
