import { readFileSync } from "node:fs";
import { PassThrough, Readable } from "node:stream";
import { expect, test } from "vitest";
import { runInProcess } from "../../testing/in-process.js";
import { createSandbox } from "../../testing/sandbox.js";
import { readReplicationBlocks } from "./replication-blocks.js";
import { formatSpec } from "./spec-text.js";

const SPEC = {
  replications: 3,
  n: [50, 20],
  data: { model: "binary", f0: ["sine", "half"] },
  methods: [{ method: "rate-function", alpha: 1, measures: ["psi"] }],
};

async function callApi(sandbox, request, stdin = Readable.from([JSON.stringify(request, null, 2)])) {
  const { status, stdout } = await runInProcess(["api"], { cwd: sandbox.dir, stdin });
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return { status, events, last: events.at(-1) };
}

const findColumn = (table, name) => table.columns.find((column) => column.name === name);

const SUMMARY_CSV = `label,flag,size,measure,mean,used,failed,completeness,row_id,note
b,true,0.5,bias,1.5,2,0,complete,1e5,
'-a,false,Inf,bias,Infinity,1,1,complete,007,
`;
const REPLICATIONS_CSV = `label,flag,size,replication,measure,value
b,true,0.5,1,bias,0.30000000000000004
b,true,0.5,2,bias,-1e-300
'-a,false,Inf,1,bias,
'-a,false,Inf,2,bias,7
`;

function createResultSandbox(files = {}) {
  return createSandbox({ "out/summary.csv": SUMMARY_CSV, "out/replications.csv": REPLICATIONS_CSV, ...files });
}

async function readTables(files) {
  return (await callApi(createResultSandbox(files), { command: "read", directory: "out" })).last.tables;
}

test("a run reports its progress, and returns the values of its files", async () => {
  const sandbox = createSandbox();
  const { status, events, last } = await callApi(sandbox, { command: "run", spec: SPEC, options: { report: false } });
  expect(status).toBe(0);
  expect(events.findLast(({ event }) => event === "progress")).toMatchObject({ done: 6, total: 6 });
  expect(last).toMatchObject({ event: "result", ok: true, computed: 12, specFile: "results/.specs/study.yaml" });
  const expected = sandbox.readCsv("results/study/replications.csv").map(({ value }) => value);
  expect(findColumn(last.tables.replications, "value").values).toEqual(expected);
  expect(findColumn(last.tables.summary, "f0").levels).toEqual(["sine", "half"]);
});

test("an error in a spec has the path of its value, and nothing is saved", async () => {
  const sandbox = createSandbox();
  const spec = { ...SPEC, methods: [{ method: "rate-function", alpha: 1, alpah: 2 }] };
  const { status, last } = await callApi(sandbox, { command: "run", spec });
  expect(status).toBe(2);
  expect(last).toMatchObject({ kind: "input", diagnostics: [{ path: ["methods", 0, "alpah"] }] });
  expect(sandbox.has("results")).toBe(false);
});

test.each([
  [{ options: { wrokers: 1 } }, /no option wrokers.*workers/],
  [{ options: { workers: 0 } }, /option workers argument '0' is invalid/],
  [{ options: { fresh: "yes" } }, /fresh must be true or false/],
  [{ command: "check", options: { update: true, quick: true } }, /update cannot be used with option quick/],
  [{ name: "../study" }, /^name: must be a file name/],
  [{ spec: "absent.yaml" }, /absent.yaml: there is no such file/],
])("the request %j is invalid input", async (fields, message) => {
  const { last } = await callApi(createSandbox(), { command: "run", spec: SPEC, ...fields });
  expect(last).toMatchObject({ event: "error", kind: "input", message: expect.stringMatching(message) });
});

test("a request on one line is answered while standard input is open", async () => {
  const stdin = new PassThrough();
  stdin.write(`${JSON.stringify({ command: "read", directory: "out", interruptOnClose: true })}\n`);
  expect((await callApi(createResultSandbox(), {}, stdin)).last).toMatchObject({ event: "result", interrupted: false });
});

test.each([
  ["label", { type: "factor", levels: ["b", "-a"], values: ["b", "b", "-a", "-a"] }],
  ["flag", { type: "logical", values: [true, true, false, false] }],
  ["size", { type: "number", values: [0.5, 0.5, "Infinity", "Infinity"] }],
  ["replication", { type: "integer", values: [1, 2, 1, 2] }],
  ["value", { type: "number", values: [0.30000000000000004, -1e-300, null, 7] }],
])("the column %s of the replications has its type and values", async (name, expected) => {
  expect(findColumn((await readTables()).replications, name)).toMatchObject(expected);
});

test("a row_id that looks like a number stays text", async () => {
  expect(findColumn((await readTables()).summary, "row_id").values).toEqual(["1e5", "007"]);
});

test("levels follow the spec if the rows have another order", async () => {
  const manifest = { spec: { exclude: [{ label: "b" }], data: { label: [{ text: "-a" }, "b"] } } };
  const { summary } = await readTables({ "out/manifest.json": JSON.stringify(manifest) });
  expect(findColumn(summary, "label").levels).toEqual(["-a", "b"]);
});

test("a binary file holds a column at the offset that the result gives", async () => {
  const sandbox = createResultSandbox();
  const { last } = await callApi(sandbox, { command: "read", directory: "out", binaryFile: "tables.bin" });
  const { offset, count } = findColumn(last.tables.replications, "value").values;
  const { buffer } = Uint8Array.from(readFileSync(sandbox.getPath("tables.bin")));
  expect([...new Float64Array(buffer, offset, count)]).toEqual([0.30000000000000004, -1e-300, Number.NaN, 7]);
});

test("a truncated replications.csv is an error", async () => {
  const sandbox = createResultSandbox({ "out/replications.csv": REPLICATIONS_CSV.slice(0, -1) });
  expect((await callApi(sandbox, { command: "read", directory: "out" })).last.message).toMatch(/is damaged/);
});

test.each([1, 7, 1000])("quoted fields are read in chunks of %i bytes", (chunkBytes) => {
  const label = '"é,1,""x""\ny"';
  const text = `label,replication,measure,value\n${label},1,"a,2,b",5\n${label},12,"a,2,b",6\n${label},1,c,\n`;
  const { blocks, replications, values } = readReplicationBlocks(
    createSandbox({ csv: text }).getPath("csv"),
    chunkBytes,
  );
  const rows = blocks.flatMap(({ fields, lineCount }) => new Array(lineCount).fill(`${fields[0]} ${fields[2]}`));
  expect(rows).toEqual(['é,1,"x"\ny a,2,b', 'é,1,"x"\ny a,2,b', 'é,1,"x"\ny c']);
  expect([...replications]).toEqual([1, 12, 1]);
  expect([...values]).toEqual([5, 6, Number.NaN]);
});

test("text that YAML would read as a literal is quoted", () => {
  expect(formatSpec({ robust: ["no", "NA"], bound: Number.POSITIVE_INFINITY })).toBe(
    'robust: ["no", "NA"]\nbound: .inf\n',
  );
});
