// `npm run package [-- DIRECTORY]` writes the R package and the Python wheel for this platform, from dist/.
import { execFileSync } from "node:child_process";
import { globSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { isBuildCurrent } from "../build-info.js";
import { writeRPackage } from "./r-package.js";
import { listRuntimeFiles } from "./runtime.js";
import { writeWheel } from "./wheel.js";

const outputDirectory = resolve(process.argv[2] ?? "build/packages");
if (!isBuildCurrent()) execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });
mkdirSync(outputDirectory, { recursive: true });
for (const file of globSync(["plim_*.tar.gz", "plim-*.whl"], { cwd: outputDirectory }))
  rmSync(join(outputDirectory, file));
const runtimeFiles = listRuntimeFiles();
const packages = await Promise.all([writeRPackage, writeWheel].map((write) => write(runtimeFiles, outputDirectory)));
console.log(packages.join("\n"));
