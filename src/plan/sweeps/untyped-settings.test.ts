import { describe, expect, test } from "vitest";
import { createSandbox } from "../../testing/sandbox.js";

const SCRIPT = `import { writeFileSync } from "node:fs";
export const generate = ({ n }) => ({ y: [n] });
export function record({ option }) {
  writeFileSync("received.json", JSON.stringify(option));
  return { estimate: 1 };
}
`;

/** Runs a study whose setting `option` is spelled `spelling` in the YAML text. */
async function runWithSetting(spelling: string, extraKeys = "") {
  const project = createSandbox({
    "study.ts": SCRIPT,
    "study.yaml": `replications: 1
n: 10
data: { generate: study.ts#generate }
methods:
  - estimate: study.ts#record
    option: ${spelling}
${extraKeys}`,
  });
  const { status, stderr } = await project.runCli("run", "study.yaml", "--no-report");
  return { status, stderr, received: status === 0 ? JSON.parse(project.read("received.json")) : undefined };
}

describe("a literal of another language", () => {
  test.for([
    ["no", "false"],
    ["NO", "false"],
    ["Off", "false"],
    ["F", "false"],
    ["yes", "true"],
    ["ON", "true"],
    ["T", "true"],
    ["NA", "null"],
    ["NaN", "null"],
    ["None", "null"],
  ])("%s is an error that offers %s", async ([spelling, literal]) => {
    const { status, stderr } = await runWithSetting(spelling);
    expect(status).toBe(2);
    expect(stderr).toContain("study.yaml:6:13: option");
    expect(stderr).toContain(`Write ${literal}, or { text: ${spelling} }`);
  });

  test.for(["[efron, no]", "[[1, NA]]", "{ robust: off }"])("is an error inside %s", async (spelling) => {
    expect((await runWithSetting(spelling)).stderr).toContain("would be passed as text");
  });

  test("is a formula if a param has its name", async () => {
    expect((await runWithSetting("T", "params: { T: 5 }")).received).toBe(5);
  });
});

test.for(["20-200", "0.2-0.5", "0-1", "-1-1", "80-20", "20 - 200", "1e-3-1e-1", '"20-200"'])(
  "the range label %s is an error that offers text",
  async (spelling) => {
    const { status, stderr } = await runWithSetting(spelling);
    expect(status).toBe(2);
    expect(stderr).toContain(`{ text: ${spelling.replaceAll('"', "")} }`);
  },
);

test.for([
  ["t", "t"],
  ["none", "none"],
  ["efron", "efron"],
  ["constructor", "constructor"],
  ['"no"', "no"],
  ["{ text: NA }", "NA"],
  ["{ text: 20-200 }", "20-200"],
  ["2024-01-31", "2024-01-31"],
  ["1-0.05", 0.95],
  ["n-1", 9],
  ["(20-200)", -180],
] as const)("the setting %s passes %j", async ([spelling, expected]) => {
  expect((await runWithSetting(spelling)).received).toBe(expected);
});
