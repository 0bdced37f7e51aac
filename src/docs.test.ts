import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readPage } from "./testing/manual.js";
import { createSandbox, ROOT } from "./testing/sandbox.js";

const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((page) => `docs/${page}`)];

test("the reference page is what plim list prints", async () => {
  expect(readPage("docs/reference.md")).toBe((await createSandbox().runCliOrThrow("list", "--markdown")).stdout);
});

test.each(PAGES)("the links of %s resolve to existing files and headings", (page) => {
  for (const [, file, anchor] of readPage(page).matchAll(/\]\((?!https?:)([^)#]+)(?:#([^)]+))?\)/g)) {
    const target = join(dirname(page), file);
    expect(existsSync(join(ROOT, target)), target).toBe(true);
    if (anchor)
      expect(readPage(target).toLowerCase().replaceAll("'", "").replaceAll(" ", "-")).toContain(`#-${anchor}\n`);
  }
});
