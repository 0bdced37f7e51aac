// Kernel estimates of a density with two modes.

type Density = (point: number) => number;

interface Sample {
  y: number[];
}

function getNormalDensity(point: number, mean: number, sd: number): number {
  return Math.exp(-(((point - mean) / sd) ** 2) / 2) / (sd * Math.sqrt(2 * Math.PI));
}

/** An equal mixture of two normal distributions with variance 1, whose means are `separation` apart. */
export function generate({
  n,
  separation,
  random,
}: {
  n: number;
  separation: number;
  random: { normal(): number; bernoulli(p: number): number };
}): { data: Sample; truth: Density } {
  const y = Array.from({ length: n }, () => separation * (random.bernoulli(0.5) - 0.5) + random.normal());
  const truth: Density = (point) =>
    (getNormalDensity(point, -separation / 2, 1) + getNormalDensity(point, separation / 2, 1)) / 2;
  return { data: { y }, truth };
}

export function smooth({ data: { y }, bandwidth }: { data: Sample; bandwidth: number }): Density {
  return (point) => y.reduce((sum, value) => sum + getNormalDensity(point, value, bandwidth), 0) / y.length;
}

export function scoreCurve({ fit, truth, x }: { fit: Density; truth: Density; x: number[] }): object {
  return { estimate: x.map(fit), truth: x.map(truth) };
}

/** The integrated squared error, by the trapezoidal rule on [−8, 8]. */
export function scoreError({ fit, truth }: { fit: Density; truth: Density }): object {
  const step = 0.1;
  const points = Array.from({ length: 161 }, (_, index) => -8 + index * step);
  return { ise: step * points.reduce((sum, point) => sum + (fit(point) - truth(point)) ** 2, 0) };
}
