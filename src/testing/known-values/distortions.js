// The other files in this directory define cases, which methods/contract.test.ts runs. A case has a `title`, a `method`
// with its `settings`, and the rest of a `spec`. Its `oracle(run)` computes the expected values independently. Its
// `checks` has a function for each measure, which takes the values by replication and the oracle's result, and throws if
// they disagree.

const DISTORTIONS = {
  "times 5/4": (value) => 1.25 * value,
  "times 4/5": (value) => 0.8 * value,
  negated: (value) => 0 - value,
  inverted: (value) => 1 / value,
  "subtracted from 1": (value) => 1 - value,
};

function detectsDistortion({ values, check }, distort) {
  try {
    check(values.map(distort));
    return false;
  } catch {
    return true;
  }
}

/** Returns the distortions of `measures` that pass every trial. A trial has a `measure`, its values, and a `check`. */
export function findUndetectedDistortions(measures, trials) {
  return measures.flatMap((measure) => {
    const measureTrials = trials.filter((trial) => trial.measure === measure);
    return Object.entries(DISTORTIONS)
      .filter(([, distort]) => !measureTrials.some((trial) => detectsDistortion(trial, distort)))
      .map(([name]) => `${measure} ${name}`);
  });
}
