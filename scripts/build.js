// Builds dist/: the WebAssembly kernels, the JavaScript, the type declarations, and the glue for R and Python.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import { build } from "esbuild";
import { computeStamp, getBuildInfo, writeStamp } from "./build-info.js";
import { buildPageScript, VEGA_ALIASES } from "./build-page.js";
import { EXTERNAL_PACKAGES } from "./external-packages.js";
import { GLYPH_WIDTHS } from "./glyph-widths.js";

async function compileKernels() {
  let binary;
  const { error, stderr } = await asc.main(
    "src/posterior/assembly/kernels.ts -O3 --enable simd --runtime stub --noAssert --initialMemory 1 -o kernels.wasm".split(
      " ",
    ),
    { writeFile: (_, contents) => (binary = contents) },
  );
  if (error) throw new Error(stderr.toString());
  const base64 = Buffer.from(binary).toString("base64");
  writeFileSync("src/posterior/compiled-kernels.ts", `export const KERNELS_BASE64: string = "${base64}";\n`);
}

/** Removes zod's other locales, which are half of its size. */
const englishOnlyPlugin = {
  name: "english-only",
  setup(bundler) {
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

function writeLicences(metafile) {
  const packageDirectories = Object.keys(metafile.inputs).map(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0],
  );
  const texts = [...new Set(packageDirectories)].filter(Boolean).flatMap((directory) =>
    readdirSync(directory)
      .filter((file) => /^(LICEN[CS]E|NOTICE)/.test(file))
      .map((file) => readFileSync(`${directory}/${file}`, "utf8")),
  );
  writeFileSync("dist/BUNDLED-LICENSES.txt", [...new Set(texts)].join("\n\n-----\n\n"));
}

const stamp = computeStamp();
await compileKernels();
rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node26",
  external: EXTERNAL_PACKAGES,
  plugins: [englishOnlyPlugin],
  entryPoints: {
    index: "src/index.ts",
    cli: "src/cli/bin.ts",
    worker: "src/execution/worker.ts",
    "summary-worker": "src/user-code/summaries/summary-worker.ts",
    "lock-holder": "src/user-code/stages/lock-holder.ts",
    zod: "src/user-code/javascript/zod.ts",
  },
  outdir: "dist",
  splitting: true,
  alias: VEGA_ALIASES,
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  metafile: true,
  legalComments: "none",
  define: { GLYPH_WIDTHS, BUILD: JSON.stringify(getBuildInfo()) },
});
writeLicences(metafile);
await buildPageScript();
cpSync("src/user-code/subprocess/glue", "dist/glue", { recursive: true });
// With --no-check, type errors do not stop the build, as is usual for a test run.
const typeOptions = process.argv.includes("--no-check") ? ["--noCheck"] : [];
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...typeOptions], { stdio: "inherit" });
writeStamp(stamp);
