// An oracle for the posterior of a few points, by enumeration of all cut patterns. It shares no code with the filter.
import { range, sum, sumBy } from "es-toolkit";

function risingFactorial(x, count) {
  let product = 1;
  for (let i = 0; i < count; i++) product *= x + i;
  return product;
}

/** The probability of `labels` under one height from Beta(a, b). */
export function computeRunEvidence(labels, { a, b }) {
  const successes = labels.filter(Boolean).length;
  return (
    (risingFactorial(a, successes) * risingFactorial(b, labels.length - successes)) /
    risingFactorial(a + b, labels.length)
  );
}

function countBits(mask) {
  return mask.toString(2).replaceAll("0", "").length;
}

/**
 * Returns m → Z_m. A set of gaps is a bit mask. All m jumps avoid the gaps outside a set with probability length^m, so by
 * inclusion and exclusion Z_m is a signed sum of such powers.
 */
export function enumerateCountEvidence({ x, y }, heights = { a: 1, b: 1 }) {
  const positions = [...new Set(x)].sort((p, q) => p - q);
  const gaps = positions.slice(1).map((position, i) => position - positions[i]);
  const masks = range(2 ** gaps.length);
  const evidenceByCuts = masks.map((cutMask) => {
    const runs = [[]];
    for (const [i, position] of positions.entries()) {
      if (i > 0 && cutMask & (1 << (i - 1))) runs.push([]);
      runs.at(-1).push(...y.filter((_, k) => x[k] === position));
    }
    return runs.reduce((product, run) => product * computeRunEvidence(run, heights), 1);
  });
  const terms = masks.map((allowedMask) => {
    const excludedLength = sum(gaps.filter((_, i) => !(allowedMask & (1 << i))));
    const supersets = masks.filter((cutMask) => (cutMask & allowedMask) === allowedMask);
    const weight = sumBy(supersets, (cutMask) => evidenceByCuts[cutMask] * (-1) ** countBits(cutMask ^ allowedMask));
    return { length: Math.max(0, 1 - excludedLength), weight };
  });
  return (m) => sumBy(terms, ({ length, weight }) => weight * length ** m);
}

/** Returns m → P(M ≥ m), given P(M = 0) and the ratios P(M = k + 1) / P(M = k). */
function createSurvivalFromRatios(massAtZero, getRatio) {
  return (m) => {
    let [mass, lowerTail, upperTail] = [massAtZero, 0, 0];
    for (let k = 0; k < m + 2000; mass *= getRatio(k++)) {
      if (k < m) lowerTail += mass;
      else upperTail += mass;
    }
    return lowerTail < 0.5 ? 1 - lowerTail : upperTail;
  };
}

/** Returns m → P(M ≥ m), from the definition of each family. */
export function createSurvivalFunction(nu) {
  const { mean, size, tail, shape, scale, rate, weights } = nu;
  return {
    poisson: createSurvivalFromRatios(Math.exp(-mean), (k) => mean / (k + 1)),
    geometric: (m) => (mean / (1 + mean)) ** m,
    "negative-binomial": createSurvivalFromRatios(
      (size / (size + mean)) ** size,
      (k) => ((k + size) / (k + 1)) * (mean / (size + mean)),
    ),
    "power-law": (m) => (m + 1) ** -tail,
    "log-tail": (m) => 1 / (1 + Math.log(1 + m)),
    "stretched-exponential": (m) => Math.exp(-((m / scale) ** shape)),
    "super-exponential": (m) => (m + 1) ** (-rate * m),
    fixed: (m) => +(m <= nu.m),
    table: (m) => sum(weights.slice(m)) / sum(weights),
  }[nu.family];
}

/** From this count on, Z_m is constant if every gap is at least 1/20. */
const SATURATION_COUNT = 700;

/** Σ ν_m Z_m over m ≥ from. */
export function sumOverCounts(getCountEvidence, nu, from = 0) {
  const tailMasses = range(SATURATION_COUNT + 1).map(createSurvivalFunction(nu));
  let total = tailMasses[SATURATION_COUNT] * getCountEvidence(SATURATION_COUNT);
  for (let m = from; m < SATURATION_COUNT; m++) total += (tailMasses[m] - tailMasses[m + 1]) * getCountEvidence(m);
  return total;
}
