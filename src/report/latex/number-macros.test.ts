import { describe, expect, test } from "vitest";
import { createPowerLawStudy, POWER_LAW_PLUGIN } from "../../testing/power-law-study.js";
import { runPowerReport } from "../../testing/report-output.js";
import { createSandbox } from "../../testing/sandbox.js";
import { lazy } from "../../util/memo.js";

const selectError = (where) => ({ measure: "error", digits: 4, where });

function getMacro(latex, name) {
  return new RegExp(`\\\\${name}\\}\\{\\\\ensuremath\\{(.*)\\}\\}`).exec(latex)?.[1];
}

describe("numbers.tex", () => {
  const numbers = {
    large: selectError({ n: 400, rate: 1 }),
    decay: { ...selectError({ rate: 0.5, n: [100, 200] }), slope: true },
    gap: { ...selectError({ n: 100 }), contrast: { of: { rate: 0.5 }, minus: { rate: 1 } }, style: "interval" },
  };
  const getOutput = lazy(async () => {
    const keys = { numbers, replications: 40, figures: [] };
    const { files, findRow } = await runPowerReport(keys, { rate: [0.5, 1] });
    return { latex: files["numbers.tex"], getMean: (n, rate) => findRow({ measure: "error", n, rate }).mean };
  });

  test("has a mean with its standard error", async () => {
    const { latex, getMean } = await getOutput();
    expect(getMacro(latex, "large")).toBe(`${getMean(400, 1).toFixed(4)}\\ ({<}0.0001)`);
  });

  test("has a slope", async () => {
    expect(getMacro((await getOutput()).latex, "decayValue")).toBe("-0.5000");
  });

  test("has a contrast with its confidence interval", async () => {
    const { latex, getMean } = await getOutput();
    const difference = getMean(100, 0.5) - getMean(100, 1);
    expect(getMacro(latex, "gap")).toBe(`${difference.toFixed(4)}\\ ${getMacro(latex, "gapInterval")}`);
  });
});

test("plim report replaces the macros after numbers is edited", async () => {
  const createStudy = (numbers) => createPowerLawStudy({ numbers, figures: [] });
  const sandbox = createSandbox({
    "study.yaml": createStudy({ large: selectError({ n: 400 }) }),
    "power.ts": POWER_LAW_PLUGIN,
  });
  await sandbox.runCliOrThrow("run", "study.yaml");
  sandbox.write("study.yaml", createStudy({ small: selectError({ n: 100 }) }));
  await sandbox.runCliOrThrow("report", "study.yaml");
  const latex = sandbox.read("results/study/numbers.tex");
  const { mean } = sandbox
    .readCsv("results/study/summary.csv")
    .find(({ measure, n }) => measure === "error" && n === 100);
  expect(getMacro(latex, "large")).toBeUndefined();
  expect(getMacro(latex, "smallValue")).toBe(mean.toFixed(4));
});

test.each([
  [{ n100: { measure: "error", where: { n: 100 } } }, "only letters"],
  [{ many: { measure: "error" } }, "selects 3 rows, not one. Fix n under where"],
])("numbers: %j is rejected", async (numbers, message) => {
  await expect(runPowerReport({ numbers })).rejects.toThrow(message);
});
