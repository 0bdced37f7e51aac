import { expect, test } from "vitest";
import { expectClose } from "../../testing/close.js";
import { evaluateSpec } from "../../testing/evaluation.js";

const FILES = {
  "code.js": `
export const generate = ({ n, random }) => ({ y: Array.from({ length: n }, () => random()) });
export const fit = ({ data: { y } }) => ({ estimate: y[0], weight: y[1] });
export const computeError = ({ outputs: { estimate, weight }, truth }) =>
  estimate.reduce((sum, value, i) => sum + weight[i] * Math.abs(value - truth), 0) / estimate.length;
`,
  "summary.R": `compute_error <- function(outputs, truth) {
  stopifnot(is.data.frame(outputs))
  c(named = mean(outputs$weight * abs(outputs$estimate - truth)))
}
`,
  "summary.py": `def compute_error(outputs, truth):
    return (outputs["weight"] * abs(outputs["estimate"] - truth)).mean()
`,
};

test.each(["summary.R", "summary.py"])(
  "a summary in %s has the value and the error of one in JavaScript",
  async (file) => {
    const spec = {
      replications: 40,
      n: 2,
      data: { generate: "code.js#generate" },
      truth: 0.5,
      methods: [{ estimate: "code.js#fit" }],
      summaries: { expected: "code.js#computeError", actual: `${file}#compute_error` },
    };
    const { row } = await evaluateSpec(spec, { files: FILES });
    const { mean, mcse } = row("expected");
    expect(mcse).toBeGreaterThan(0);
    expectClose(row("actual"), { mean, mcse, note: "" });
  },
);

test("a summary function with a required argument that plim does not supply is rejected", async () => {
  const spec = {
    replications: 2,
    n: 2,
    data: { generate: "code.js#generate" },
    methods: [{ estimate: "code.js#fit" }],
    summaries: { tail: "summary.R#compute_tail" },
  };
  const files = {
    ...FILES,
    "summary.R": "compute_tail <- function(outputs, level) quantile(outputs$estimate, level)\n",
  };
  await expect(evaluateSpec(spec, { files })).rejects.toThrow(
    "compute_tail needs level, but a summary function gets only",
  );
});
