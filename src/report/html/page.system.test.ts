import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createPowerLawStudy, POWER_LAW_PLUGIN } from "../../testing/power-law-study.js";
import { createSandbox } from "../../testing/sandbox.js";
import { LABELS, SPECIAL_CHARACTER_STUDY } from "../../testing/special-characters.js";

const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };
const DESKTOP = { viewport: { width: 1280, height: 800 } };
const LANDSCAPE_PHONE = { viewport: { width: 844, height: 390 }, hasTouch: true };
const DESKTOP_WITH_CLIPBOARD = { ...DESKTOP, permissions: ["clipboard-read", "clipboard-write"] };
const WIDE_STUDY = createPowerLawStudy(
  {
    description: "How fast does it fall?",
    replications: 30,
    n: [10, 30, 100, 300, 1000, 3000, 10000],
    claims: [
      { says: "It is small", measure: "error", value: { below: 5 } },
      { says: "It is large", measure: "error", value: { above: 5 }, conjecture: true },
    ],
    contrasts: [{ measure: "error", where: { n: 10 }, of: { rate: 0.5 }, minus: { rate: 2 } }],
    figures: [{ measure: "error", colour: "rate" }],
  },
  { rate: [0.5, 2], tag: ["first", "second"], heavy: [false, true], measures: ["error", "mixed"] },
);

let browser: Browser;
beforeAll(async () => {
  const executablePath = execSync("command -v chromium", { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--disable-background-networking"] });
});
afterAll(() => browser.close());

/** Opens a copy of the study's page, without its other files. `events` collects dialogs, errors, logs and requests. */
async function openPage(study, options = DESKTOP, plugin = POWER_LAW_PLUGIN) {
  const sandbox = createSandbox({ "study.yaml": study, "power.ts": plugin });
  await sandbox.runCliOrThrow("run", "study.yaml");
  sandbox.write("alone/report.html", sandbox.read("results/study/report.html"));
  const url = pathToFileURL(sandbox.getPath("alone/report.html")).href;
  const page = await browser.newPage({ offline: true, ...options });
  onTestFinished(() => page.close());
  const events = [];
  for (const event of ["dialog", "pageerror"]) page.on(event, (detail) => events.push(`${event} ${detail}`));
  page.on("console", (message) => events.push(message.text()));
  page.on("request", (request) => request.url() !== url && events.push(request.url()));
  await page.goto(url);
  return { sandbox, page, events };
}

async function waitForInteractiveFigures(page) {
  for (const figure of await page.locator("figure").all()) {
    await figure.evaluate((element) => element.scrollIntoView());
    await figure.locator(".live svg").waitFor();
  }
}

async function resizeAndWaitForRedraw(page, viewport) {
  const previousSvg = await page.locator(".live svg").elementHandle();
  await page.setViewportSize(viewport);
  await page.locator("figure").evaluate((element) => element.scrollIntoView());
  await page.waitForFunction((svg) => !svg.isConnected, previousSvg);
}

function getCurveOpacities(page) {
  return page.$$eval(".live .role-mark.mark-line path", (paths) =>
    paths.map((path) => Number(path.getAttribute("opacity"))),
  );
}

const getCentre = async (locator) => {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
};

test("users' text is never interpreted as markup in the page, its figures or their tooltips", async () => {
  const description = `${SPECIAL_CHARACTER_STUDY.description} </script><!-- <script>alert(2)</script>`;
  const { page, events } = await openPage({ ...SPECIAL_CHARACTER_STUDY, description });
  await waitForInteractiveFigures(page);
  expect(await page.locator("figure").count()).toBe(8);
  expect(await page.locator("td").allTextContents()).toEqual(expect.arrayContaining(LABELS));
  expect(await page.locator("header").textContent()).toContain(description);
  const point = page.locator(".live .role-mark.mark-symbol path").first();
  await point.scrollIntoViewIfNeeded();
  await page.waitForTimeout(100);
  await page.mouse.move(...(await getCentre(point)));
  expect(await page.locator(".tip").textContent()).toContain(LABELS[0]);
  expect(events).toEqual([]);
  expect(await page.locator("img, .tip *, script:not([type])").count()).toBe(1);
});

test("every figure is visible with JavaScript disabled", async () => {
  const { page } = await openPage(SPECIAL_CHARACTER_STUDY, { ...DESKTOP, javaScriptEnabled: false });
  const figures = await page.locator("figure svg").all();
  expect(figures.length).toBe(8);
  for (const figure of figures) expect((await figure.boundingBox()).width).toBeGreaterThan(200);
  expect(await page.locator("button:visible").count()).toBe(0);
});

describe.each([DESKTOP, PHONE])("at $viewport.width px", (screen) => {
  test("the verdicts are on the first screen", async () => {
    const { page } = await openPage(WIDE_STUDY, screen);
    const header = page.locator("header");
    for (const text of ["30 replications", "How fast", "held It is small", "contradicted It is large"])
      expect(await header.textContent()).toContain(text);
    const { y, height } = await header.boundingBox();
    expect(y + height).toBeLessThan(screen.viewport.height);
  });

  test("the content fits the screen at a legible size", async () => {
    const { page } = await openPage(WIDE_STUDY, screen);
    await waitForInteractiveFigures(page);
    const layout = await page.evaluate(() => ({
      width: document.documentElement.scrollWidth,
      minFontSize: Math.min(
        ...[...document.querySelectorAll(".live text")].map(
          (text) =>
            Number.parseFloat(text.getAttribute("font-size")) *
            Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b),
        ),
      ),
      overflowing: [...document.querySelectorAll(".scroll")]
        .filter((container) => container.scrollWidth > container.clientWidth + 1)
        .map((container) => `${container.firstChild.localName} ${container.nextElementSibling?.matches(".cue")}`),
    }));
    expect(layout.width).toBe(screen.viewport.width);
    expect(layout.minFontSize).toBeGreaterThan(9);
    expect([...new Set(layout.overflowing)]).toEqual(screen === PHONE ? ["table true"] : []);
  });

  test("a point's tooltip has its estimate and interval", async () => {
    const { sandbox, page, events } = await openPage(WIDE_STUDY, screen);
    await waitForInteractiveFigures(page);
    const point = await getCentre(page.locator(".live .role-mark.mark-symbol path").first());
    await (screen.hasTouch ? page.touchscreen.tap(...point) : page.mouse.move(...point));
    const [settings, value, lower, upper] = /^(.*)\n(\S+) \[(\S+), (\S+)\]/
      .exec(await page.locator(".tip").textContent())
      .slice(1);
    const row = sandbox.readCsv("results/study/summary.csv")[0];
    expect(settings).toBe("tag = first, rate = 0.5, n = 10");
    for (const [text, column] of [
      [value, "mean"],
      [lower, "mean_lower"],
      [upper, "mean_upper"],
    ])
      expect(Number(text)).toBeCloseTo(row[column], 4);
    expect(events).toEqual([]);
  });
});

describe("the selection of a curve", () => {
  const FADED = [0.08, 1, 0.08, 1];
  const RESTORED = [1, 1, 1, 1];

  /** Opens the page, and selects the last legend entry with the screen's pointer. */
  async function selectLastCurve(screen = DESKTOP) {
    const { page } = await openPage(WIDE_STUDY, screen);
    await waitForInteractiveFigures(page);
    const label = page.locator(".live .role-legend-label").last();
    const activateLabel = () => (screen.hasTouch ? label.tap() : label.click());
    await activateLabel();
    await expect.poll(() => getCurveOpacities(page)).toEqual(FADED);
    return { page, activateLabel };
  }

  test.each([DESKTOP, PHONE])("is cleared by a second click at $viewport.width px", async (screen) => {
    const { page, activateLabel } = await selectLastCurve(screen);
    await activateLabel();
    await expect.poll(() => getCurveOpacities(page)).toEqual(RESTORED);
  });

  test("is cleared by Esc", async () => {
    const { page } = await selectLastCurve();
    await page.keyboard.press("Escape");
    await expect.poll(() => getCurveOpacities(page)).toEqual(RESTORED);
  });

  test("persists after a tap on a point", async () => {
    const { page } = await selectLastCurve(PHONE);
    const point = page.locator('.live .role-mark.mark-symbol path[opacity="1"]').last();
    await page.touchscreen.tap(...(await getCentre(point)));
    await page.locator(".tip").waitFor();
    expect(await getCurveOpacities(page)).toEqual(FADED);
  });

  test("persists when the figure is redrawn", async () => {
    const { page } = await selectLastCurve(PHONE);
    await resizeAndWaitForRedraw(page, LANDSCAPE_PHONE.viewport);
    expect(await getCurveOpacities(page)).toEqual(FADED);
  });

  test.each(["Enter", "Space"])("can be made with Tab and %s", async (key) => {
    const { page } = await openPage(WIDE_STUDY);
    await waitForInteractiveFigures(page);
    await page.locator("figure .scroll").focus();
    for (const pressedKey of ["Tab", "Tab", key]) await page.keyboard.press(pressedKey);
    await expect.poll(() => getCurveOpacities(page)).toEqual(FADED);
    expect(await page.getByRole("button", { name: "rate = 2", pressed: true }).count()).toBe(1);
  });
});

test("a figure is redrawn to fit a phone that is turned upright", async () => {
  const { page } = await openPage(WIDE_STUDY, LANDSCAPE_PHONE);
  await waitForInteractiveFigures(page);
  await resizeAndWaitForRedraw(page, PHONE.viewport);
  expect((await page.locator(".live svg").boundingBox()).width).toBeLessThan(PHONE.viewport.width);
});

test.each([
  { stub: "one setting column", method: { rate: [0.5, 2] }, rowName: "0.5" },
  { stub: "two setting columns", method: { rate: [0.5, 2], tag: ["a", "b"] }, rowName: "rate = 0.5, tag = a" },
])("the row names of a table with $stub stay visible when it scrolls on a phone", async ({ method, rowName }) => {
  const study = createPowerLawStudy({ n: WIDE_STUDY.n, figures: [] }, { ...method, measures: ["error"] });
  const { page } = await openPage(study, PHONE);
  const container = page.locator(".result .scroll").first();
  const nameCell = container.getByRole("cell", { name: rowName, exact: true });
  const initialBox = await nameCell.boundingBox();
  const scrolledPixels = await container.evaluate((element) => {
    element.scrollBy(1000, 0);
    return element.scrollLeft;
  });
  expect(scrolledPixels).toBeGreaterThan(50);
  expect((await nameCell.boundingBox()).x).toBeCloseTo(initialBox.x, 0);
});

test("a verdict's link scrolls to its figure", async () => {
  const { page } = await openPage(WIDE_STUDY, PHONE);
  await page.locator(".verdicts").getByRole("link", { name: "figure" }).first().click();
  expect((await page.locator("figure").boundingBox()).y).toBeCloseTo(16, -1);
});

test("the tooltip of a small mean with a wide interval has its significant digits", async () => {
  const { sandbox, page } = await openPage(
    createPowerLawStudy({ n: 10 }, { measures: ["mass"] }),
    DESKTOP,
    POWER_LAW_PLUGIN.replace("u > 0.7 ? 1 : 0.001", "u / 5000"),
  );
  await waitForInteractiveFigures(page);
  await page.mouse.move(...(await getCentre(page.locator(".live .role-mark.mark-symbol path").first())));
  const [, value] = /(\S+) \[/.exec(await page.locator(".tip").textContent());
  const [{ mean }] = sandbox.readCsv("results/study/summary.csv");
  expect(Number(value) / mean).toBeCloseTo(1, 2);
});

test("the Copy button resets after a double click", async () => {
  const { page } = await openPage(WIDE_STUDY, DESKTOP_WITH_CLIPBOARD);
  const button = page.locator(".copy").first();
  await button.click();
  await expect.poll(() => button.textContent()).toBe("Copied");
  await button.click();
  await page.waitForTimeout(2000);
  expect(await button.textContent()).toBe("Copy as LaTeX");
});

test("the copied LaTeX of a slope table compiles to the page's estimates", async () => {
  const { sandbox, page } = await openPage(WIDE_STUDY, DESKTOP_WITH_CLIPBOARD);
  const slopeTable = page.locator(".result", { hasText: "Slope of error" }).first();
  await slopeTable.getByText("Copy as LaTeX").click();
  await slopeTable.getByText("Copied").waitFor();
  const latex = await page.evaluate(() => navigator.clipboard.readText());
  sandbox.write(
    "paper.tex",
    `\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n${latex}\\end{document}`,
  );
  expect(sandbox.exec("pdflatex", ["-halt-on-error", "paper.tex"]).stdout).not.toMatch(/^!|Overfull/m);
  const printed = sandbox.exec("pdftotext", ["-layout", "paper.pdf", "-"]).stdout.replaceAll("−", "-");
  const estimates = await slopeTable.locator("td.number").allTextContents();
  expect(estimates).toHaveLength(4);
  for (const estimate of estimates) expect(printed.replace(/ +/g, " ")).toContain(estimate);
});

test("a study that is rerun from the files that its page saves has the same summary.csv", async () => {
  const original = createSandbox({
    "trial.yaml": {
      replications: 5,
      n: 20,
      scenarios: "design/scenarios.csv",
      data: { generate: "R/generate.R#generate" },
      truth: "mu",
      methods: [
        { name: "mean", estimate: "R/generate.R#sample_mean" },
        { name: "first", estimate: "estimate.ts#estimateFirst" },
      ],
    },
    "design/scenarios.csv": `label,mu\r\n${Array.from({ length: 60 }, (_, i) => `"<é ${i}>",${i}\r\n`).join("")}`,
    "R/generate.R":
      "generate <- function(n, mu) data.frame(y = rnorm(n, mu))\nsample_mean <- function(data) list(estimate = mean(data$y))\n",
    "estimate.ts":
      'import { SHIFT } from "./lib/shift.ts";\nexport const estimateFirst = ({ data }) => ({ estimate: data.y[0] + SHIFT });\n',
    "lib/shift.ts": "export const SHIFT: number = 0.25;\n",
  });
  await original.runCliOrThrow("run", "trial.yaml", "--seed=77", "--replications=7");
  const page = await browser.newPage({ offline: true });
  await page.goto(pathToFileURL(original.getPath("results/trial/report.html")).href);

  const copy = createSandbox();
  for (const heading of await page.locator("#reproducing h3").all()) {
    const path = await heading.evaluate((element) => element.firstChild.textContent.trim());
    const [download] = await Promise.all([page.waitForEvent("download"), heading.getByText("Save").click()]);
    await download.saveAs(copy.getPath(join(dirname(path), download.suggestedFilename())));
  }
  const [, ...argv] = (await page.locator("#reproducing pre").first().textContent()).split(" ");
  await copy.runCliOrThrow(...argv, "--no-report");
  expect(copy.read("results/trial/summary.csv")).toBe(original.read("results/trial/summary.csv"));
});

describe("the page of a study with large result files", () => {
  const study = createPowerLawStudy(
    { replications: 2, figures: [] },
    { rate: { from: 0, to: 1, points: 800 }, measures: ["error"] },
  );

  test.each(["summary.csv", "tables/error.tex"])("links to %s", async (file) => {
    const { sandbox, page } = await openPage(study);
    expect(await page.getByRole("link", { name: file }).getAttribute("href")).toBe(file);
    expect(sandbox.has(`results/study/${file}`)).toBe(true);
  });
});

test("the buttons export the same content as the result files", async () => {
  const { sandbox, page } = await openPage(WIDE_STUDY, DESKTOP_WITH_CLIPBOARD);
  await waitForInteractiveFigures(page);
  const downloadFile = async (text) => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText(text).click()]);
    return readFileSync(await download.path(), "utf8");
  };
  expect(await downloadFile("Save the summary as CSV")).toBe(sandbox.read("results/study/summary.csv"));
  const listPathsAndTexts = (svg) => svg.match(/ d="[^"]*"|>[^<\n]+</g);
  expect(listPathsAndTexts(await downloadFile("Save as SVG"))).toEqual(
    listPathsAndTexts(sandbox.read("results/study/figures/error.svg")),
  );
  await page.getByText("Copy as LaTeX").first().click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toBe(sandbox.read("results/study/tables/error.tex"));
});

test("an A4 print has the whole content of the page", async () => {
  const { sandbox, page } = await openPage(WIDE_STUDY);
  await waitForInteractiveFigures(page);
  await page.pdf({ path: sandbox.getPath("page.pdf"), format: "A4" });
  const removeWhitespace = (text) => text.replace(/\s/g, "");
  const printed = removeWhitespace(sandbox.exec("pdftotext", ["-raw", "page.pdf", "-"]).stdout);
  const cells = await page.locator("td:visible, th:visible").allTextContents();
  expect(cells.length).toBeGreaterThan(200);
  const lines = sandbox.read("study.yaml").split("\n");
  const contrast = "rate = 0.5 minus rate = 2";
  for (const text of [...cells, ...lines, contrast, "with 95% Monte Carlo confidence intervals"])
    expect(printed).toContain(removeWhitespace(text));
  // Chromium would shrink the whole page around a table that is too wide.
  await page.emulateMedia({ media: "print" });
  await page.setViewportSize({ width: Math.floor((180 / 25.4) * 96), height: 800 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
});
