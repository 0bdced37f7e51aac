import { expect, test } from "vitest";
import { readEstimates } from "../../testing/replication-values.js";
import { createSandbox } from "../../testing/sandbox.js";

const STATE_CHANGES = [
  { label: "a global", assignment: "globalThis.SHARED = 7;", isVisible: "globalThis.SHARED === 7" },
  {
    label: "an environment variable",
    assignment: 'process.env.SHARED = "7";',
    isVisible: 'process.env.SHARED === "7"',
  },
  { label: "a replaced Math.random", assignment: "Math.random = () => 7;", isVisible: "Math.random() === 7" },
];

/** Runs the function `fit` of writer.ts, and then that of reader.ts, on one worker. */
function runWriterAndReader(writerSource, isVisible) {
  const sandbox = createSandbox({
    "data.ts": "export const generate = () => ({ y: [1] });",
    "writer.ts": writerSource,
    "reader.ts": `export const fit = () => ({ estimate: +(${isVisible}) });`,
    "study.yaml": {
      replications: 3,
      n: 1,
      data: { generate: "data.ts#generate" },
      methods: ["writer", "reader"].map((name) => ({ name, estimate: `${name}.ts#fit` })),
      measures: "estimate",
    },
  });
  expect(sandbox.spawnCli("run", "study.yaml", "--no-report", "--workers", 1)).toMatchObject({ status: 0 });
  return sandbox;
}

test.for(STATE_CHANGES)("$label from one file's top level is invisible to another", ({ assignment, isVisible }) => {
  const sandbox = runWriterAndReader(`${assignment}\nexport const fit = () => ({ estimate: 1 });`, isVisible);
  expect(readEstimates(sandbox, { method: "reader" })).toEqual([0, 0, 0]);
});

test.for(STATE_CHANGES)("$label from one file's function is invisible to another", ({ assignment, isVisible }) => {
  const sandbox = runWriterAndReader(
    `export function fit() { ${assignment} return { estimate: +(${isVisible}) }; }`,
    isVisible,
  );
  expect(readEstimates(sandbox, { method: "writer" })).toEqual([1, 1, 1]);
  expect(readEstimates(sandbox, { method: "reader" })).toEqual([0, 0, 0]);
});

test("a variable that a file sets at its top level is visible to its own function", () => {
  const source = 'process.env.SHARED = "7";\nexport const fit = () => ({ estimate: Number(process.env.SHARED) });';
  expect(readEstimates(runWriterAndReader(source, "false"), { method: "writer" })).toEqual([7, 7, 7]);
});
