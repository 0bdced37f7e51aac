import { expect, test } from "vitest";
import { createSandbox, TINY_SPEC } from "../testing/sandbox.js";

const RSCRIPT = process.env.PLIM_RSCRIPT ?? "Rscript";
const PYTHON = process.env.PLIM_PYTHON ?? "python3";

/** Replays the first cell of `study.yaml` with `--save-data file`. */
async function saveData(sandbox, file) {
  const [cell] = (await sandbox.runCliOrThrow("run", "study.yaml", "--dry-run")).stdout.match(/^[0-9a-f]{20}/m);
  return sandbox.runCli("replay", "study.yaml", "--cell", cell, "--replication", 1, "--save-data", file);
}

function createRSandbox(data) {
  return createSandbox({
    "study.R": `generate <- function() ${data}\nfit <- function(data) c(estimate = 1)\n`,
    "study.yaml": {
      replications: 1,
      data: { generate: "study.R#generate" },
      truth: 0,
      methods: [{ estimate: "study.R#fit" }],
    },
  });
}

const createBuiltInSandbox = () => createSandbox({ "study.yaml": { ...TINY_SPEC, n: 50, figures: undefined } });

test("a built-in model's data are saved as a data frame in an RDS file", async () => {
  const sandbox = createBuiltInSandbox();
  expect(await saveData(sandbox, "data.rds")).toMatchObject({ status: 0 });
  expect(sandbox.exec(RSCRIPT, ["-e", 'cat(dim(readRDS("data.rds")))']).stdout).toBe("50 2");
});

test("an array from R is saved in an RDS file", async () => {
  const sandbox = createRSandbox("list(cube = array(1:24, 2:4), model = y ~ x)");
  expect(await saveData(sandbox, "data.rds")).toMatchObject({ status: 0 });
  expect(sandbox.exec(RSCRIPT, ["-e", 'cat(dim(readRDS("data.rds")$cube))']).stdout).toBe("2 3 4");
});

test("a matrix from R is saved in a pickle", async () => {
  const sandbox = createRSandbox("list(x = matrix(1:6, 2), label = 'a')");
  expect(await saveData(sandbox, "data.pkl")).toMatchObject({ status: 0 });
  const code = 'import pickle; print(pickle.load(open("data.pkl", "rb"))["x"].tolist())';
  expect(sandbox.exec(PYTHON, ["-c", code]).stdout).toMatch(/^\[\[1(\.0)?, 3(\.0)?, 5(\.0)?\], \[2/);
});

test.each([
  ["an external pointer", 'list(y = 1, handle = methods::new("externalptr"))', "data.rds", /external pointer/],
  ["a missing directory", "1", "absent/data.rds", /No such file or directory/],
])("%s is an error, and no file is written", async (_, data, file, message) => {
  const sandbox = createRSandbox(data);
  expect(await saveData(sandbox, file)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(sandbox.has(file)).toBe(false);
});
