import { expect, test } from "vitest";
import { CODE, createEstimatorSpec } from "../../testing/estimators.js";
import { evaluateEstimator, loadSpec } from "../../testing/evaluation.js";
import { createIrreproducibilityTest, listReadOutputs } from "./read-outputs.js";

const WALD = ["estimate", "se", "df", "seconds"];

/** The outputs that the study reads of its first method, if that has stored `storedNames`. */
async function listForFirstMethod(storedNames: string[], spec: object, methods: unknown[] = ["student"]) {
  const study = await loadSpec(createEstimatorSpec(methods, spec), { files: { "code.js": CODE } });
  return [...listReadOutputs(study, study.metrics[0].subject.series, storedNames)].sort();
}

test("an output that no measure reads is not listed", async () => {
  expect(await listForFirstMethod(WALD, { measures: "bias" })).toEqual(["estimate"]);
});

test("coverage reads the standard error and the degrees of freedom where no limits are stored", async () => {
  expect(await listForFirstMethod(WALD, { measures: "coverage" })).toEqual(["df", "estimate", "se"]);
});

test("coverage reads only the limits where they are stored", async () => {
  expect(await listForFirstMethod([...WALD, "lower", "upper"], { measures: "coverage" })).toEqual(["lower", "upper"]);
});

test("a derived measure's inputs are read", async () => {
  const spec = { measures: "bias", derived: { z: "estimate / se" } };
  expect(await listForFirstMethod(WALD, spec)).toEqual(["estimate", "se"]);
});

test("the reference method's estimate is read by another method's precision_gain", async () => {
  const methods = [
    { estimate: "code.js#student", measures: "model_se" },
    { estimate: "code.js#first", measures: "precision_gain" },
  ];
  expect(await listForFirstMethod(WALD, { reference: "student" }, methods)).toEqual(["estimate", "se"]);
});

test("an output that is declared irreproducible is left out under every estimand", async () => {
  const spec = { truth: { a: 0, b: 1 }, measures: ["bias", "seconds"], outputs: { seconds: { reproducible: false } } };
  expect(await listForFirstMethod(["a.estimate", "a.seconds", "seconds"], spec)).toEqual(["a.estimate"]);
});

test("an alias is read under its stored name", async () => {
  const stored = ["estimate.x", "std.error", "conf.low", "conf.high", "p.value"];
  expect(await listForFirstMethod(stored, { measures: "coverage" })).toEqual(["conf.high", "conf.low"]);
});

test("an output with a declared role is read", async () => {
  const spec = { measures: "model_se", outputs: { robust: { role: "se" } } };
  expect(await listForFirstMethod(["estimate", "robust"], spec)).toEqual(["robust"]);
});

test("a returned truth is read by a spread", async () => {
  const spec = { measures: "empirical_se", truth: undefined };
  expect(await listForFirstMethod([...WALD, "truth"], spec)).toEqual(["estimate", "truth"]);
});

test("a row is irreproducible if it reads such an output, directly, through a formula or through an alias", async () => {
  const { study, context } = await evaluateEstimator(({ u }) => ({ estimate: u, "std.error": 1, seconds: 1 }), {
    measures: ["bias", "coverage", "seconds", "failure_rate"],
    derived: { cost: "seconds * estimate", twice: "2 * estimate" },
    outputs: { seconds: { reproducible: false }, "std.error": { reproducible: false } },
  });
  const irreproducible = study.metrics.filter(createIrreproducibilityTest(context));
  expect(irreproducible.map(({ measure }) => measure)).toEqual(["coverage", "seconds", "cost"]);
});
