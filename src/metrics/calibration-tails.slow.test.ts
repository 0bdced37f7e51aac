import { median } from "simple-statistics";
import { expect, test } from "vitest";
import { stream, Variates } from "../numerics/random.js";
import { ALPHA, estimateMean } from "../statistics/estimate.js";
import { expectRateAtMost, formatPercent, measureRate, printTable, TRIAL_COUNT } from "../testing/calibration.js";
import { CLAIM_ALPHA } from "./claims.js";

// Measures the cost of the lognormal tail, and how often a mean is marked as unreliable: `npm run calibrate`.

const { uniform, normal } = new Variates(stream("tail calibration"));
const SAMPLE_SIZES = [10, 30, 100, 1000];
const drawExponential = () => -Math.log(1 - uniform());
const drawCauchy = () => normal() / normal();
const drawMean = (draw, sampleSize) => estimateMean(Float64Array.from({ length: sampleSize }, draw));

/** The median ratio of the upper margin to the margin without the fitted tail, over the samples that have an interval. */
function measureWidening(draw, sampleSize, alpha) {
  const ratios = Array.from({ length: TRIAL_COUNT }, () => {
    const { value, getInterval, getTailMargins } = drawMean(draw, sampleSize);
    const margin = getInterval(alpha)[1] - value;
    return margin / (margin - getTailMargins(alpha)[1]);
  });
  return median(ratios.filter(Number.isFinite));
}

test("the lognormal tail does not widen the typical interval of normal values, or any from 100 replications", () => {
  const distributions = {
    "normal, sd 0.2 of the mean": () => 1 + 0.2 * normal(),
    "normal, mean 0": normal,
    "half-normal": () => Math.abs(normal()),
    exponential: drawExponential,
    "squared normal": () => normal() ** 2,
  };
  const rows = Object.entries(distributions).map(([name, draw]) => {
    const ratiosByAlpha = [ALPHA, CLAIM_ALPHA, CLAIM_ALPHA / 20].map((alpha) =>
      SAMPLE_SIZES.map((sampleSize) => measureWidening(draw, sampleSize, alpha)),
    );
    const unaffected = ratiosByAlpha[1].slice(name.startsWith("normal, sd") ? 0 : 2);
    expect.soft(Math.max(...unaffected), name).toBeLessThan(1.1);
    return [name, ...ratiosByAlpha.map((ratios) => ratios.map((ratio) => ratio.toFixed(1)).join(", "))];
  });
  printTable(["values", "95% interval", "claim", "claim on 20 values"], rows);
}, 0);

test("the unreliable flag separates squared Cauchy values from light-tailed values", () => {
  const distributions = {
    normal: { draw: normal, isLight: true },
    exponential: { draw: drawExponential, isLight: true },
    "squared normal": { draw: () => normal() ** 2, isLight: true },
    "lognormal, σ = 1": { draw: () => Math.exp(normal()) },
    "lognormal, σ = 2": { draw: () => Math.exp(2 * normal()) },
    Cauchy: { draw: drawCauchy },
    "squared Cauchy": { draw: () => drawCauchy() ** 2, isHeavy: true },
  };
  const rows = Object.entries(distributions).map(([name, { draw, isLight, isHeavy }]) => {
    const rates = SAMPLE_SIZES.map((sampleSize) => measureRate(() => drawMean(draw, sampleSize).unreliable));
    for (const rate of rates.slice(2)) {
      if (isLight) expectRateAtMost(rate, 0.01, name);
      if (isHeavy) expectRateAtMost(1 - rate, 0.01, name);
    }
    return [name, ...rates.map(formatPercent)];
  });
  printTable(["values", ...SAMPLE_SIZES], rows);
}, 0);
