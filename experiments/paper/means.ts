// Three estimators of the mean of a skewed distribution, as plain functions.

interface Sample {
  y: number[];
}

/** Generates a sample from a lognormal distribution with mean 1. */
export function generate({ n, sigma, random }: { n: number; sigma: number; random: { normal(): number } }): Sample {
  return { y: Array.from({ length: n }, () => Math.exp(sigma * random.normal() - (sigma * sigma) / 2)) };
}

function computeMoments(values: number[]): { mean: number; variance: number } {
  const mean = values.reduce((total, value) => total + value, 0) / values.length;
  const squares = values.reduce((total, value) => total + (value - mean) * (value - mean), 0);
  return { mean, variance: squares / (values.length - 1) };
}

export function student({ data: { y } }: { data: Sample }) {
  const { mean, variance } = computeMoments(y);
  return { estimate: mean, se: Math.sqrt(variance / y.length), df: y.length - 1 };
}

/** Estimates the mean from a fitted lognormal distribution. The standard error is by the delta method. */
export function lognormal({ data: { y } }: { data: Sample }) {
  const { mean, variance } = computeMoments(y.map(Math.log));
  const estimate = Math.exp(mean + variance / 2);
  return { estimate, se: estimate * Math.sqrt(variance / y.length + (variance * variance) / (2 * (y.length - 1))) };
}

/** Returns the geometric mean, which estimates the median, and is therefore biased for the mean. */
export function geometric({ data: { y } }: { data: Sample }) {
  const { mean, variance } = computeMoments(y.map(Math.log));
  return { estimate: Math.exp(mean), se: Math.exp(mean) * Math.sqrt(variance / y.length) };
}
