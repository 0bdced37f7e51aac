import { describe, expect, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";
import { formatSpec, withF0, withMethod } from "../testing/spec-text.js";

/** Nine anchors, each a list of nine aliases of the previous one. */
const EXPONENTIAL_ALIASES = Object.fromEntries(
  Array.from({ length: 9 }, (_, i) => [`.a${i}`, `&a${i} [${new Array(9).fill(i ? `*a${i - 1}` : 1)}]`]),
);

describe("an invalid spec", () => {
  test.each([
    [
      "a misspelt top-level key",
      `${formatSpec()}replicatons: 3\n`,
      /5:1: unknown key "replicatons". Did you mean "replications"/,
    ],
    ["a duplicate key", `${formatSpec()}n: 30\n`, /5:1: Map keys must be unique/],
    ["indentation with a tab", formatSpec({ data: "\n\tmodel: binary" }), /4:1: .*Indent with spaces/],
    ["a Markdown code fence", `\`\`\`yaml\n${formatSpec()}\`\`\`\n`, /1:1: This line is a Markdown code fence.*\n$/],
    ["a seed that is not a safe integer", formatSpec({ seed: "9007199254740993" }), /5:7: seed is .*at most/],
    ["a thousands separator", formatSpec({ n: "[1,000]" }), /2:7: ",000" looks like part of a number/],
    ["a fractional n", formatSpec({ n: "2.5" }), /2:4: n is 2.5: must be an integer/],
    ["an n above the limit", formatSpec({ n: "1e12" }), /2:4: .*at most 1000000000, the limit/],
    ["an empty value", formatSpec({ n: "" }), /2:\d+: n has no value/],
    ["a list that contains itself", formatSpec({ n: "&loop [*loop]" }), /limit/],
    [
      "a log range from 0",
      formatSpec({ n: "{ from: 0, to: 9, points: 2, scale: log }" }),
      /2:4: .*above 0, but they are 0 and 9/,
    ],
    [
      "a stopping rule with least above most",
      formatSpec({ replications: "{ most: 10, until: { psi: 1 } }" }),
      /1:15: least \(20\) must not be above most \(10\)/,
    ],
    ["a range with neither points nor by", formatSpec({ n: "{ from: 10, to: 100 }" }), /2:4: .*either points or by/],
    ["replications above the limit", formatSpec({ replications: "1e9" }), /1:15: .*the limit/],
    [
      "an f0 outside [0, 1]",
      formatSpec(withF0("[0.5, 2*x]")),
      /3:34: f0 = 2\*x: must stay in \[0, 1\], but is 1.0\d+ at x = 0.5/,
    ],
    ["an f0 that is NaN", formatSpec(withF0("sqrt(x - 0.5)")), /3:28: .*is NaN at x = 0/],
    ["a misspelt preset", formatSpec(withF0("sinne")), /3:28: .*Did you mean "sine"/],
    ["JavaScript in a formula", formatSpec(withF0("process.exit(7)")), /3:28: .*unknown function/],
    ["an ambiguous negation", formatSpec(withF0('"if(!x > 0.5, 0.2, 0.8)"')), /3:28: .*Write !\(x > \.\.\.\)/],
    ["a missing operator", formatSpec(withF0("min(0.5 x)")), /3:28: .*operator is missing between 0.5 and x/],
    ["an unused param", formatSpec({ params: "{ delta: [1, 2] }" }), /5:11: no formula reads the param "delta"/],
    [
      "an unused setting of a measure",
      formatSpec(withMethod("nested-tree, r: [1, 4], measures: leaves")),
      /4:34: no measure .* reads "r". Add lr_error or/,
    ],
    [
      "deeply nested flow lists",
      formatSpec({ n: `${"[".repeat(50_000)}1${"]".repeat(50_000)}` }),
      /2:\d+: nested deeper than the limit of 32\n$/,
    ],
    [
      "deeply nested block lists",
      formatSpec({ n: `\n  ${"- ".repeat(50_000)}1` }),
      /3:\d+: nested deeper than the limit of 32\n$/,
    ],
    [
      "a map that contains itself",
      formatSpec({ claims: "&loop [{ where: *loop }]" }),
      /nested deeper than the limit of 32/,
    ],
    [
      "too many rows",
      formatSpec(
        withMethod(
          "dyadic, nu: log-tail, measures: lp_mass, epsilon: { from: 0.1, to: 1, points: 900 }, p: { from: 1, to: 2, points: 600 }",
        ),
      ),
      /540000 rows, past the limit of 500000/,
    ],
    ["n in a true function", formatSpec(withF0("x + n")), /unknown name "n"/],
    ["an unquoted formula with a comma", formatSpec(withF0("[min(x, 0.5), x]")), /3:29: .*put quotes around a formula/],
    [
      "two functions with one name",
      formatSpec(withF0("[{ name: a, formula: x }, { name: a, formula: 1 - x }]")),
      /the same name/,
    ],
    ["a misspelt method", formatSpec(withMethod("rate-funtion")), /4:21: .*Did you mean "rate-function"/],
    [
      "a misspelt choice",
      formatSpec(withMethod("rate-function, alpha: 1, splits: poison")),
      /4:54: .*Did you mean "poisson"/,
    ],
    ["a decimal comma", formatSpec(withMethod("rate-function, alpha: 0,5")), /use a decimal point/],
    [
      "a misspelt measure",
      formatSpec(withMethod("rate-function, alpha: 1, measures: [psy]")),
      /4:57: .*Did you mean "psi"/,
    ],
    ["a missing required setting", formatSpec(withMethod("uniform-mixture")), /4:11: "nu" is missing/],
    [
      "a misspelt family",
      formatSpec(withMethod("uniform-mixture, nu: { family: powerlaw, tail: 1 }")),
      /4:52: .*Did you mean "power-law"/,
    ],
    [
      "a formula that is out of range at some n",
      formatSpec(withMethod("uniform-mixture, nu: log-tail, epsilon: 1 - n")),
      /epsilon is -19 at n = 20: must be above 0/,
    ],
    ["a k that decreases with n", formatSpec(withMethod("nested-tree, k: 30 - n")), /k must not decrease/],
    [
      "a prior that the chain cannot traverse",
      formatSpec(withMethod("metropolis, nu: { family: table, weights: [1, 0, 1] }")),
      /must not have a weight of 0 between positive weights/,
    ],
    [
      "a coordinate beyond the dimension",
      formatSpec({ data: "{ model: regression, d: 2, h: x3 }" }),
      /unknown name "x3"/,
    ],
    ["data that the method does not accept", formatSpec({ data: "{ model: regression, h: x }" }), /needs binary data/],
    ["a param named like a result column", formatSpec({ params: "{ mean: 1 }" }), /"mean" would name two columns/],
    [
      "a where that selects no row",
      formatSpec({ claims: "[{ says: a, measure: psi, where: { f0: 0.6 }, value: { below: 0 } }]" }),
      /5:48: no row has f0 = 0.6/,
    ],
    [
      "a slope with one n",
      formatSpec({ claims: "[{ says: a, measure: psi, slope: { below: 0 } }]" }),
      /two or more values of n/,
    ],
    ["a claim with no quantity", formatSpec({ claims: "[{ says: a, measure: psi }]" }), /exactly one of/],
    [
      "a figure with a misspelt column",
      formatSpec({ figures: "[{ measure: psi, x: alpah }]" }),
      /Did you mean "alpha"/,
    ],
    ["a missing plugin", formatSpec({ plugins: "[absent.ts]" }), /5:11: the plugin absent.ts cannot be loaded/],
    [
      "too many cells",
      formatSpec({
        n: "{ from: 1, to: 5000, by: 1 }",
        ...withMethod("rate-function, alpha: { from: 1, to: 2, points: 5000 }"),
      }),
      /25000000 cells, past the limit/,
    ],
    ["exponentially expanding aliases", formatSpec(EXPONENTIAL_ALIASES), /aliases expand past the limit/],
    ["a file above the size limit", `${formatSpec()}#${" ".repeat(300_000)}`, /past the limit of 262144/],
    ["an empty file", "", /a spec is a map/],
  ])("is rejected before any work for %s", async (_mistake, spec, expectedMessage) => {
    const sandbox = createSandbox({ "study.yaml": spec });
    const { status, stderr } = await sandbox.runCli("run", "study.yaml");
    expect(stderr).toMatch(expectedMessage);
    expect(stderr).toMatch(/^study\.yaml:/);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect(status).toBe(2);
    expect(sandbox.has("results")).toBe(false);
  });

  test("has all its errors listed in file order", async () => {
    const spec = formatSpec({
      replications: "0",
      n: "[10, -1]",
      ...withF0("7"),
      ...withMethod("rate-function, alpha: a, split: urn"),
      sed: "1",
    });
    const { stderr } = await createSandbox({ "study.yaml": spec }).runCli("run", "study.yaml");
    const lineNumbers = [...stderr.matchAll(/^study\.yaml:(\d+):/gm)].map(([, line]) => Number(line));
    expect(lineNumbers).toEqual([1, 2, 3, 4, 4, 5]);
  });
});
