import { describe, expect, test } from "vitest";
import { createSandbox, TINY_SPEC } from "../testing/sandbox.js";
import { formatSuggestion } from "./suggest.js";

const NAMES = ["replications", "power-law", "l1_error", "leaves", "mode", "Dose", "n", "nested-tree"];

test.each([
  ["replicatons", "replications"],
  ["rep", "replications"],
  ["powerlaw", "power-law"],
  ["L1 Error", "l1_error"],
  ["mdoe", "mode"],
  ["dose", "Dose"],
  ["N", "n"],
  ["tree", "nested-tree"],
])("%s gets the suggestion %s", (given, expected) => {
  expect(formatSuggestion(given, NAMES)).toContain(`Did you mean "${expected}"?`);
});

test.each(["rmse", "lasso", "workers", "k", ""])("the unrelated name %j gets only the list of valid names", (given) => {
  expect(formatSuggestion(given, NAMES)).toBe(`Valid: ${NAMES.join(", ")}.`);
});

test("a long list of valid names is truncated, with the number omitted", () => {
  const names = Array.from({ length: 100 }, (_, index) => `column${index}`);
  expect(formatSuggestion("zzz", names)).toMatch(/column39 and 60 more\.$/);
});

describe("plim run", () => {
  const runSpec = (overrides) =>
    createSandbox({ "study.yaml": { ...TINY_SPEC, ...overrides } }).runCli("run", "study.yaml");

  test.each([
    ["rmse", { methods: [{ method: "nested-tree", measures: ["rmse"] }] }],
    ["lasso", { methods: [{ method: "lasso" }] }],
    ["workers", { workers: 2 }],
  ])("suggests no unrelated name for %s", async (name, overrides) => {
    const { stderr } = await runSpec(overrides);
    expect(stderr).toContain(`"${name}". Valid: `);
    expect(stderr).not.toContain("Did you mean");
  });

  test.each([[["delta"]], [[{ delta: 1 }]], [3]])("shows the form of params when it is %j", async (params) => {
    expect(await runSpec({ params })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^study.yaml:\d+:\d+: params must be a map .* such as params: \{.*\}\n$/),
    });
  });
});
