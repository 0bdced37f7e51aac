import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { getBuildInfo } from "./scripts/build-info.js";
import { GLYPH_WIDTHS } from "./scripts/glyph-widths.js";

const BUNDLE_URL = new URL("./dist/cli.js", import.meta.url).href;

/** The source locates the worker, the glue and other built files relative to the bundle, so it gets the bundle's URL. */
const bundleUrlPlugin = {
  name: "bundle-url",
  transform(code, id) {
    if (!/\/src\/(?!testing\/).*(?<!\.test)\.ts$/.test(id) || id.includes("/node_modules/")) return undefined;
    return { code: code.replaceAll(/(?<!")import\.meta\.url/g, JSON.stringify(BUNDLE_URL)), map: null };
  },
};

function defineTestProject(name, options) {
  return {
    // The constants that the build defines.
    define: { GLYPH_WIDTHS, BUILD: JSON.stringify(getBuildInfo()) },
    plugins: [bundleUrlPlugin],
    test: {
      name,
      testTimeout: 300_000,
      hookTimeout: 300_000,
      // Node must import users' bundles itself, because plim serves them through its module hooks.
      server: { deps: { external: [/\?plim=/] } },
      ...options,
    },
  };
}

export default defineConfig({
  test: {
    globalSetup: "src/testing/global-setup.js",
    // By default vitest leaves a core idle, which is half of a small machine.
    maxWorkers: "100%",
    projects: [
      defineTestProject("unit", {
        include: ["src/**/*.test.ts"],
        exclude: ["**/*.system.test.ts", "**/*.slow.test.ts"],
        // Modules stay loaded between files.
        isolate: false,
        env: {
          // vitest keeps every core busy, so a command gets one worker unless its test passes --workers.
          SLURM_CPUS_PER_TASK: "1",
          // Every command starts new worker threads, which would each compile the bundle again.
          NODE_COMPILE_CACHE: resolve("node_modules/.cache/compiled"),
        },
      }),
      defineTestProject("slow", { include: ["src/**/*.slow.test.ts"] }),
      defineTestProject("system", { include: ["src/**/*.system.test.ts"] }),
    ],
  },
});
