interface LabelArguments {
  /** An array of columns, whose rows are in order of arrival. */
  x: Float64Array[];
  /** f₀ at each x. */
  mean: Float64Array;
  rho: number;
  order: "arrival" | "position";
  random: { normal(): number };
  pnorm(z: number): number;
}

/**
 * Draws labels by thresholding a stationary Gaussian AR(1) series, so that P(Y = 1 | X) is still f₀(X). The series runs
 * through the observations in order of arrival, or in order of their position x.
 */
export function drawLabels({ x: [x], mean, rho, order, random, pnorm }: LabelArguments): Float64Array {
  const indices = [...mean.keys()];
  if (order === "position") indices.sort((first, second) => x[first] - x[second]);
  const labels = new Float64Array(mean.length);
  let score = random.normal();
  for (const index of indices) {
    labels[index] = +(pnorm(score) < mean[index]);
    score = rho * score + Math.sqrt(1 - rho * rho) * random.normal();
  }
  return labels;
}
