import { describe, expect, test } from "vitest";
import { planConditions } from "../testing/conditions.js";

const BY_METHOD = "[{ measure: estimate, of: { method: a }, minus: { method: b } }]";

/** Each pair as "mu: shift of a, shift of b". */
async function listPairs(shiftOfA: string, shiftOfB: string, overrides = {}) {
  const { analyses } = await planConditions({
    data: "{ generate: study.ts#generate, mu: [0, 1] }",
    methods: `[{ name: a, estimate: study.ts#fit, shift: ${shiftOfA} }, { name: b, estimate: study.ts#fit, shift: ${shiftOfB} }]`,
    contrasts: BY_METHOD,
    ...overrides,
  });
  return analyses.map(({ inputs: [a, b] }) => `${a.columns.mu}${b.columns.mu}: ${a.columns.shift}, ${b.columns.shift}`);
}

describe("a contrast of two methods", () => {
  const ONE_CONDITION = { data: "{ generate: study.ts#generate, mu: 0 }" };

  test("need not name their fixed settings", async () => {
    expect(await listPairs("5", "20")).toEqual(["00: 5, 20", "11: 5, 20"]);
  });

  test("need not name a setting that is a function of the condition", async () => {
    const overrides = { params: "{ mu: [1, 2] }", data: "{ generate: study.ts#generate, mu: mu }" };
    expect(await listPairs("2*mu", "3*mu", overrides)).toEqual(["11: 2, 3", "22: 4, 6"]);
  });

  test("pairs equal values of a setting that both sweep", async () => {
    expect(await listPairs("[1, 2]", "[1, 2]", ONE_CONDITION)).toEqual(["00: 1, 1", "00: 2, 2"]);
  });

  test("pairs equal values of a param that both receive", async () => {
    const overrides = { ...ONE_CONDITION, params: "{ shift: [1, 2] }" };
    expect(await listPairs("shift", "shift", overrides)).toEqual(["00: 1, 1", "00: 2, 2"]);
  });

  test("pairs a fixed setting with every value of a sweep that lacks it", async () => {
    expect(await listPairs("[1, 2]", "3", ONE_CONDITION)).toEqual(["00: 1, 3", "00: 2, 3"]);
  });

  test("pairs a fixed setting with its own value in a sweep that has it", async () => {
    expect(await listPairs("[1, 2]", "2", ONE_CONDITION)).toEqual(["00: 2, 2"]);
  });
});

test("a setting is swept if two entries of one name differ in it", async () => {
  const { groups } = await planConditions({
    data: "{ generate: study.ts#generate, mu: 0 }",
    methods: "[{ estimate: study.ts#fit, shift: 1 }, { estimate: study.ts#fit, shift: 2 }]",
  });
  expect(groups[0].cells[0].fixedColumns).toEqual(new Set());
});

test.for([
  ["fixed if each named preprocess has one value", "1", true],
  ["swept if one of them has several values", "[1, 3]", false],
] as const)("a setting of preprocess is %s", async ([, shift, expected]) => {
  const alternatives = `[{ name: a, apply: study.ts#fit, shift: ${shift} }, { name: b, apply: study.ts#fit, shift: 2 }]`;
  const { groups } = await planConditions({
    data: "{ generate: study.ts#generate, mu: 0 }",
    methods: `[{ estimate: study.ts#fit, preprocess: ${alternatives} }]`,
  });
  expect(groups[0].cells[0].fixedColumns.has("preprocess.shift")).toBe(expected);
});
