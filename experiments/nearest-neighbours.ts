interface PredictorInput {
  /** The covariates of the data and of the test points, with one array for each axis. */
  x: number[][];
  test: number[][];
  y: number[];
  neighbours: number;
}

/** Returns the mean response of the nearest observations to each test point, in L¹ distance. plim scores the result. */
export function predict({ x, y, test, neighbours }: PredictorInput): number[] {
  const distances = new Float64Array(y.length);
  return test[0].map((_, point) => {
    distances.fill(0);
    for (const [axis, column] of x.entries())
      for (let i = 0; i < y.length; i++) distances[i] += Math.abs(column[i] - test[axis][point]);
    const nearest = findSmallestIndices(distances, neighbours);
    return nearest.reduce((sum, i) => sum + y[i], 0) / nearest.length;
  });
}

/** Returns the indices of the `count` smallest values. It inserts into a sorted list, which few values enter once full. */
function findSmallestIndices(values: Float64Array, count: number): number[] {
  const indices: number[] = [];
  for (let i = 0; i < values.length; i++) {
    if (indices.length === count && values[i] >= values[indices[count - 1]]) continue;
    let position = Math.min(indices.length, count - 1);
    for (; position > 0 && values[indices[position - 1]] > values[i]; position--)
      indices[position] = indices[position - 1];
    indices[position] = i;
  }
  return indices;
}
