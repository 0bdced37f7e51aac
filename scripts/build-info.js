// Identifies the source of a build, for manifests and for the detection of a stale dist/.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, globSync, readFileSync, statSync, writeFileSync } from "node:fs";

const STAMP_FILE = "dist/.stamp";
/** The tests, and the file that the build generates. */
const EXCLUDED_PATTERNS = ["**/*.test.ts", "src/testing", "src/acceptance", "src/posterior/compiled-*.ts"];

function hashFiles(patterns) {
  const hash = createHash("sha256");
  for (const path of globSync(patterns, { exclude: EXCLUDED_PATTERNS }).sort())
    if (statSync(path).isFile()) hash.update(`${path}\0`).update(readFileSync(path));
  return hash.digest("hex").slice(0, 20);
}

function describeCommit() {
  try {
    return execFileSync("git", ["describe", "--always", "--dirty"], { encoding: "utf8", stdio: "pipe" }).trim();
  } catch {
    return null;
  }
}

/** Returns the value of the constant BUILD. `source` is a hash of package.json and of every shipped source file. */
export function getBuildInfo() {
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  return { version, commit: describeCommit(), source: hashFiles(["package.json", "src/**/*.{ts,R,py}"]) };
}

/** Returns a hash of every input of the build. */
export function computeStamp() {
  return hashFiles(["package.json", "package-lock.json", "scripts/*.js", "src/**/*"]);
}

export function writeStamp(stamp) {
  writeFileSync(STAMP_FILE, stamp);
}

export function isBuildCurrent() {
  return existsSync(STAMP_FILE) && readFileSync(STAMP_FILE, "utf8") === computeStamp();
}
