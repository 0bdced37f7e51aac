import { mapValues, range, sumBy } from "es-toolkit";
import * as fc from "fast-check";
import { describe, test } from "vitest";
import {
  computeRunEvidence,
  createSurvivalFunction,
  enumerateCountEvidence,
  sumOverCounts,
} from "../testing/enumeration.js";
import { createEvidence } from "../testing/posterior.js";
import { expectNear } from "../testing/statistics.js";
import { fitDyadic, fitUniformMixture } from "./library.js";
import { createUniformMixture } from "./mixtures/uniform-mixture.js";
import { getJumpPrior } from "./priors/nu.js";

const FAMILY_SETTINGS = {
  poisson: { mean: [1e-4, 0.5, 7, 90] },
  geometric: { mean: [1e-3, 2, 1e4] },
  "negative-binomial": { mean: [0.2, 6], size: [0.1, 2, 5000] },
  "power-law": { tail: [0.01, 0.25, 3, 20] },
  "log-tail": {},
  "stretched-exponential": { shape: [0.1, 0.5, 0.9, 1], scale: [0.5, 30] },
  "super-exponential": { rate: [0.01, 1] },
  fixed: { m: [0, 1, 5, 70, 300] },
  table: { weights: [[1], [0, 0, 2, 1], [...new Array(80).fill(0), 1, 1]] },
};

const positionArbitrary = fc.integer({ min: 0, max: 20 }).map((i) => i / 20);
const dataArbitrary = fc
  .array(fc.tuple(positionArbitrary, fc.integer({ min: 0, max: 1 })), { minLength: 1, maxLength: 6 })
  .map((points) => ({ x: points.map(([x]) => x), y: points.map(([, y]) => y) }));
const heightsArbitrary = fc.constantFrom(
  { a: 1, b: 1 },
  { a: 1, b: 1 },
  { a: 3, b: 1 },
  { a: 0.5, b: 0.5 },
  { a: 0.1, b: 20 },
);

/** Checks a property on random data, priors of one family, heights, evaluation points, and values of `extraArbitrary`. */
async function assertProperty(family, extraArbitrary, checkProperty) {
  const settings = mapValues(FAMILY_SETTINGS[family], (values) => fc.constantFrom(...values));
  const nuArbitrary = fc.record({ family: fc.constant(family), ...settings }, { noNullPrototype: true });
  const property = fc.property(
    dataArbitrary,
    nuArbitrary,
    heightsArbitrary,
    positionArbitrary,
    extraArbitrary,
    checkProperty,
  );
  await fc.assert(property, { seed: 1, numRuns: 30 });
}

function appendSuccess({ x, y }, position) {
  return { x: [...x, position], y: [...y, 1] };
}

/** The dyadic evidence. The positions are multiples of 1/20, so Z_k is constant from level 6 on. */
function sumOverLevels({ x, y }, heights, getLevelSurvival) {
  return sumBy(range(7), (level) => {
    const cells = x.map((position) => Math.min(2 ** level - 1, Math.floor(position * 2 ** level)));
    const labelsByCell = Map.groupBy(y, (_, i) => cells[i]);
    const levelEvidence = labelsByCell
      .values()
      .reduce((product, labels) => product * computeRunEvidence(labels, heights), 1);
    return (getLevelSurvival(level) - (level < 6 ? getLevelSurvival(level + 1) : 0)) * levelEvidence;
  });
}

describe.each(Object.keys(FAMILY_SETTINGS))("under the %s family", (family) => {
  // One property checks every quantity, because the enumeration and the fit are the expensive steps.
  test("the uniform mixture posterior equals the enumeration", async () => {
    await assertProperty(family, fc.constantFrom(1, 2, 5, 40), (data, nu, heights, position, m) => {
      const getCountEvidence = enumerateCountEvidence(data, heights);
      const evidence = sumOverCounts(getCountEvidence, nu);
      const posterior = fitUniformMixture(data, { nu, heights });
      expectNear(posterior.logEvidence, Math.log(evidence), 1e-8, "log evidence");

      const evidenceWithSuccess = sumOverCounts(enumerateCountEvidence(appendSuccess(data, position), heights), nu);
      expectNear(posterior.mean([position])[0], evidenceWithSuccess / evidence, 1e-8, "mean");

      const survival = createSurvivalFunction(nu);
      const term = (survival(m) - survival(m + 1)) * getCountEvidence(m);
      expectNear(posterior.jumpProbability(m), term / evidence, 1e-8, "count probability");

      const tailEvidence = sumOverCounts(getCountEvidence, nu, m);
      expectNear(posterior.jumpSurvival(m), tailEvidence / evidence, 1e-8, "tail mass");

      const isOracleAccurate = tailEvidence > 1e-200 && evidence - tailEvidence > 1e-6 * evidence;
      if (!isOracleAccurate) return;
      const logOdds = createUniformMixture(createEvidence(data, heights), getJumpPrior(nu)).getTailLogOdds(m);
      expectNear(logOdds, Math.log(tailEvidence / (evidence - tailEvidence)), 1e-5, "tail log odds");
    });
  });

  test("the dyadic posterior equals the sum over its levels", async () => {
    await assertProperty(family, fc.boolean(), (data, nu, heights, position, isPriorOnJumps) => {
      const getLevelSurvival = (level) => createSurvivalFunction(nu)(isPriorOnJumps ? 2 ** level - 1 : level);
      const evidence = sumOverLevels(data, heights, getLevelSurvival);
      const posterior = fitDyadic(data, { nu, heights, level: isPriorOnJumps ? "from-jumps" : "direct" });
      expectNear(posterior.logEvidence, Math.log(evidence), 1e-8, "log evidence");

      const evidenceWithSuccess = sumOverLevels(appendSuccess(data, position), heights, getLevelSurvival);
      expectNear(posterior.mean([position])[0], evidenceWithSuccess / evidence, 1e-8, "mean");
    });
  });
});

test("a table with consecutive zero weights has the enumerated mean, on data that include x = 0 and x = 1", () => {
  const data = { x: [0, 0.3, 0.6, 1], y: [1, 1, 0, 1] };
  const nu = { family: "table", weights: range(16).map((m) => +(m % 5 === 0)) };
  const evidenceWithSuccess = sumOverCounts(enumerateCountEvidence(appendSuccess(data, 0.4)), nu);
  const expected = evidenceWithSuccess / sumOverCounts(enumerateCountEvidence(data), nu);
  expectNear(fitUniformMixture(data, { nu }).mean([0.4])[0], expected, 1e-8);
});
