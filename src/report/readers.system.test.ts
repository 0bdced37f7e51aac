import { expect, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";
import { LABELS, SPECIAL_CHARACTER_STUDY } from "../testing/special-characters.js";

test("R recomputes the summary's means from the CSV files", async () => {
  const sandbox = createSandbox({ "study.yaml": SPECIAL_CHARACTER_STUDY });
  await sandbox.runCliOrThrow("run", "study.yaml", "--no-report");
  const script = `s <- read.csv("results/study/summary.csv"); r <- read.csv("results/study/replications.csv"); a <- read.csv("results/study/analysis.csv")
    stopifnot(is.numeric(s$mcse), is.numeric(a$estimate), nrow(r) == 8 * nrow(s), max(abs(colMeans(matrix(r$value, 8)) - s$mean)) < 1e-12)
    cat(unique(s$f0), sep = "\\n")`;
  expect(sandbox.exec("Rscript", ["-e", script])).toMatchObject({
    status: 0,
    stdout: LABELS.join("\n").replace("=1+1", "'=1+1").concat("\n"),
  });
});
