import { expect, test } from "vitest";
import { evaluateSpec } from "../../testing/evaluation.js";

const CODE = `
export const generate = ({ random }) => ({ y: [random.normal()] });
export const shrink = ({ data, lambda }) => data.y[0] / (1 + lambda);
export const score = ({ fit, lambda = 0 }) => ({ loss: fit ** 2 + lambda, penalty: lambda });
`;

function evaluateScore(dataSettings) {
  const spec = {
    replications: 5,
    data: { generate: "code.ts#generate", ...dataSettings },
    score: "code.ts#score",
    methods: [{ estimate: "code.ts#shrink", lambda: 1 }],
    measures: ["penalty"],
  };
  return evaluateSpec(spec, { files: { "code.ts": CODE } });
}

test("a score that names a setting of its method is an error", async () => {
  await expect(evaluateScore({})).rejects.toThrow("lambda is a setting of the method, so score does not get it");
});

test("a score gets a data setting that has the name of a method's setting", async () => {
  const { row } = await evaluateScore({ lambda: 3 });
  expect(row("penalty").mean).toBe(3);
});
