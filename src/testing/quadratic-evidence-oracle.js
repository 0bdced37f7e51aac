/** An oracle for log Z*_rate: the standard O(n²) recursion over the start of the current run. It shares no code with the filter. */
export function computeQuadraticLogEvidence({ x, y }, rate, { a, b } = { a: 1, b: 1 }) {
  const order = Array.from(x, (_, i) => i).sort((i, j) => x[i] - x[j]);
  const n = order.length;
  const weightByStart = new Float64Array(n);
  const successesBefore = new Float64Array(n);
  const reciprocals = Float64Array.from({ length: n }, (_, length) => 1 / (length + a + b));
  let logEvidence = 0;
  let predictive = 1;
  let successes = 0;
  for (let t = 0; t < n; t++) {
    const gap = t === 0 ? Infinity : x[order[t]] - x[order[t - 1]];
    const label = y[order[t]];
    const normalisedNoCut = Math.exp(-rate * gap) / predictive;
    successesBefore[t] = successes;
    predictive = weightByStart[t] = -Math.expm1(-rate * gap) * ((label ? a : b) / (a + b));
    for (let start = 0; start < t; start++) {
      const runSuccesses = successes - successesBefore[start];
      const labelShape = label ? runSuccesses + a : t - start - runSuccesses + b;
      const weight = weightByStart[start] * normalisedNoCut * labelShape * reciprocals[t - start];
      // Subnormal numbers would make this loop 100 times slower, and bias the benchmark in the filter's favour.
      weightByStart[start] = weight > 1e-280 ? weight : 0;
      predictive += weight;
    }
    successes += label;
    logEvidence += Math.log(predictive);
  }
  return logEvidence;
}
