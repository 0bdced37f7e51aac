import { registerHooks, SourceMap } from "node:module";
import { dirname, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { lazy } from "../../util/memo.js";
import type { Bundle } from "./bundle.js";
import { CallContext, runInContext } from "./call-context.js";

export type LoadedModule = Record<string, unknown>;
export type PlainFunction = (input: object) => unknown;

const LIBRARIES: Record<string, string> = { "plim:index": "./index.js", "plim:zod": "./zod.js" };
const QUERY = "?plim=";

/** By URL, the code of the bundles that are being imported. */
const pendingSources = new Map<string, string>();
let importCount = 0;

const installHooks = lazy(() =>
  registerHooks({
    resolve(specifier, context, resolveNext) {
      if (pendingSources.has(specifier)) return { url: specifier, shortCircuit: true };
      if (!Object.hasOwn(LIBRARIES, specifier)) return resolveNext(specifier, context);
      return { url: new URL(LIBRARIES[specifier], import.meta.url).href, shortCircuit: true };
    },
    load(url, context, loadNext) {
      const source = pendingSources.get(url);
      return source === undefined ? loadNext(url, context) : { format: "module", source, shortCircuit: true };
    },
  }),
);

/** It is one line, above the bundle's code. */
function createPrelude(file: string): string {
  return [
    'import { createRequire as __plimRequire } from "node:module";',
    'import __plimPath from "node:path";',
    'import __plimUrl from "node:url";',
    `const require = __plimRequire(${JSON.stringify(file)});`,
    "const __plimLocate = (path) => {",
    `const filename = __plimPath.resolve(${JSON.stringify(dirname(file))}, path);`,
    "return { filename, dirname: __plimPath.dirname(filename), url: __plimUrl.pathToFileURL(filename).href };",
    "};",
  ].join(" ");
}

/**
 * Imports a new instance of a bundle, under its file's URL. `seed` is the study's, for what the file draws as it loads,
 * and what it uses meanwhile is added to `events`.
 */
export async function importBundle(
  { file, code }: Pick<Bundle, "file" | "code">,
  seed: number,
  events?: Set<string>,
): Promise<LoadedModule> {
  installHooks();
  const url = `${pathToFileURL(file).href}${QUERY}${importCount++}`;
  pendingSources.set(url, `${createPrelude(file)}\n${code}`);
  try {
    return await runInContext(new CallContext(() => [seed, "loading"], events), () => import(url));
  } finally {
    pendingSources.delete(url);
  }
}

/** The functions that a module exports. Those of a CommonJS file are the fields of its default export. */
export function listFunctions(module: LoadedModule): Record<string, PlainFunction> {
  const exports = Object.entries({ ...(module.default as object), ...module });
  return Object.fromEntries(exports.filter(([, value]) => typeof value === "function")) as Record<
    string,
    PlainFunction
  >;
}

/** Points the frames of a stack trace at the user's own files and lines. */
export function mapStackToSource(stack: string, bundles: readonly Bundle[]): string {
  const framePattern = new RegExp(`(file://\\S+)${RegExp.escape(QUERY)}\\d+:(\\d+):(\\d+)`, "g");
  return stack.replace(framePattern, (frame, url, line, column) => {
    const bundle = bundles.find(({ file }) => file === fileURLToPath(url));
    const origin = bundle && new SourceMap(JSON.parse(bundle.sourceMap)).findOrigin(Number(line) - 1, Number(column));
    if (!origin || !("fileName" in origin)) return frame;
    return `${resolve(dirname(bundle.file), origin.fileName)}:${origin.lineNumber}:${origin.columnNumber}`;
  });
}
