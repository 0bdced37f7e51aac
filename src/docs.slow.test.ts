import { test } from "vitest";
import { runExamples } from "./testing/manual.js";

const PAGES = ["first-study", "spec", "claims", "performance", "summaries", "figures", "plugins", "library"];

test.each(PAGES.map((name) => `docs/${name}.md`))("the examples of %s run", runExamples);
