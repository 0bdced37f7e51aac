import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { CLI, createSandbox, SMALL_SPEC } from "../../testing/sandbox.js";
import { InputError } from "../../util/errors.js";
import { parseSbatchOptions } from "./commands.js";

// A second cluster needs Slurm's accounting database, so scripts mock one.
test("the merge job and squeue use the cluster that received the shards", () => {
  const sandbox = createSandbox({
    "study.yaml": SMALL_SPEC,
    "bin/sbatch": '#!/bin/sh\necho "$*" >> calls\necho "4$(wc -l < calls | tr -d " ");far"\n',
    "bin/squeue": '#!/bin/sh\ncase "$*" in *--all*--clusters=far*) printf "CLUSTER: far\\n42\\n";; esac\n',
    // 0.1.0 wrote this empty job list after --test-only.
    "results/.store/study/jobs/job-old/submitted": " ",
  });
  for (const program of ["sbatch", "squeue"]) chmodSync(sandbox.getPath(`bin/${program}`), 0o755);
  const PATH = `${sandbox.getPath("bin")}${delimiter}${process.env.PATH}`;
  const submit = (...options) =>
    sandbox.exec(process.execPath, [CLI, "submit", "study.yaml", "--", ...options], { PATH });
  expect(submit("-M", "near,far").stdout).toContain("as job 41, and the merge as job 42");
  expect(sandbox.read("calls")).toContain("--dependency=afterany:41 --clusters=far");
  expect(submit()).toMatchObject({ status: 1, stdout: expect.stringContaining("job(s) 42 are still in the queue") });
});

test("an --array with its own range is rejected", () => {
  expect(() => parseSbatchOptions(["--array=1-3"], 10)).toThrow(InputError);
  expect(() => parseSbatchOptions(["--array=1-3"], 10)).toThrow("--shards");
});

test.each([
  [["--overwrite"], true],
  [[], false],
])("submit %j passes --overwrite to the merge job: %s", async (options, isPassed) => {
  const sandbox = createSandbox({ "study.yaml": SMALL_SPEC, "bin/sbatch": "#!/bin/sh\necho 41\n" });
  chmodSync(sandbox.getPath("bin/sbatch"), 0o755);
  await sandbox.runCliWithEnv(
    { PATH: `${sandbox.getPath("bin")}${delimiter}${process.env.PATH}` },
    "submit",
    "study.yaml",
    ...options,
  );
  const mergeScript = sandbox.list("results").find((file) => file.endsWith("merge.sh"));
  expect(sandbox.read(`results/${mergeScript}`).includes(" --overwrite")).toBe(isPassed);
});
