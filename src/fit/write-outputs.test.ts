import { cpSync, mkdirSync, rmSync } from "node:fs";
import { once } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { createSandbox, ROOT } from "../testing/sandbox.js";

const DATA = "x,y\n1,0\n2,0\n3,1\n4,0\n5,1\n6,1\n";
const FIT_TREE = ["fit", "tree", "data.csv", "--y", "y", "--out", "out"];
const FIT_POSTERIOR = ["fit", "posterior", "data.csv", "--x", "x", "--y", "y", "--out", "out"];
const POSTERIOR_FILES = [".plim-fit", "curve.csv", "fit.svg", "fit.vl.json", "jumps.csv", "predictions.csv"];

describe("a second fit into one directory", () => {
  const fitTwice = once(async () => {
    const sandbox = createSandbox({ "data.csv": DATA, "out/notes.txt": "mine", "out/.staging-mine/file": "mine" });
    await sandbox.runCliOrThrow(...FIT_TREE, "--format", "png", "--predict", "data.csv");
    const { stdout } = await sandbox.runCliOrThrow(...FIT_POSTERIOR);
    return { stdout, files: sandbox.list("out") };
  });

  test("removes only the first fit's files", async () => {
    expect((await fitTwice()).files).toEqual([...POSTERIOR_FILES, "notes.txt", ".staging-mine/file"].sort());
  });

  test("names the files that it removes", async () => {
    expect((await fitTwice()).stdout).toContain("removed out/boxes.csv");
  });
});

test("an edited file is replaced only with --overwrite", async () => {
  const sandbox = createSandbox({ "data.csv": DATA });
  await sandbox.runCliOrThrow(...FIT_TREE);
  sandbox.write("out/predictions.csv", `${sandbox.read("out/predictions.csv")}my remark\n`);
  const before = sandbox.takeSnapshot("out");
  expect(await sandbox.runCli(...FIT_POSTERIOR)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("out/predictions.csv was modified"),
  });
  expect(sandbox.takeSnapshot("out")).toEqual(before);
  await sandbox.runCliOrThrow(...FIT_POSTERIOR, "--overwrite");
  expect(sandbox.read("out/predictions.csv")).not.toContain("my remark");
});

test("a user's file with the name of an output is not replaced", async () => {
  const sandbox = createSandbox({ "data.csv": DATA, "out/predictions.csv": "mine" });
  expect(await sandbox.runCli(...FIT_TREE)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not written by plim"),
  });
  expect(sandbox.takeSnapshot("out")).toEqual({ "predictions.csv": "mine" });
});

test("an input file is not replaced, even with --overwrite", async () => {
  const sandbox = createSandbox({ "out/predictions.csv": DATA });
  const { stderr } = await sandbox.runCli(
    "fit",
    "tree",
    "out/predictions.csv",
    "--y",
    "y",
    "--out",
    "out",
    "--overwrite",
  );
  expect(stderr).toContain("is an input of this command");
  expect(sandbox.read("out/predictions.csv")).toBe(DATA);
});

test("a directory with the name of an output is not replaced, even with --overwrite", async () => {
  const sandbox = createSandbox({ "data.csv": DATA, "out/boxes.csv/file": "mine" });
  expect((await sandbox.runCli(...FIT_TREE, "--overwrite")).stderr).toContain("out/boxes.csv is a directory");
  expect(sandbox.list("out")).toEqual(["boxes.csv/file"]);
});

describe("the directory of an older version", () => {
  const copyFixture = () => {
    const sandbox = createSandbox();
    cpSync(`${ROOT}/src/testing/released/0.2.0/fit`, sandbox.dir, { recursive: true });
    return sandbox;
  };

  test("is replaced without --overwrite, as 0.2.0 left it after a kill", async () => {
    const sandbox = copyFixture();
    mkdirSync(sandbox.getPath("out/.plim-fit-staging-a1B2c3"));
    await sandbox.runCliOrThrow(...FIT_POSTERIOR);
    expect(sandbox.list("out")).toEqual(POSTERIOR_FILES);
    expect(sandbox.has("out/.plim-fit-staging-a1B2c3")).toBe(false);
  });

  test("is replaced without --overwrite if it has no index, as in 0.1.0", async () => {
    const sandbox = copyFixture();
    for (const file of [".plim-fit", "new-predictions.csv"]) rmSync(sandbox.getPath(`out/${file}`));
    await sandbox.runCliOrThrow(...FIT_POSTERIOR);
    expect(sandbox.list("out")).toEqual(POSTERIOR_FILES);
  });
});
