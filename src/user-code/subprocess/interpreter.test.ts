import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { createSandbox } from "../../testing/sandbox.js";
import { Interpreter } from "./interpreter.js";
import { findStartupDirectory } from "./languages.js";

test("the error for a missing shell names the shell instead of R", async () => {
  const interpreter = new Interpreter("R", {
    directory: createSandbox().dir,
    seed: 1,
    scripts: {},
    shell: "/no/such/sh",
  });
  await expect(interpreter.load("own.R", {})).rejects.toThrow(/through a POSIX shell.*\/no\/such\/sh ENOENT/);
});

test("R starts in the nearest directory above the spec that has a profile", () => {
  const sandbox = createSandbox({ ".Rprofile": "", "project/.Rprofile": "", "project/a/b/study.yaml": "" });
  expect(findStartupDirectory("R", sandbox.getPath("project/a/b"))).toBe(sandbox.getPath("project"));
});

test("a profile in a directory that anyone can write to is not run", () => {
  const sandbox = createSandbox({ "public/.Rprofile": "", "public/project/study.yaml": "" });
  chmodSync(sandbox.getPath("public"), 0o777);
  expect(findStartupDirectory("R", sandbox.getPath("public/project"))).toBe(sandbox.getPath("public/project"));
});
