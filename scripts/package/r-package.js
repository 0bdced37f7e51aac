// Writes the R package as `R CMD build` would, so that building it needs no R.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { createFile, listFiles, MANIFEST, ROOT } from "./runtime.js";

const SOURCE_DIRECTORY = join(ROOT, "src/clients/r");

function formatDescription() {
  const time = Temporal.Now.plainDateTimeISO("UTC").toString({ smallestUnit: "second" }).replace("T", " ");
  return `${readFileSync(join(SOURCE_DIRECTORY, "DESCRIPTION"), "utf8")}Version: ${MANIFEST.version}
SystemRequirements: ${process.platform} on ${process.arch}
NeedsCompilation: no
Packaged: ${time} UTC; plim
`;
}

/** R's template of the MIT licence needs only these two fields. */
function formatLicence() {
  const [, year, holder] = /Copyright \(c\) (\d+) (.+)/.exec(readFileSync(join(ROOT, "LICENSE"), "utf8"));
  return `YEAR: ${year}\nCOPYRIGHT HOLDER: ${holder}\n`;
}

/** Returns the path of the package. */
export async function writeRPackage(runtimeFiles, outputDirectory) {
  const runtime = runtimeFiles.map((file) => ({ ...file, path: join("inst/runtime", file.path) }));
  const binaryPaths = runtime.map(({ path }) => path).filter((path) => /\/(node|esbuild)$|\.node$/.test(path));
  const files = [
    ...listFiles(SOURCE_DIRECTORY, "", ["DESCRIPTION"]),
    createFile("DESCRIPTION", { content: formatDescription() }),
    createFile("LICENSE", { content: formatLicence() }),
    createFile("BinaryFiles", { content: `${binaryPaths.join("\n")}\n` }),
    ...runtime,
  ];
  using staging = mkdtempDisposableSync(join(tmpdir(), "plim-package-"));
  for (const { path, mode, read } of files) {
    const destination = join(staging.path, "plim", path);
    mkdirSync(dirname(destination), { recursive: true });
    writeFileSync(destination, read(), { mode });
  }
  const archive = join(outputDirectory, `plim_${MANIFEST.version}.tar.gz`);
  // Without COPYFILE_DISABLE, the tar of macOS adds a hidden file for each file's metadata.
  await promisify(execFile)("tar", ["--format=ustar", "-czf", archive, "-C", staging.path, "plim"], {
    env: { ...process.env, COPYFILE_DISABLE: "1" },
  });
  return archive;
}
