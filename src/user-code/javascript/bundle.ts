import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, extname, relative, resolve } from "node:path";
import type { BuildOptions, Loader, Plugin } from "esbuild";
import { computeFingerprint } from "../../util/canonical.js";
import { getErrorMessage, InputError } from "../../util/errors.js";

/** A TypeScript or JavaScript file with all that it imports, as text, so that an edit cannot reach a running study. */
export interface Bundle {
  file: string;
  code: string;
  sourceMap: string;
  /** Of the code without its comments and layout. */
  hash: string;
  /** By path, the text of the user's own files among those bundled. */
  sources: Record<string, string>;
  /** The hash under which 0.2.0 stored a plugin's values and baselines. */
  legacyHash?: string;
  /** The hashes under which 0.1.0 may have stored them. They are computed only for such a store. */
  firstFormatHashes?: string[];
}

export const INSTALLED_PATH = /(^|[\\/])node_modules[\\/]/;

/** plim and zod are left as imports, which the loader points at plim's own files. */
const sharedLibraries: Plugin = {
  name: "shared-libraries",
  setup(build) {
    build.onResolve({ filter: /^plim$/ }, () => ({ path: "plim:index", external: true }));
    build.onResolve({ filter: /^zod(\/v4)?$/ }, ({ importer }) =>
      INSTALLED_PATH.test(importer) ? undefined : { path: "plim:zod", external: true },
    );
  },
};

/** Gives each bundled file its own import.meta, __dirname and __filename. */
function createLocationPlugin(directory: string): Plugin {
  return {
    name: "file-locations",
    setup(build) {
      build.onLoad({ filter: /\.[cm]?[jt]s$/ }, ({ path }) => {
        const text = readFileSync(path, "utf8");
        if (!/import\.meta|__dirname|__filename/.test(text)) return undefined;
        const declaration = `var __plimHere = __plimLocate(${JSON.stringify(relative(directory, path))});`;
        return { contents: declaration + text.replace(/^#!/, "//"), loader: extname(path).slice(-2) as Loader };
      });
    },
  };
}

/** Runs esbuild beside `file`, and returns the text of each output. */
export async function buildBundle(file: string, options: BuildOptions): Promise<string[]> {
  const esbuild = await import("esbuild");
  const directory = dirname(file);
  try {
    const { outputFiles } = await esbuild.build({
      absWorkingDir: directory,
      outfile: "bundle.mjs",
      bundle: true,
      platform: "node",
      format: "esm",
      target: "node26",
      legalComments: "none",
      logLevel: "silent",
      define: { "import.meta": "__plimHere", __dirname: "__plimHere.dirname", __filename: "__plimHere.filename" },
      plugins: [sharedLibraries, createLocationPlugin(directory)],
      ...options,
      write: false,
    });
    return outputFiles.map(({ text }) => text);
  } catch (error) {
    throw new InputError(getErrorMessage(error).replace(/^Build failed with \d+ errors?:\n/, ""));
  }
}

export async function hashCode(code: string): Promise<string> {
  const { transform } = await import("esbuild");
  return computeFingerprint((await transform(code, { minifyWhitespace: true })).code);
}

export async function bundleFile(path: string): Promise<Bundle> {
  if (!existsSync(path)) throw new InputError(`there is no file ${path}`);
  const file = realpathSync(path);
  const [sourceMap, code] = await buildBundle(file, {
    entryPoints: [file],
    sourcemap: "external",
    sourcesContent: false,
  });
  const { sources }: { sources: string[] } = JSON.parse(sourceMap);
  const userFiles = sources.map((source) => resolve(dirname(file), source)).filter((one) => !INSTALLED_PATH.test(one));
  return {
    file,
    code,
    sourceMap,
    hash: await hashCode(code),
    sources: Object.fromEntries(userFiles.map((source) => [source, readFileSync(source, "utf8")])),
  };
}
