import { describe, expect, test } from "vitest";
import { createDependencySet } from "../user-code/dependencies/dependency.js";
import { applyConfirmation, isUnrecorded } from "./confirmation.js";
import { PlanIndex } from "./plan-index.js";

const PLAN_INDEX = new PlanIndex({
  groups: [{ cells: ["a", "b"].map((name) => ({ id: `cell-${name}`, series: [{ id: name }] })) }],
});

const createDependency = (kind, hash, name = kind) => ({ kind, name, hash });
const OLD_SOURCE = createDependency("source", "old");
const NEW_SOURCE = createDependency("source", "new");
const UNRECORDED = createDependency("unrecorded", "old");

const createBatch = (dependencies, fields) => ({
  code: "code",
  series: ["a"],
  replications: [1],
  values: Float64Array.of(1),
  failures: [],
  pictures: [],
  dependencies: dependencies && createDependencySet(dependencies),
  ...fields,
});

/** Confirms cell-a, whose recomputation used `dependencies`. */
const createConfirmation = (dependencies = [NEW_SOURCE]) => ({
  id: "confirmation",
  sizes: {},
  entries: [
    { cellIds: ["cell-a"], code: "code", legacyCode: "legacy", dependencies: createDependencySet(dependencies) },
  ],
});

const confirmBatch = (batch, confirmation = createConfirmation()) => applyConfirmation(batch, confirmation, PLAN_INDEX);

test.each([
  ["no dependency set", false, undefined],
  ["only recorded dependencies", false, [OLD_SOURCE]],
  ["an unrecorded dependency among others", true, [OLD_SOURCE, UNRECORDED]],
])("isUnrecorded of a batch with %s is %s", (_name, expected, dependencies) => {
  expect(isUnrecorded(createBatch(dependencies))).toBe(expected);
});

describe("a confirmation", () => {
  test("confirms a batch with its cell and code hash", () => {
    expect(confirmBatch(createBatch([OLD_SOURCE]))).toEqual([{ batch: createBatch([NEW_SOURCE]), isConfirmed: true }]);
  });

  test("gives a batch of 0.2.0 the current code hash", () => {
    expect(confirmBatch(createBatch([UNRECORDED], { code: "legacy" }))).toEqual([
      { batch: createBatch([NEW_SOURCE]), isConfirmed: true },
    ]);
  });

  test.each([
    ["no dependency set", createBatch(undefined)],
    ["another code hash", createBatch([OLD_SOURCE], { code: "other" })],
    ["recorded dependencies under the legacy code hash", createBatch([OLD_SOURCE], { code: "legacy" })],
    ["unrecorded dependencies under the current code hash", createBatch([UNRECORDED])],
    ["another cell", createBatch([OLD_SOURCE], { series: ["b"] })],
    ["a series that is not in the plan", createBatch([OLD_SOURCE], { series: ["absent"] })],
  ])("does not apply to a batch with %s", (_name, batch) => {
    expect(confirmBatch(batch)).toEqual([{ batch, isConfirmed: false }]);
  });

  test("splits a batch into its confirmed and unconfirmed series", () => {
    const batch = createBatch([OLD_SOURCE], { series: ["a", "b"], values: Float64Array.of(1, 2) });
    expect(confirmBatch(batch)).toEqual([
      { batch: createBatch([NEW_SOURCE]), isConfirmed: true },
      { batch: createBatch([OLD_SOURCE], { series: ["b"], values: Float64Array.of(2) }), isConfirmed: false },
    ]);
  });

  test("confirms the fit plot of its cell in a batch of another cell's series", () => {
    const pictures = [["cell-a", []]];
    expect(confirmBatch(createBatch([OLD_SOURCE], { series: ["b"], pictures }))).toMatchObject([
      { batch: { series: ["b"], pictures: [] }, isConfirmed: false },
      { batch: { series: [], pictures }, isConfirmed: true },
    ]);
  });
});

describe("the dependencies of a confirmed batch", () => {
  const oldFile = createDependency("file", "old");

  function getDependencies(stored, confirmation) {
    const [{ batch }] = confirmBatch(createBatch(stored), confirmation);
    return batch.dependencies.items;
  }

  test("keep a stored hash that differs from the recomputation's", () => {
    expect(getDependencies([oldFile], createConfirmation([createDependency("file", "new")]))).toEqual([oldFile]);
  });

  test("include those that only the recomputation used", () => {
    const otherFile = createDependency("file", "new", "other");
    expect(getDependencies([oldFile], createConfirmation([otherFile]))).toEqual([oldFile, otherFile]);
  });

  test("do not depend on the batches that were confirmed earlier", () => {
    const confirmation = createConfirmation();
    getDependencies([oldFile], confirmation);
    expect(getDependencies([OLD_SOURCE], confirmation)).toEqual([NEW_SOURCE]);
  });
});
