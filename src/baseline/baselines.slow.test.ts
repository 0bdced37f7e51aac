import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ROOT } from "../testing/sandbox.js";
import { parseBaseline } from "./baseline.js";
import { describeEntry } from "./entry.js";
import { listUnrevisedChanges } from "./revision-guard.js";

const git = (...words) => execFileSync("git", words, { cwd: ROOT, encoding: "utf8", maxBuffer: 1e9 });
const FILES = readdirSync(`${ROOT}/results/baselines`).map((name) => `results/baselines/${name}`);

// This also catches a baseline that was overwritten, or deleted and written again, which `check --update` cannot see.
test.each(FILES)("no value of %s has changed without a new revision, in any commit that had it", (file) => {
  const now = parseBaseline(file, readFileSync(`${ROOT}/${file}`, "utf8"));
  const commits = git("log", "--format=%h", "--diff-filter=AM", "--", file).split("\n").filter(Boolean);
  const moved = commits.flatMap((commit) => {
    const old = parseBaseline(file, git("show", `${commit}:${file}`));
    return ["values", "quick"]
      .flatMap((part) => listUnrevisedChanges(old.getEntries(part, []), now.getEntries(part, [])))
      .map((value) => `since ${commit}: ${describeEntry(value)}`);
  });
  expect(moved).toEqual([]);
});
