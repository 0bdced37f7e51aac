import { describe, expect, test } from "vitest";
import { listRowValues, planConditions } from "../../testing/conditions.js";

const GRID = { n: "[10, 100]", data: "{ generate: study.ts#generateSized, p: [5, 50] }" };

async function listRemaining(exclude: string, overrides = {}, names = ["p", "n"]) {
  return listRowValues(await planConditions({ ...GRID, ...overrides, exclude }), ...names);
}

describe("exclude", () => {
  test.for([
    ["[p > n]", ["5 10", "5 100", "50 100"]],
    ["[{ n: 100, p: 5 }]", ["5 10", "50 10", "50 100"]],
    ["[{ n: 100, p: 5 }, p > n]", ["5 10", "50 100"]],
    ["[{ n: { from: 50 } }]", ["5 10", "50 10"]],
    ["[p > 10 * n]", ["5 10", "5 100", "50 10", "50 100"]],
  ] as const)("%s removes the cells that match", async ([exclude, expected]) => {
    expect(await listRemaining(exclude)).toEqual(expected);
  });

  test("may remove a condition for one method only", async () => {
    const methods = "[{ estimate: [study.ts#fit, study.ts#fitOther] }]";
    const remaining = await listRemaining("[{ method: fit, p: 50 }]", { n: "10", methods }, ["method", "p"]);
    expect(remaining).toEqual(["fit 5", "fitOther 5", "fitOther 50"]);
  });

  test("keeps the cells that lack a name in the formula", async () => {
    const overrides = {
      n: "10",
      data: "{ generate: study.ts#generateSized }",
      methods: "[{ estimate: study.ts#fit, shift: [1, 2] }, { estimate: study.ts#fitOther }]",
    };
    expect(await listRemaining("[shift > 1]", overrides, ["method", "shift"])).toEqual(["fit 1", "fitOther -"]);
  });

  test("reads the value of a setting that is a formula in n", async () => {
    const data = "{ generate: study.ts#generateSized, p: n/2 }";
    expect(await listRemaining("[p > 10]", { data })).toEqual(["n/2 10"]);
  });

  test("removes a condition whose settings would be invalid", async () => {
    const overrides = { params: "{ q: [5, 50] }", data: "{ generate: study.ts#generateSized, p: sqrt(n - q) }" };
    expect(await listRemaining("[q > n]", overrides, ["q", "n"])).toEqual(["5 10", "5 100", "50 100"]);
  });

  test("matches a label of the scenarios", async () => {
    const scenarios = "[{ mu: 1, set: main }, { mu: 2, set: extra }]";
    expect(listRowValues(await planConditions({ scenarios, exclude: "[{ set: extra }]" }), "mu")).toEqual(["1"]);
  });

  test("leaves the ids of the other cells unchanged", async () => {
    const listIds = async (overrides: object) =>
      (await planConditions({ ...GRID, ...overrides })).metrics.map(({ subject }) => subject.cell.id);
    expect(await listIds({ exclude: "[p > n]" })).toEqual((await listIds({})).toSpliced(2, 1));
  });

  test.for([
    ["[{ pp: 5 }]", 'study.yaml:5:13: no cell has the column "pp"'],
    ["[{ p: 6 }]", "study.yaml:5:16: no cell has p = 6"],
    ["[pp > n]", 'study.yaml:5:11: in the formula "pp > n": unknown name "pp"'],
    ["[p - n]", "p - n must be true or false, but is -5 at p = 5, n = 10"],
    ["[method > 1]", "method is not a number. To exclude one of its values, write { method: fit }"],
    ["[p > 0]", "exclude removes every cell of the study"],
    ["[3]", "an item of exclude must be a formula"],
    ["[{}]", "an item of exclude must be a formula"],
  ])("%s is an error", async ([exclude, message]) => {
    await expect(listRemaining(exclude)).rejects.toThrow(message);
  });
});
