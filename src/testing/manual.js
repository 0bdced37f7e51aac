import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { createSandbox, ROOT } from "./sandbox.js";

export const readPage = (page) => readFileSync(join(ROOT, page), "utf8");

/** Returns the last file name that the text mentions before `index`. */
function findFileName(text, index) {
  const mentions = [...text.slice(0, index).matchAll(/`(\w+\.(?:yaml|ts|mjs|R|py))`/g)];
  return mentions.at(-1)?.[1] ?? "study.yaml";
}

/** Saves a page's code blocks as files, and runs the plim commands of its `sh` blocks, or each file if there is none. */
export async function runExamples(page) {
  const sandbox = createSandbox();
  mkdirSync(sandbox.getPath("node_modules"));
  symlinkSync(ROOT, sandbox.getPath("node_modules/plim"));
  const text = readPage(page);
  const commands = [];
  const files = [];
  for (const { 1: language, 2: code, index } of text.matchAll(/^```(\w+)\n(.*?)^```/gms)) {
    if (language === "sh") commands.push(...code.split("\n").filter((line) => line.startsWith("plim ")));
    else {
      const file = findFileName(text, index);
      sandbox.write(file, code);
      files.push(file);
    }
  }
  expect(files.length).toBeGreaterThan(0);
  for (const command of commands) await sandbox.runCliOrThrow(...command.split(" ").slice(1));
  if (commands.length > 0) return;
  for (const file of files) {
    const result = file.endsWith(".mjs") ? sandbox.exec(process.execPath, [file]) : await sandbox.runCli("run", file);
    expect(result).toMatchObject({ status: 0 });
  }
}
