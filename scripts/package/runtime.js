// Lists the files that both packages carry: plim's bundle, the Node runtime, and their licences.
import { existsSync, globSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { EXTERNAL_PACKAGES } from "../external-packages.js";

export const ROOT = join(import.meta.dirname, "../..");
export const MANIFEST = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

const FONT_FILES = ["package.json", "LICENSE", "ttf/DejaVuSans.ttf", "ttf/DejaVuSans-Bold.ttf"];
const LICENCE_FILE = /(^|\/)(LICEN[CS]E|NOTICE|COPYING)[^/]*$/i;
/** Type declarations, source maps, documents, tests, and builds for browsers. */
const UNUSED_FILE = /\.([cm]?ts|map|md|html?)$|(^|\/)(tests?|examples?|docs|benchmark|coverage)\/|\.standalone\.js$/;

/** A file of a package. `source` is the file to copy, unless `content` is given. */
export function createFile(path, { source, content }) {
  const isExecutable = source !== undefined && (statSync(source).mode & 0o100) !== 0;
  return { path, mode: isExecutable ? 0o755 : 0o644, read: () => Buffer.from(content ?? readFileSync(source)) };
}

/** The files under `directory`, except hidden ones, as they appear under `destination`. */
export function listFiles(directory, destination, exclude = []) {
  return globSync("**", { cwd: directory, exclude: ["**/__pycache__", ...exclude] })
    .filter((file) => statSync(join(directory, file)).isFile())
    .sort()
    .map((file) => createFile(join(destination, file), { source: join(directory, file) }));
}

/** The directory in which Node finds the package `name` from `directory`, or undefined if it is not installed. */
function findPackage(name, directory) {
  const candidate = join(directory, "node_modules", name);
  if (existsSync(candidate)) return candidate;
  return relative(ROOT, directory) === "" ? undefined : findPackage(name, dirname(directory));
}

/** The directories of the packages that the bundle imports, and of their dependencies for this platform. */
function listPackageDirectories() {
  const names = EXTERNAL_PACKAGES.filter((name) => name in MANIFEST.dependencies);
  const directories = new Set(names.map((name) => join(ROOT, "node_modules", name)));
  for (const directory of directories) {
    const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
      const found = findPackage(name, directory);
      if (found) directories.add(found);
      else if (!optionalDependencies?.[name]) throw new Error(`${name} is not installed. Run npm ci.`);
    }
  }
  return [...directories];
}

function listDependencyFiles() {
  const fontDirectory = "node_modules/dejavu-fonts-ttf";
  const fonts = FONT_FILES.map((file) =>
    createFile(join(fontDirectory, file), { source: join(ROOT, fontDirectory, file) }),
  );
  const packages = listPackageDirectories().flatMap((directory) =>
    // esbuild's bin/ is a second copy of the executable in its platform's package.
    listFiles(directory, relative(ROOT, directory), [
      "node_modules",
      ...(directory.endsWith("/esbuild") ? ["bin"] : []),
    ]),
  );
  return [...fonts, ...packages.filter(({ path }) => LICENCE_FILE.test(path) || !UNUSED_FILE.test(path))];
}

/** An official build of Node has its licence beside bin/. A package manager may omit it, so the repository has a copy. */
function findNodeLicence(executable) {
  const majorVersion = process.versions.node.split(".")[0];
  const candidates = [join(executable, "../../LICENSE"), join(import.meta.dirname, `NODE-${majorVersion}-LICENSE.txt`)];
  const licence = candidates.find(
    (file) => existsSync(file) && readFileSync(file, "utf8").startsWith("Node.js is licensed"),
  );
  if (!licence) throw new Error(`The licence of Node is in none of ${candidates.join(", ")}.`);
  return licence;
}

/** Throws unless the running Node works on other machines. Homebrew's and conda's builds load their own libraries. */
function assertSelfContainedNode() {
  const sharedLibraries = Object.entries(process.config.variables)
    .filter(([name, value]) => name.startsWith("node_shared") && value === true)
    .map(([name]) => name);
  if (sharedLibraries.length > 0)
    throw new Error(`${process.execPath} was built with ${sharedLibraries.join(", ")}. Use a build from nodejs.org.`);
}

export function listRuntimeFiles() {
  assertSelfContainedNode();
  const executable = realpathSync(process.execPath);
  const dependencies = listDependencyFiles();
  const dependencyLicences = dependencies
    .filter(({ path }) => LICENCE_FILE.test(path))
    .map(({ path, read }) => `${path}\n\n${read()}`);
  const { name, version, type, exports } = MANIFEST;
  return [
    createFile("node", { source: executable }),
    createFile("package.json", { content: JSON.stringify({ name, version, type, exports }, null, 2) }),
    createFile("licenses/plim.txt", { source: join(ROOT, "LICENSE") }),
    createFile("licenses/node.txt", { source: findNodeLicence(executable) }),
    createFile("licenses/bundle.txt", { source: join(ROOT, "dist/BUNDLED-LICENSES.txt") }),
    createFile("licenses/node_modules.txt", { content: dependencyLicences.join("\n\n-----\n\n") }),
    ...listFiles(join(ROOT, "dist"), "dist", ["**/*.d.ts"]),
    // The templates of plim init.
    ...listFiles(join(ROOT, "experiments"), "experiments", ["**/results"]),
    ...dependencies,
  ];
}
