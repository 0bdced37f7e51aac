/** Plain functions for studies of performance measures, as the text of code.js. */
export const CODE = `
const average = (y) => y.reduce((sum, one) => sum + one, 0) / y.length;
export const generate = ({ n, theta, random }) => ({ y: Array.from({ length: n }, () => theta + random.normal()) });
export function student({ data: { y } }) {
  const estimate = average(y);
  return { estimate, se: Math.sqrt(average(y.map((one) => (one - estimate) ** 2)) / (y.length - 1)), df: y.length - 1 };
}
export const first = ({ data: { y } }) => ({ estimate: y[0], lower: y[0] - 1, upper: y[0] + 2, p: y[1] > 1 ? 0.1 : 0.11 });
export const shrunk = ({ data: { y }, by }) => ({ estimate: by * average(y), se: 0.3 });
export function fragile({ data: { y }, theta = 0.5 }) {
  if (y[0] > theta + 1.5) throw new Error("no convergence");
  return { estimate: y[0] < theta - 1.5 ? Number.NaN : average(y), se: 0.3 };
}
export const both = ({ data }) => ({ centre: student({ data }), twice: shrunk({ data, by: 2 }), steps: 3 });
`;

/** A study of their estimators. A name stands for an entry with no settings. */
export function createEstimatorSpec(methods, spec) {
  return {
    replications: 200,
    n: 10,
    data: { generate: "code.js#generate", theta: 0.5 },
    truth: "theta",
    methods: methods.map((one) => (typeof one === "string" ? { estimate: `code.js#${one}` } : one)),
    ...spec,
  };
}

const sides = { of: { method: "shrunk", by: 0.9 }, minus: { method: "student" } };

/** Performance measures in every place that takes a measure. */
export const EVERYWHERE = createEstimatorSpec(
  ["student", { estimate: "code.js#shrunk", by: [0.2, 0.9, 3], best: { over: "by", by: "rmse" } }],
  {
    n: [10, 40],
    measures: ["bias", "rmse", "empirical_se", "coverage", "precision_gain", "scaled"],
    reference: "student",
    derived: { scaled: "rmse * sqrt(n)", miss: "abs(estimate - truth)" },
    claims: [
      { says: "Root n", measure: "rmse", where: { method: "student" }, slope: { above: -0.8, below: -0.2 } },
      { says: "Steadier", measure: "empirical_se", contrast: { ...sides, below: 0 } },
      { says: "Covers", measure: "coverage", where: { method: "student" }, value: { above: 0.8 } },
    ],
    contrasts: [{ measure: "bias", ...sides }],
    tables: [{ measure: "rmse" }],
  },
);

/** One of its methods fails in about an eighth of the replications. */
export const FRAGILE = createEstimatorSpec(["student", "fragile"], {
  measures: ["estimate", "bias", "model_se", "failure_rate"],
  successes: ["own", "common"],
  claims: [{ says: "Unbiased", measure: "bias", value: { above: -0.2, below: 0.2 } }],
  contrasts: [{ measure: "bias", of: { method: "fragile" }, minus: { method: "student" } }],
});
