// Writes the Python wheel by the binary distribution format, so that building it needs no Python.
import { hash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createZipArchive, ZipEntry } from "node:zlib";
import { createFile, listFiles, MANIFEST, ROOT } from "./runtime.js";

/** The oldest systems that Node 26 supports: glibc 2.28 and macOS 13.5. pip compares only macOS's major version. */
const PLATFORM_TAGS = {
  "linux-x64": "manylinux_2_28_x86_64",
  "linux-arm64": "manylinux_2_28_aarch64",
  "darwin-x64": "macosx_13_0_x86_64",
  "darwin-arm64": "macosx_13_0_arm64",
};
const METADATA_DIRECTORY = `plim-${MANIFEST.version}.dist-info`;

const METADATA = `Metadata-Version: 2.1
Name: plim
Version: ${MANIFEST.version}
Summary: ${MANIFEST.description}
License: ${MANIFEST.license}
Classifier: Typing :: Typed
Requires-Python: >=3.9
Requires-Dist: numpy
Requires-Dist: pandas

Runs simulation studies from Python, and returns their results as data frames. The wheel contains the plim program and
the Node.js runtime, whose licences are in plim/runtime/licenses.
`;

function getWheelTag() {
  const platform = `${process.platform}-${process.arch}`;
  if (!(platform in PLATFORM_TAGS))
    throw new Error(`The platform must be one of ${Object.keys(PLATFORM_TAGS).join(", ")}, but is ${platform}.`);
  return `py3-none-${PLATFORM_TAGS[platform]}`;
}

/** Yields an entry for each of `files`, and then RECORD, which lists their hashes. */
async function* createEntries(files) {
  const recordPath = `${METADATA_DIRECTORY}/RECORD`;
  const records = [];
  for (const { path, mode, read } of files) {
    const content = read();
    records.push(`${path},sha256=${hash("sha256", content, "base64url")},${content.length}\n`);
    yield ZipEntry.create(path, content, { mode });
  }
  yield ZipEntry.create(recordPath, Buffer.from(`${records.join("")}${recordPath},,\n`), { mode: 0o644 });
}

/** Returns the path of the wheel. */
export async function writeWheel(runtimeFiles, outputDirectory) {
  const tag = getWheelTag();
  const metadata = {
    METADATA,
    WHEEL: `Wheel-Version: 1.0\nGenerator: plim\nRoot-Is-Purelib: false\nTag: ${tag}\n`,
    "entry_points.txt": "[console_scripts]\nplim = plim.__main__:main\n",
  };
  const files = [
    ...listFiles(join(ROOT, "src/clients/python/plim"), "plim"),
    ...runtimeFiles.map((file) => ({ ...file, path: join("plim/runtime", file.path) })),
    createFile(`${METADATA_DIRECTORY}/LICENSE`, { source: join(ROOT, "LICENSE") }),
    ...Object.entries(metadata).map(([name, content]) => createFile(`${METADATA_DIRECTORY}/${name}`, { content })),
  ];
  const wheel = join(outputDirectory, `plim-${MANIFEST.version}-${tag}.whl`);
  await pipeline(createZipArchive(createEntries(files)), createWriteStream(wheel));
  return wheel;
}
