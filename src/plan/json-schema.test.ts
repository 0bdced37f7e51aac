import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createSandbox, ROOT } from "../testing/sandbox.js";
import { formatSpec } from "../testing/spec-text.js";
import { lazy } from "../util/memo.js";

/** Returns a predicate on YAML text. The schema includes the plugins of any spec in `specFiles`. */
async function compileSchema(...specFiles) {
  const { stdout } = await createSandbox().runCliOrThrow("schema", ...specFiles);
  const validate = new Ajv({ strict: false }).compile(JSON.parse(stdout));
  return (text) => validate(parse(text, { merge: true }));
}

const getBuiltInValidator = lazy(() => compileSchema());
const withPrior = (value) => ({ methods: `{ method: dyadic, nu: ${value} }` });
const withClaim = (keys) => ({ claims: `{ measure: leaves, value: { above: 0 }, ${keys} }` });

test("the JSON Schema accepts every spec in experiments/", async () => {
  const isValid = await compileSchema(`${ROOT}/experiments/nearest-neighbours.yaml`);
  const files = readdirSync(`${ROOT}/experiments`, { recursive: true }).filter((name) => name.endsWith(".yaml"));
  expect(files.filter((file) => !isValid(readFileSync(`${ROOT}/experiments/${file}`, "utf8")))).toEqual([]);
});

test.each([
  ["accept", "a minimal spec", {}],
  ["accept", "a list of families", withPrior("{ family: [geometric, poisson], mean: [2, 10/2] }")],
  ["accept", "a sweep of list values", withPrior("[log-tail, { family: table, weights: [[1, 2], [1, 1/2]] }]")],
  ["accept", "a number as text and Yes as a boolean", withClaim("says: 1, conjecture: Yes")],
  [
    "accept",
    "nested lists and ranges",
    { n: "[[10, 20], { from: 30, to: 10*4, by: 10 }]", description: "2027", ".anchor": "1" },
  ],
  [
    "accept",
    "named and ranged true functions",
    { data: "[[{ model: binary, f0: [{ name: 7, formula: 0.5 }, { from: 0, to: 1, points: 2 }] }]]" },
  ],
  [
    "accept",
    "a sweep of test points",
    { methods: "{ method: nested-tree, measures: point_error, at: [0.2, [0.3], 1/2] }" },
  ],
  ["accept", "an empty list and a lone map for lists", { figures: "[]", tables: "{ measure: leaves, rows: n }" }],
  ["reject", "a setting that one listed family lacks", withPrior("{ family: [geometric, power-law], mean: 2 }")],
  [
    "accept",
    "a stopping rule and a drawn truth",
    {
      replications: "{ most: 1_000, until: { leaves: 1 } }",
      data: "{ model: binary, f0: { prior: { family: fixed, m: [1, 2] } } }",
    },
  ],
  ["reject", "a stopping rule without most", { replications: "{ least: 10, until: decided }" }],
  ["reject", "a family without its required settings", withPrior("geometric")],
  ["reject", "an empty list of families", withPrior("{ family: [] }")],
  ["reject", "a word that is not a boolean", withClaim("says: a, conjecture: maybe")],
  ["reject", "an empty sweep", { n: "[]" }],
  ["reject", "a setting that one listed method lacks", { methods: "{ method: [nested-tree, dyadic], k: 3 }" }],
  ["reject", "a misspelt setting", { methods: "{ method: rate-function, alpha: 1, split: urn }" }],
  ["reject", "an empty list of measures", { methods: "{ method: nested-tree, measures: [] }" }],
  ["reject", "a data model without its required settings", { data: "{ model: binary }" }],
])("the JSON Schema and plim both %s %s", async (expectedDecision, _description, overrides) => {
  const isExpectedValid = expectedDecision === "accept";
  const spec = formatSpec({ methods: "nested-tree", ...overrides });
  const isValid = await getBuiltInValidator();
  expect(isValid(spec)).toBe(isExpectedValid);
  const { status, stderr } = await createSandbox({ "study.yaml": spec }).runCli("prune", "study.yaml", "--dry-run");
  expect(status, stderr).toBe(isExpectedValid ? 0 : 2);
});
