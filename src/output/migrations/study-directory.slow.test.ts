import { cpSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSandbox, ROOT } from "../../testing/sandbox.js";

const STORE = "results/.store";

describe.each(["0.1.0", "0.2.0"])("a directory that plim %s wrote", (version) => {
  const UNTRACKED_FILES = ["manifest.json", "replications.csv", "fits.json", "timings.csv", "report.html", "tables"];
  const STATES = [
    ["with its store", []],
    ["without its store", [STORE]],
    ["in a clone", [STORE, ...UNTRACKED_FILES.map((file) => `results/released/${file}`)]],
  ];
  const copyFixture = (lostPaths = []) => {
    const sandbox = createSandbox();
    cpSync(join(ROOT, "src/testing/released", version), sandbox.dir, { recursive: true });
    for (const path of lostPaths) rmSync(sandbox.getPath(path), { recursive: true, force: true });
    return sandbox;
  };

  test.each(STATES)("is reported again, %s, without --overwrite", async (_, lostPaths) => {
    const sandbox = copyFixture(lostPaths);
    const summary = sandbox.read("results/released/summary.csv");
    const figures = sandbox.list("results/released/figures").filter((file) => file.endsWith(".svg"));
    sandbox.write(
      "results/released/figures/l1_error.svg",
      `${sandbox.read("results/released/figures/l1_error.svg")}<!--old-->`,
    );
    await sandbox.runCliOrThrow("report", "released.yaml");
    expect(sandbox.read("results/released/summary.csv")).toBe(summary);
    expect(sandbox.list("results/released/figures")).toEqual(expect.arrayContaining(figures));
    expect(sandbox.read("results/released/figures/l1_error.svg")).not.toContain("<!--old-->");
    expect(sandbox.read("results/released/report.html")).toContain("The evidence falls");
  });

  test.each(STATES)("loses its outdated report, %s, without --overwrite", async (_, lostPaths) => {
    const sandbox = copyFixture(lostPaths);
    await sandbox.runCli("run", "released.yaml", "--no-report", "--seed", 8);
    expect(JSON.parse(sandbox.read("results/released/manifest.json")).seed).toBe(8);
    expect(sandbox.list("results/released").filter((file) => /^(figures|tables|report)/.test(file))).toEqual([]);
  });

  test("is backed up if a file is newer than the manifest", async () => {
    const sandbox = copyFixture();
    const table = "tables/squared_error.tex";
    sandbox.write(`results/released/${table}`, `${sandbox.read(`results/released/${table}`)}% mine\n`);
    const lastWeek = Date.now() / 1000 - 7 * 24 * 3600;
    utimesSync(sandbox.getPath("results/released/manifest.json"), lastWeek, lastWeek);
    expect((await sandbox.runCliOrThrow("report", "released.yaml")).stderr).toContain(
      "are kept in results/released/replaced",
    );
    expect(sandbox.read(`results/released/replaced/${table}`)).toContain("% mine");
  });
});
