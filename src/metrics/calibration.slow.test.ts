import { mean } from "simple-statistics";
import { expect, test } from "vitest";
import { compareValues, isPassing } from "../baseline/compare.js";
import { observeMetric, observeStudy, recordWithBlocks } from "../baseline/observe.js";
import { stream, Variates } from "../numerics/random.js";
import { expectRateAtMost, formatPercent, measureRate, printTable, TRIAL_COUNT } from "../testing/calibration.js";
import { computeSpec } from "../testing/planning.js";
import { createSyntheticContext, planCurves } from "../testing/synthetic.js";
import { evaluateClaim } from "./claims.js";

// Measures the rates of wrong verdicts and false alarms, and prints the tables of docs/accuracy.md: `npm run calibrate`.

const COUNTS = [10, 30, 100];
const { uniform, normal } = new Variates(stream("calibration"));
const drawElement = (list) => list[Math.floor(uniform() * list.length)];

/** Real masses, taken as a population so that their mean is known. */
async function computeMasses(measure, f0, n, method) {
  const { values } = await computeSpec({
    replications: 500,
    n,
    data: { model: "binary", f0 },
    methods: [{ ...method, draws: 50, measures: [measure] }],
  });
  const population = values(measure);
  return { mean: mean(population), draw: (scale) => scale * drawElement(population), facts: { bounds: [0, 1] } };
}

const createEventDistribution = (probability, facts, size = () => 1) => ({
  mean: probability,
  draw: (scale) => (uniform() < scale * probability ? size() : 0),
  facts,
});
const drawExponential = () => -Math.log(1 - uniform());
const drawLognormal = (sigma) => Math.exp(sigma * normal() - (sigma * sigma) / 2);
const createScaledDistribution = (draw) => ({ mean: 1, draw: (scale) => scale * draw() });
const geometric = { family: "geometric", mean: 5 };

/** Each draws values whose mean is `scale` times its own. The error rate is promised from `minCount` replications. */
const DISTRIBUTIONS = {
  normal: () => createScaledDistribution(() => 1 + 0.3 * normal()),
  exponential: () => createScaledDistribution(drawExponential),
  "squared normal": () => createScaledDistribution(() => normal() ** 2),
  "event of probability 0.1": () => createEventDistribution(0.1, { proportion: true }),
  "event of probability 0.005": () => createEventDistribution(0.005, { proportion: true }),
  "event of probability 0.1, undeclared": () => createEventDistribution(0.1),
  "event of probability 0.1, of exponential size": () => createEventDistribution(0.1, {}, drawExponential),
  "`l1_mass`, mostly 0": () => computeMasses("l1_mass", "step", 400, { method: "dyadic", nu: geometric, epsilon: 0.1 }),
  "`end_zone_mass`": () => computeMasses("end_zone_mass", "half", 100, { method: "dyadic", nu: geometric }),
  "lognormal, σ = 1": () => createScaledDistribution(() => drawLognormal(1)),
  "lognormal, σ = 2": () => createScaledDistribution(() => drawLognormal(2)),
  "the same, negated": () => ({ mean: -1, draw: (scale) => -scale * drawLognormal(2) }),
  "the same, minus half its mean": () => ({
    mean: 0.5,
    draw: (scale) => scale * (drawLognormal(2) - 0.5),
    minCount: 30,
  }),
  "lognormal, σ = 3": () => ({ ...createScaledDistribution(() => drawLognormal(3)), minCount: Infinity }),
};

/** The mean halves from one n to the next, and is a fifth as large at q = 0.7. */
const getScale = ({ columns: { n, q } }) => 2 ** (2 - Math.log10(n)) * (q === 0.7 ? 0.2 : 1);
const twentyValues = Array.from({ length: 20 }, (_, i) => 0.51 + i / 200);
const KINDS = {
  value: {
    truth: (distribution) => distribution.mean,
    claim: (limit) => ({ where: { n: 100, q: 0.6 }, value: limit }),
  },
  slope: { truth: () => -Math.log10(2), claim: (limit) => ({ where: { q: 0.6 }, slope: limit }) },
  contrast: {
    truth: (distribution) => 0.8 * distribution.mean,
    claim: (limit) => ({ where: { n: 100 }, contrast: { of: { q: 0.6 }, minus: { q: 0.7 }, ...limit } }),
  },
  "20 values": {
    truth: (distribution) => distribution.mean,
    claim: (limit) => ({ where: { n: 100 }, value: limit }),
    q: twentyValues,
  },
  "20 contrasts": {
    truth: (distribution) => 0.5 * distribution.mean,
    claim: (limit) => ({ contrast: { of: { n: 100 }, minus: { n: 1000 }, ...limit } }),
    q: twentyValues,
  },
};

/** For a true claim with 3% to spare, on its worse side. A false claim is held on just the trials that contradict its opposite. */
async function wronglyContradicted(distribution, { truth, claim, q }, replications) {
  const [centre, spare] = [truth(distribution), 0.03 * Math.abs(truth(distribution))];
  const claims = [{ above: centre - spare }, { below: centre + spare }].map((limit) => ({
    says: "true",
    measure: "l1_error",
    ...claim(limit),
  }));
  const study = await planCurves({ replications, claims }, { q, ...distribution.facts });
  const wrong = [0, 0];
  for (let trial = 0; trial < TRIAL_COUNT; trial++) {
    const results = createSyntheticContext(study, (row) => distribution.draw(getScale(row)));
    for (const [i, one] of study.claims.entries())
      wrong[i] += evaluateClaim(one, results)[0].verdict === "contradicted";
  }
  return Math.max(...wrong) / TRIAL_COUNT;
}

test("a claim with a margin of 3% is decided wrongly in at most 2% of trials", { timeout: 0 }, async () => {
  const rows = [];
  for (const [name, make] of Object.entries(DISTRIBUTIONS)) {
    const distribution = await make();
    const cells = [];
    for (const [kind, design] of Object.entries(KINDS)) {
      // A negative mean has no logarithm.
      if (kind === "slope" && distribution.mean < 0) {
        cells.push("");
        continue;
      }
      const rates = [];
      for (const count of COUNTS) rates.push(await wronglyContradicted(distribution, design, count));
      for (const rate of rates.filter((_, i) => COUNTS[i] >= (distribution.minCount ?? 0)))
        expectRateAtMost(rate, 0.02, `${name}, ${kind}`);
      cells.push(rates.map(formatPercent).join(", "));
    }
    rows.push([name, ...cells]);
  }
  printTable(["values", ...Object.keys(KINDS)], rows);
});

test("a normal mean six standard errors inside its bound is held 95% of the time", async () => {
  const claims = [{ says: "true", measure: "l1_error", ...KINDS.value.claim({ below: 6 / Math.sqrt(30) }) }];
  const study = await planCurves({ replications: 30, claims });
  const verdicts = Array.from({ length: 10 * TRIAL_COUNT }, () =>
    evaluateClaim(study.claims[0], createSyntheticContext(study, normal)),
  );
  const heldFraction = mean(verdicts.map(([{ verdict }]) => +(verdict === "held")));
  console.log(`held in ${formatPercent(heldFraction)}%`);
  expect(heldFraction).toBeGreaterThan(0.95);
});

const binary = { model: "binary", f0: "sine" };
const createRegressionData = (noise) => ({ model: "regression", h: "sin(2*pi*x)", noise });
const BUILT_IN = {
  "`uniform-mixture`": { data: binary, method: "uniform-mixture", nu: geometric, draws: 50 },
  "`dyadic`": { data: binary, method: "dyadic", nu: { family: "power-law", tail: 0.5 }, draws: 50 },
  "`metropolis`": { data: binary, method: "metropolis", nu: geometric, draws: 50, steps: 2000, burn_in: 500 },
  "`rate-function`": { data: binary, method: "rate-function", alpha: 1 },
  "`nested-tree`": { data: createRegressionData("normal"), method: "nested-tree", k: 3 },
  "`nested-tree`, t(1.5) noise": {
    data: createRegressionData({ family: "student-t", df: 1.5 }),
    method: "nested-tree",
    k: 3,
  },
};

test("--statistical raises a false alarm in at most 1% of trials", { timeout: 0 }, async () => {
  const size = Math.min(2000, Math.ceil(TRIAL_COUNT / 2));
  const rows = [];
  for (const [name, method] of Object.entries(BUILT_IN)) {
    const { study, results } = await computeSpec({ replications: size, n: [50, 100, 200, 400], methods: [method] });
    const population = new Map(study.metrics.map(({ subject: { series } }) => [series, results.getValues(series)]));
    const runReplications = (replications) => {
      const small = { ...study, replicationLimit: replications };
      const chosen = Array.from({ length: replications }, () => Math.floor(uniform() * size));
      const drawn = createSyntheticContext(small, ({ subject }, j) => population.get(subject.series)[chosen[j - 1]]);
      return observeStudy(drawn);
    };
    const raisesAlarm = ([before, after]) => {
      return !compareValues(runReplications(before).map(recordWithBlocks), runReplications(after)).every((one) =>
        isPassing(one, true),
      );
    };
    const pairs = [
      [10, 10],
      [30, 30],
      [10, 100],
    ];
    const rates = pairs.map((counts) => measureRate(() => raisesAlarm(counts)));
    expectRateAtMost(Math.max(...rates), 0.01, name);
    rows.push([name, ...rates.map(formatPercent)]);
  }
  printTable(["method", "10 against 10", "30 against 30", "10 against 100"], rows);
});

/** The fraction of trials in which --statistical fails a row whose value in replication j goes from `before(j)` to `after(j)`. */
async function measureAlarmRate(replications, createRuns) {
  const study = await planCurves({ replications, n: 100 }, { q: 0.6 });
  const observeValues = (getValue) =>
    observeMetric(
      study.metrics[0],
      createSyntheticContext(study, (_, j) => getValue(j)),
    );
  return measureRate(() => {
    const { before, after } = createRuns(replications);
    return !isPassing(compareValues([recordWithBlocks(observeValues(before))], [observeValues(after)])[0], true);
  });
}

test("on the same data, --statistical accepts a new sampler and finds a rise of 16%", { timeout: 0 }, async () => {
  const distributions = {
    exponential: drawExponential,
    "lognormal, σ = 2": () => drawLognormal(2),
    "event of probability 0.1, of exponential size": () => (uniform() < 0.1 ? drawExponential() : 0),
  };
  const rows = [];
  for (const [name, draw] of Object.entries(distributions)) {
    // A value is its data's difficulty times the sampler's noise, which is drawn anew in the second run.
    const createRuns = (factor) => (length) => {
      const difficulties = Array.from({ length }, draw);
      const drawValue = (j) => difficulties[j - 1] * Math.exp(0.05 * normal());
      return { before: drawValue, after: (j) => factor * drawValue(j) };
    };
    const [falseAlarms, detections] = [[], []];
    for (const count of COUNTS) {
      falseAlarms.push(await measureAlarmRate(count, createRuns(1)));
      detections.push(await measureAlarmRate(count, createRuns(1.16)));
    }
    expectRateAtMost(Math.max(...falseAlarms), 0.01, name);
    if (!name.startsWith("event")) expectRateAtMost(1 - detections.at(-1), 0.01, name);
    rows.push([name, ...[falseAlarms, detections].map((rates) => rates.map(formatPercent).join(", "))]);
  }
  printTable(["values", "alarms after a new sampler", "after a rise of 16%"], rows);
});
