import { describe, expect, test } from "vitest";
import { createPowerLawStudy, POWER_LAW_PLUGIN } from "../../testing/power-law-study.js";
import { createSandbox, SMALL_SPEC } from "../../testing/sandbox.js";
import { lazy } from "../../util/memo.js";
import { chooseRowLimit } from "./table.js";

test("the page documents how the results were made", async () => {
  const sandbox = createSandbox({ "study.yaml": SMALL_SPEC });
  await sandbox.runCliOrThrow("run", "study.yaml");
  const page = sandbox.read("results/study/report.html");
  const { commit, node } = JSON.parse(sandbox.read("results/study/manifest.json"));
  const expectedTexts = [
    "0.5 + 0.4*sin(2*pi*x)",
    "Annals of Statistics",
    "Multivariate Analysis",
    commit ?? "plim",
    node,
  ];
  for (const text of [...expectedTexts, sandbox.read("study.yaml")]) expect(page.includes(text), text).toBe(true);
});

test("the page lists the user's code as it was run, even after an edit", async () => {
  const sandbox = createSandbox({
    "study.yaml": createPowerLawStudy({ figures: [] }),
    "power.ts": `// as run\n${POWER_LAW_PLUGIN}`,
  });
  await sandbox.runCliOrThrow("run", "study.yaml");
  sandbox.write("power.ts", `// as edited\n${POWER_LAW_PLUGIN}`);
  await sandbox.runCliOrThrow("report", "study.yaml");
  expect(sandbox.read("results/study/report.html").match(/\/\/ as (run|edited)/g)).toEqual(["// as run"]);
});

describe("the verdicts", () => {
  const claims = [
    { says: "One", measure: "error", where: { n: 100, rate: 2 }, value: { below: 5 } },
    { says: "Six", measure: "error", value: { below: 5 } },
    { says: "Undrawn", measure: "hit", where: { n: 100, rate: 2 }, value: { below: 2 } },
  ];
  const figures = [0.5, 2].map((rate, i) => ({ name: `rate-${i}`, measure: "error", where: { rate } }));
  const getPage = lazy(async () => {
    const study = createPowerLawStudy({ claims, figures }, { rate: [0.5, 2], measures: ["error", "hit"] });
    const sandbox = createSandbox({ "study.yaml": study, "power.ts": POWER_LAW_PLUGIN });
    await sandbox.runCliOrThrow("run", "study.yaml");
    return sandbox.read("results/study/report.html");
  });

  test.each([
    "A claim <b>held</b> if all its confidence intervals lie inside its bounds",
    "An interval here can be much wider than the standard error in a table suggests",
    "The confidence level is 99%, so that the nominal probability of a wrong verdict is at most 1%.",
    "The confidence level is 99.833% = 100% − 1%/6: a Bonferroni correction for the claim&#39;s 6 intervals",
  ])("are explained by %j", async (sentence) => {
    expect((await getPage()).includes(sentence)).toBe(true);
  });

  test("link to the figure that draws their rows", async () => {
    expect(/One<\/a> <a[^>]* href="([^"]*)"/.exec(await getPage())[1]).toBe("#figure-rate-1");
  });

  test("have no link if no figure draws their rows", async () => {
    expect((await getPage()).includes("Undrawn</a></li>")).toBe(true);
  });
});

test.each([
  { tableCount: 1, rowCount: 5000, expected: 500 },
  { tableCount: 10, rowCount: 100, expected: 500 },
  { tableCount: 10, rowCount: 5000, expected: 120 },
  { tableCount: 1000, rowCount: 5000, expected: 20 },
])(
  "$tableCount tables of $rowCount rows and 10 columns have a limit of $expected rows",
  ({ tableCount, rowCount, expected }) => {
    expect(chooseRowLimit(new Array(tableCount).fill({ rowCount, columnCount: 10 }))).toBe(expected);
  },
);

test("a truncated table keeps the rows that decide a verdict", async () => {
  const claims = [{ says: "It is large", measure: "error", value: { above: 0.001 }, conjecture: true }];
  const rate = [...Array.from({ length: 600 }, (_, i) => i / 1000), 3.25];
  const study = createPowerLawStudy({ n: 100, replications: 30, claims, figures: [] }, { rate, measures: ["error"] });
  const sandbox = createSandbox({ "study.yaml": study, "power.ts": POWER_LAW_PLUGIN });
  await sandbox.runCliOrThrow("run", "study.yaml");
  const page = sandbox.read("results/study/report.html");
  expect(page.match(/500 of 601 rows are shown/g)).toHaveLength(2);
  expect(page.match(/<td class="row-name">(rate = )?3\.25<\/td>/g)).toHaveLength(2);
});
