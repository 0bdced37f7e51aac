// Builds dist/page-script.js, the script that report.html embeds, with Vega's runtime in it.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { build } from "esbuild";

/** These aliases remove the packages for maps, networks and word clouds, which are a tenth of Vega's size. */
export const VEGA_ALIASES = Object.fromEntries(
  ["geo", "force", "hierarchy", "wordcloud", "crossfilter", "label"].map((name) => [
    `vega-${name}`,
    "./scripts/empty-module.js",
  ]),
);

export async function buildPageScript() {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "src/report/html/browser"], {
    stdio: "inherit",
  });
  await build({
    entryPoints: ["src/report/html/browser/main.ts"],
    outfile: "dist/page-script.js",
    bundle: true,
    alias: VEGA_ALIASES,
    minify: true,
    target: "es2020",
    legalComments: "none",
    banner: {
      js: `/* With Vega and Vega-Lite, and D3 (ISC licence, Mike Bostock).\n${readFileSync("node_modules/vega/LICENSE", "utf8")}*/`,
    },
  });
}
