import { describe, expect, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";

const SCRIPT = `export const generateFixed = ({ size }) => ({ y: [size ?? 1] });
export const generateSized = ({ n }) => ({ y: [n] });
export const generateOpen = (options) => ({ y: [options.n] });
export const fit = ({ data, shift }) => ({ estimate: data.y[0] + (shift ?? 0) });
export const fitSized = ({ n }) => ({ estimate: n });
`;

function runStudy(overrides: object = {}) {
  const spec = {
    replications: 1,
    n: [10, 20],
    data: { generate: "study.ts#generateFixed" },
    methods: [{ estimate: "study.ts#fit" }],
    ...overrides,
  };
  return createSandbox({ "study.ts": SCRIPT, "study.yaml": spec }).runCli("run", "study.yaml", "--no-report");
}

describe("a sweep of n", () => {
  test("is an error at its key if nothing reads it", async () => {
    const { status, stderr } = await runStudy();
    expect(status).toBe(2);
    expect(stderr).toContain("study.yaml:2:1: n has several values");
  });

  test("is an error in an entry that does not read it, although another entry reads its own n", async () => {
    const methods = [{ estimate: "study.ts#fitSized" }, { estimate: "study.ts#fit", n: [5, 6] }];
    const { status, stderr } = await runStudy({ methods });
    expect(status).toBe(2);
    expect(stderr).toContain("study.yaml:10:5: n has several values");
  });

  test("is an error if only the truth reads it", async () => {
    expect((await runStudy({ truth: "1/n" })).stderr).toContain("n has several values");
  });

  test.for([
    ["the generator names n", { data: { generate: "study.ts#generateSized" } }],
    ["the generator does not destructure its argument", { data: { generate: "study.ts#generateOpen" } }],
    ["the data come from a built-in model", { data: { model: "binary", f0: 0.5 } }],
    ["a data setting is a formula in n", { data: { generate: "study.ts#generateFixed", size: "2*n" } }],
    ["a method's setting is a formula in n", { methods: [{ estimate: "study.ts#fit", shift: "1/n" }] }],
    ["one of two methods names n", { methods: [{ estimate: "study.ts#fit" }, { estimate: "study.ts#fitSized" }] }],
  ] as const)("is accepted if %s", async ([, overrides]) => {
    expect((await runStudy(overrides)).status).toBe(0);
  });
});

test("a single n is accepted although nothing reads it", async () => {
  expect((await runStudy({ n: 10 })).status).toBe(0);
});
