import { cpSync, readdirSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { createSandbox, ROOT } from "../testing/sandbox.js";
import { LIBRARY_REVISIONS } from "../user-code/revisions.js";

const RELEASED = `${ROOT}/src/testing/released`;
const VERSIONS = readdirSync(RELEASED).filter((name) => /^\d/.test(name));
const RUN = ["run", "released.yaml", "--no-report"];

describe.each(VERSIONS)("what plim %s stored", (version) => {
  const copyFixture = () => {
    const sandbox = createSandbox();
    cpSync(`${RELEASED}/${version}`, sandbox.dir, { recursive: true });
    return sandbox;
  };
  const readReplications = (sandbox) => sandbox.readCsv("results/released/replications.csv");

  test("is reused whole", async () => {
    const sandbox = copyFixture();
    const stored = readReplications(sandbox);
    expect((await sandbox.runCliOrThrow("run", "released.yaml")).stderr).not.toContain("recomputing");
    expect(sandbox.readComputedCount("results/released")).toBe(0);
    expect(readReplications(sandbox)).toEqual(stored);
  });

  test("loses no value in a prune after a run", async () => {
    const sandbox = copyFixture();
    const stored = readReplications(sandbox);
    await sandbox.runCliOrThrow(...RUN);
    expect((await sandbox.runCliOrThrow("prune", "released.yaml")).stdout).toContain("dropped 0 stored value(s)");
    await sandbox.runCliOrThrow(...RUN);
    expect(sandbox.readComputedCount("results/released")).toBe(0);
    expect(readReplications(sandbox)).toEqual(stored);
  });

  test("equals a recomputation", async () => {
    const sandbox = copyFixture();
    const stored = readReplications(sandbox);
    await sandbox.runCliOrThrow(...RUN, "--fresh");
    expect(readReplications(sandbox)).toEqual(
      stored.map((line) => ({ ...line, value: expect.closeTo(line.value, 8) })),
    );
  });

  test("can be pruned first, reported and checked", async () => {
    const sandbox = copyFixture();
    expect((await sandbox.runCliOrThrow("prune", "released.yaml")).stdout).toContain("dropped 0 ");
    await sandbox.runCliOrThrow("report", "released.yaml");
    await sandbox.runCliOrThrow("check", "released.yaml");
    await sandbox.runCliOrThrow("check", "released.yaml", "--quick");
  });

  const countPluginValues = (sandbox) => readReplications(sandbox).filter(({ method }) => method === "window").length;

  test("is recomputed for an edited plugin", async () => {
    const sandbox = copyFixture();
    const expectedCount = countPluginValues(sandbox);
    sandbox.write("window.ts", `${sandbox.read("window.ts")}\nglobalThis.edited = true;`);
    await sandbox.runCliOrThrow(...RUN);
    expect(sandbox.readComputedCount("results/released")).toBe(expectedCount);
  });

  test("is recomputed for a plugin that calls a library function with a new revision", async () => {
    const sandbox = copyFixture();
    const expectedCount = countPluginValues(sandbox);
    using _revision = vi.spyOn(LIBRARY_REVISIONS, "growTree", "get").mockReturnValue(99);
    await sandbox.runCliOrThrow(...RUN);
    expect(sandbox.readComputedCount("results/released")).toBe(expectedCount);
  });

  test("is reused if only an uncalled library function has a new revision", async () => {
    const sandbox = copyFixture();
    using _revision = vi.spyOn(LIBRARY_REVISIONS, "fitDyadic", "get").mockReturnValue(99);
    await sandbox.runCliOrThrow(...RUN);
    expect(sandbox.readComputedCount("results/released")).toBe(0);
  });

  test("is recomputed if plim's numbers moved without a new revision", async () => {
    const sandbox = copyFixture();
    const ofTree = readReplications(sandbox).filter(
      ({ method, measure, k }) => method === "nested-tree" && k !== "best" && measure !== "error_per_leaf",
    );
    const edit = 'editMeasure(catalog, "nested-tree", "leaves", ({ value }) => ({ value: (fit) => value(fit) + 1 }));';
    expect((await sandbox.runCliWithCatalog(edit, ...RUN)).stderr).toContain("recomputing the values of nested-tree");
    expect(sandbox.readComputedCount("results/released")).toBe(ofTree.length);
  });
});
