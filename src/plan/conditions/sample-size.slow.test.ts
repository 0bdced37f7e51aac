import { describe, expect, test } from "vitest";
import { createConditionSandbox, planConditions } from "../../testing/conditions.js";
import { lazy } from "../../util/memo.js";

const WITHOUT_N = {
  data: "{ generate: study.ts#generate, mu: [0, 1, 2] }",
  methods: "[{ estimate: [study.ts#fit, study.ts#fitOther] }]",
  truth: "mu",
};

async function runWithoutSize() {
  const sandbox = createConditionSandbox(WITHOUT_N);
  const { stdout } = await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1);
  return { sandbox, stdout };
}

const getDryRun = lazy(() =>
  createConditionSandbox(WITHOUT_N).runCliOrThrow("run", "study.yaml", "--dry-run", "--workers", 1),
);

describe("a study without n", () => {
  test("mentions n in no result file and not in the terminal", async () => {
    const { sandbox, stdout } = await runWithoutSize();
    const files = sandbox.list("results/study").filter((file) => /\.(csv|svg|md|tex)$/.test(file));
    expect(files).toContain("figures/bias.svg");
    for (const text of [stdout, ...files.map((file) => sandbox.read(`results/study/${file}`))])
      expect(text).not.toMatch(/(^|,)n(,|$)|\bn = |\| n \||undefined/m);
  });

  test("has the estimates of the same study with an n that nothing reads", async () => {
    const listMeans = async (overrides: object) => {
      const sandbox = createConditionSandbox({ ...WITHOUT_N, ...overrides });
      await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1, "--no-report");
      return sandbox.readCsv("results/study/summary.csv").map(({ mean }) => mean);
    };
    expect(await listMeans({})).toEqual(await listMeans({ n: "1" }));
  });

  test("has a dry run that lists its cells without n", async () => {
    expect((await getDryRun()).stdout).toMatch(/cell +method +stored +settings/);
  });

  test("has a dry run with a forecast", async () => {
    expect((await getDryRun()).stdout).toMatch(/Time on 1 worker\(s\): about \d/);
  });

  test("has cells that can be replayed", async () => {
    const { stdout } = await getDryRun();
    const sandbox = createConditionSandbox(WITHOUT_N);
    const [cellId] = /\b[0-9a-f]{20}\b/.exec(stdout) ?? [];
    const replay = await sandbox.runCliOrThrow("replay", "study.yaml", "--cell", cellId, "--replication", 1);
    expect(replay.stdout).toContain("Replication 1 of model = study.ts#generate, mu = 0, method = fit");
  });

  test.for([
    ["generateOpen", 0],
    ["generateWithDefault", 7],
  ] as const)("passes no n to %s", async ([name, expected]) => {
    const sandbox = createConditionSandbox({ data: `{ generate: study.ts#${name} }` });
    await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1, "--no-report");
    expect(sandbox.readCsv("results/study/summary.csv")[0].mean).toBe(expected);
  });

  test("matches its baseline", async () => {
    const sandbox = createConditionSandbox(WITHOUT_N);
    await sandbox.runCliOrThrow("check", "study.yaml", "--update", "--workers", 1);
    expect((await sandbox.runCli("check", "study.yaml", "--quick", "--workers", 1)).status).toBe(0);
  });

  test.for([
    [
      "a function that names n",
      { data: "{ generate: study.ts#generateSized }" },
      ':2:7: "n" is missing, but generateS',
    ],
    ["a built-in model", { data: "{ model: binary, f0: 0.5 }" }, ':2:7: "n" is missing, but binary needs'],
    ["a setting that is n", { data: "{ generate: study.ts#generate, mu: n }" }, 'formula "n": "n" is missing'],
    ["a formula in n", { data: "{ generate: study.ts#generate, mu: 1/n }" }, 'formula "1/n": "n" is missing'],
    ["a truth in n", { truth: "1/n" }, ':4:8: in the formula "1/n": "n" is missing'],
    ["a slope", { slopes: "[{ measure: bias }]" }, "a slope needs two or more values of n"],
  ] as const)("cannot have %s", async ([, overrides, message]) => {
    await expect(planConditions({ ...WITHOUT_N, ...overrides })).rejects.toThrow(message);
  });
});
