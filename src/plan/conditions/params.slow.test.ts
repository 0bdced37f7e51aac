import { describe, expect, test } from "vitest";
import { listRowValues, planConditions } from "../../testing/conditions.js";

function withDesign(values: string, setting = "design") {
  return { params: `{ design: ${values} }`, data: `{ generate: study.ts#generateDesign, design: ${setting} }` };
}

const BUILT_IN = { n: "10", methods: "[{ method: nested-tree, measures: l1_error }]" };

describe("a param", () => {
  test.for([
    ["text", "[ar1, block]", ["ar1", "block"]],
    ["true or false", "[true, false]", [true, false]],
    ["a vector", "[[1, 2], [3]]", [[1, 2], [3]]],
    ["infinite", "[3, Inf]", [3, { $number: "Infinity" }]],
    ["a formula", "[1/4, 1-2]", [0.25, -1]],
    ["text that is also a formula", "[{ text: 1/4 }, { text: design }]", ["1/4", "design"]],
  ] as const)("may be %s", async ([, values, expected]) => {
    const { groups } = await planConditions(withDesign(values));
    expect(groups.map(({ data }) => data.design)).toEqual(expected);
  });

  test("gives the same cells as a sweep of the setting itself", async () => {
    const swept = await planConditions({ data: "{ generate: study.ts#generateDesign, design: [ar1, block] }" });
    const passed = await planConditions(withDesign("[ar1, block]"));
    expect(passed.groups.map(({ cells }) => cells[0].id)).toEqual(swept.groups.map(({ cells }) => cells[0].id));
  });

  test("may name a preset of a built-in model", async () => {
    const data = "{ model: binary, f0: shape }";
    const study = await planConditions({ ...BUILT_IN, params: "{ shape: [sine, half] }", data });
    expect(listRowValues(study, "shape", "f0")).toEqual(["sine sine", "half half"]);
  });

  test("may name a family", async () => {
    const data = "{ model: regression, h: x, noise: { family: errors } }";
    const study = await planConditions({ ...BUILT_IN, params: "{ errors: [normal] }", data });
    expect(listRowValues(study, "noise")).toEqual(["normal"]);
  });

  test.for(["2*design", "design/2"])("that is text is an error in the formula %s", async (formula) => {
    await expect(planConditions(withDesign("ar1", formula))).rejects.toThrow('design is "ar1", which is not a number');
  });

  test("that is text must be read", async () => {
    await expect(planConditions(withDesign("[ar1, block]", "other"))).rejects.toThrow('reads the param "design"');
  });

  test.for(["2*a", "a/2", "2*n"])("cannot be %s, which is arithmetic on another variable", async (formula) => {
    const overrides = { ...withDesign(""), params: `{ a: 1, design: ${formula} }` };
    await expect(planConditions(overrides)).rejects.toThrow("unknown name");
  });
});
