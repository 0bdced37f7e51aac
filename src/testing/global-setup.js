import { execFileSync } from "node:child_process";
import { isBuildCurrent } from "../../scripts/build-info.js";

function buildIfStale() {
  if (!isBuildCurrent()) execFileSync(process.execPath, ["scripts/build.js", "--no-check"], { stdio: "inherit" });
}

/** Worker threads, users' plugins and spawned commands load dist/, so it must match the source under test. */
export default function setUp(project) {
  buildIfStale();
  project.onTestsRerun(buildIfStale);
}
