import { expect, test } from "vitest";
import { readEstimates } from "../testing/replication-values.js";
import { createSandbox } from "../testing/sandbox.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];
const SCRIPT = `import { appendFileSync } from "node:fs";
export function generate({ n, sd, random }) {
  appendFileSync("generated", "x");
  return { y: Array.from({ length: n }, () => random.normal(0, sd)) };
}
export function first({ data }) {
  const estimate = data.y[0];
  data.y.fill(0);
  return { estimate, size: data.y.length };
}
export async function shifted({ data, shift }) {
  await null;
  return { estimate: data.y[0] + shift };
}
`;
const createStudy = (extra = {}) => ({
  replications: 20,
  n: [3, 6],
  data: { generate: "own.ts#generate", sd: 2 },
  methods: [{ estimate: "own.ts#first" }, { name: "later", estimate: "own.ts#shifted", shift: [0, 1] }],
  measures: ["estimate"],
  ...extra,
});

test("all methods share one generated data set, on any number of workers", async () => {
  const sandbox = createSandbox({ "own.ts": SCRIPT, "study.yaml": createStudy() });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--workers", 3);
  // The check of repeatability generates a few data sets again. One run for each method would make 80.
  expect(sandbox.read("generated").length).toBeLessThan(80);
  expect(readEstimates(sandbox, { method: "later", shift: 0 })).toEqual(readEstimates(sandbox, { method: "first" }));
  expect(new Set(readEstimates(sandbox, { method: "first", n: 3 })).size).toBe(20);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--workers", 1, "--out", "one");
  expect(sandbox.takeSnapshot("one/study")).toEqual(sandbox.takeSnapshot("results/study"));
});

test("only an edit to a function's own code recomputes its cells", async () => {
  const sandbox = createSandbox({ "own.ts": SCRIPT, "study.yaml": createStudy() });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  const [first, later] = createStudy().methods;
  sandbox.write("study.yaml", createStudy({ methods: [{ ...first, measures: ["estimate", "size"] }, later] }));
  sandbox.write("own.ts", `// A comment.\n${SCRIPT}\nexport const unused = () => 1;`);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(sandbox.readComputedCount()).toBe(0);
  expect(readEstimates(sandbox, { measure: "size", n: 6 })).toEqual(new Array(20).fill(6));
  sandbox.write("own.ts", SCRIPT.replace("+ shift", "- shift"));
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(sandbox.readComputedCount()).toBe(80);
});

test("settings of every form reach the function, also under names that need a column prefix", async () => {
  const sandbox = createSandbox({
    "own.ts": `export const generate = (settings) => ({ ...settings });
export const echo = ({ data, k, sd, method, sizes, control, kind, depth, df, day, word }) => ({
  estimate: +(JSON.stringify([data.k, data.d, data.sd, data.s, k, sd, method, sizes, control, kind, depth, String(df), day, word])
    === '[1,2,0.5,7,3,6,"ML",[1,2],{"tol":0.25,"fast":true},"a-b",null,"Infinity","2027-01-04","pi"]'),
});`,
    "study.yaml": `replications: 1
n: 4
params: { s: 3 }
data: { generate: own.ts#generate, k: 1, d: 2, sd: 1/sqrt(n), s: 7 }
measures: estimate
methods:
  - estimate: own.ts#echo
    k: s
    sd: 2*s
    method: ML
    sizes: [[1, 2]]
    control: { tol: 1/n, fast: true }
    kind: a-b
    depth: null
    df: Inf
    day: 2027-01-04
    word: { text: pi }`,
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject([
    { mean: 1, s: 3, "data.s": 7, k: 1, "method.k": 3, "data.sd": "1/sqrt(n)", "method.sd": 6, "method.method": "ML" },
  ]);
});

test("a built-in model's data reach a function as columns", async () => {
  const sandbox = createSandbox({
    "own.js": "module.exports = { mean: ({ data: { x1, x2, y } }) => ({ estimate: y[0] - x1[0] * x2[0] }) };",
    "study.yaml": createStudy({
      data: { model: "regression", d: 2, h: "x1 * x2", noise: { family: "normal", sd: 0 } },
      methods: [{ estimate: "own.js#mean" }],
    }),
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(readEstimates(sandbox, {})).toEqual(new Array(40).fill(0));
});

test.each([
  ["returns a bare number", "return 3;", "not an object of numbers"],
  ["returns text", 'return { estimate: "3" };', "type string for estimate"],
  ["returns no such output", "return { estimat: 3 };", "returned no estimate, only estimat"],
  ["returns an infinity", "return { estimate: 1 / 0 };", "estimate is Infinity"],
  ["rejects", 'return Promise.reject(new Error("later"));', "later"],
])("a function that %s fails with that cause", async (_, body, cause) => {
  const sandbox = createSandbox({
    "own.ts": `${SCRIPT}export const bad = () => { ${body} };`,
    "study.yaml": createStudy({ replications: 2, methods: [{ estimate: "own.ts#bad" }] }),
  });
  expect(await sandbox.runCli(...RUN_ARGUMENTS)).toMatchObject({ status: 1, stdout: expect.stringContaining(cause) });
});

test("a generator's error fails each method with its message, at a line that replay shows", async () => {
  const source = SCRIPT.replace("  return { y:", '  if (random() < 0.3) throw new Error("no data");\n  return { y:');
  const sandbox = createSandbox({ "own.ts": source, "study.yaml": createStudy() });
  const { stdout } = await sandbox.runCli(...RUN_ARGUMENTS);
  expect(new Set(sandbox.readCsv("results/study/summary.csv").map(({ failed }) => failed)).size).toBe(1);
  const [, ...command] = stdout.match(/own.ts#generate: no data\n {2}(.*)/)[1].split(" ");
  expect(await sandbox.runCli(...command)).toMatchObject({ status: 1, stderr: expect.stringMatching(/own\.ts:4:/) });
});

test.each([
  [{ methods: [{ estimate: "absent.ts#first" }] }, /:\d+:15: absent.ts#first: there is no file/],
  [{ methods: [{ estimate: "own.ts#frist" }] }, /:\d+:15: .*no function frist. Did you mean "first"/],
  [{ methods: [{ estimate: "own.ts" }] }, /must be FILE#FUNCTION/],
  [{ methods: [{ estimate: "own.jl#first" }] }, /must end in \.R, \.py, \.ts or \.js/],
  [{ methods: [{ method: "own.ts#first" }] }, /goes under estimate, predict or posterior/],
  [{ methods: [{ estimate: "own.ts#shifted", shfit: 1 }] }, /has no argument shfit. Did you mean "shift"/],
  [{ methods: [{ estimate: "own.ts#shifted", shift: "n^(1/3" }] }, /in the formula/],
  [{ methods: [{ estimate: "own.ts#first", y: 1 }] }, /cannot be named y/],
  [{ methods: [{ estimate: "own.ts#first", predict: "own.ts#first" }] }, /not both/],
  [{ methods: [{ estimate: "own.ts#first", name: "dyadic" }] }, /already named "dyadic"/],
  [{ methods: [{ estimate: "own.ts#first" }, { estimate: "own.ts#shifted", name: "first" }] }, /already named "first"/],
  [{ methods: [{ method: "nested-tree" }], measures: "l1_error" }, /nested-tree needs a regression model/],
  [{ methods: [{ predict: "own.ts#first" }], measures: "l1_error" }, /first needs a regression model/],
])("an invalid entry is rejected with its location: %#", async (extra, message) => {
  const sandbox = createSandbox({ "own.ts": SCRIPT, "study.yaml": createStudy(extra) });
  const { status, stderr } = await sandbox.runCli(...RUN_ARGUMENTS);
  expect(status).toBe(2);
  expect(stderr).toMatch(/^study.yaml:\d+:\d+: /);
  expect(stderr).toMatch(message);
});

test.each([
  ["own.R", "PLIM_RSCRIPT"],
  ["own.py", "PLIM_PYTHON"],
])("without an interpreter, %s is rejected with the variable to set", async (file, variable) => {
  const sandbox = createSandbox({
    "own.ts": SCRIPT,
    [file]: "",
    "study.yaml": createStudy({ methods: [{ estimate: `${file}#f` }] }),
  });
  expect(await sandbox.runCliWithEnv({ [variable]: "no-such-program" }, ...RUN_ARGUMENTS)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(new RegExp(`^study.yaml:\\d+:15: .*no-such-program cannot be run.*${variable}`)),
  });
});
