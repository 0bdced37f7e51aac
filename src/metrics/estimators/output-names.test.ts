import { expect, test } from "vitest";
import { classifyOutputNames } from "./output-names.js";

function classify(paths: string[], estimands: string[] = []) {
  const schema = { estimands: new Set(estimands), declarations: new Map(), hasTruthFormula: false };
  return classifyOutputNames(paths, schema).get(estimands[0]);
}

/** The paths of the candidates, by role. */
function listCandidates(paths: string[], estimands?: string[]) {
  const { candidates } = classify(paths, estimands);
  return Object.fromEntries(Array.from(candidates, ([role, own]) => [role, own.map(({ path }) => path).join()]));
}

test.each([
  ["df.df", "df"],
  ["df.num df", "df"],
  ["se.x", "se"],
  ["SE", "se"],
  ["std.error", "se"],
  ["Std. Error", "se"],
  ["std.error.x", "se"],
  ["lower.estimate", "lower"],
  ["lower.2.5 %", "lower"],
  ["Lower", "lower"],
  ["conf.low", "lower"],
  ["conf_high", "upper"],
  ["estimate.mean of x", "estimate"],
  ["p.value", "p"],
  ["pvalue", "p"],
  ["Pr(>|t|)", "p"],
  ["truth.x", "truth"],
])("%s is a candidate for %s", (name, role) => {
  expect(listCandidates([name])).toEqual({ [role]: name });
});

test.each(["seconds", "power", "dfbeta", "se_robust", "estimates", "p_adjusted", "fit.se"])(
  "%s has no role",
  (name) => {
    expect(listCandidates([name])).toEqual({});
  },
);

test.each([
  "ci1",
  "CI",
  "ci.lower",
  "ci_upper",
  "lwr",
  "upr",
  "lcl",
  "UCL",
  "confLow",
  "lowerCI",
  "low",
  "2.5 %",
  "q975",
])("%s looks like a confidence limit", (name) => {
  expect(classify([name]).possibleLimits).toEqual([name]);
});

test.each([
  "precision",
  "slow",
  "flow",
  "specificity",
  "confounding",
  "conf.level",
  "ll",
  "higher_order",
  "x125",
  "chi2",
])("%s does not look like a confidence limit", (name) => {
  expect(classify([name]).possibleLimits).toEqual([]);
});

test("an alias is recognised in an estimand's record", () => {
  expect(listCandidates(["a.conf.low", "a.df.df", "b.se"], ["a", "b"])).toEqual({ lower: "a.conf.low", df: "a.df.df" });
});

test("the estimand may follow the role, as it does in R's c(se = errors)", () => {
  expect(listCandidates(["se.a", "se.b"], ["a", "b"])).toEqual({ se: "se.a" });
});

test("an estimand does not take the outputs of another whose name starts with its own", () => {
  expect(listCandidates(["se.estimate", "se.x.estimate"], ["se", "se.x"])).toEqual({ estimate: "se.estimate" });
});

test("a top-level df applies to every estimand", () => {
  expect(listCandidates(["a.se", "df"], ["a"])).toEqual({ se: "a.se", df: "df" });
});

test("a top-level p applies to no estimand", () => {
  expect(listCandidates(["a.se", "p"], ["a"])).toEqual({ se: "a.se" });
});

test("an estimand named like a limit is not taken for one, whether or not the spec lists it", () => {
  expect(classify(["low.estimate", "low.se", "high.estimate", "high.se"], ["low"]).possibleLimits).toEqual([]);
});
