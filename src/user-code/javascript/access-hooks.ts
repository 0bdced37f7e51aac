import childProcess from "node:child_process";
import fs from "node:fs";
import { registerHooks, syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { EventKind } from "../dependencies/events.js";
import { getCurrentContext } from "./call-context.js";
import { saveVariable } from "./global-scope.js";

type AnyFunction = (...parameters: unknown[]) => unknown;

/** plim's own files, which a plugin imports. */
const LIBRARY_DIRECTORY = fileURLToPath(new URL(".", import.meta.url));
const PACKAGE_DIRECTORY = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+[\\/]/;

function classifyOpening(flags: unknown): EventKind {
  const { O_APPEND, O_CREAT } = fs.constants;
  if (typeof flags === "number") return flags & O_APPEND ? "append" : flags & O_CREAT ? "write" : "read";
  if (typeof flags !== "string") return "read";
  return flags.includes("a") ? "append" : flags.includes("w") ? "write" : "read";
}

/** By function of node:fs, the kind of event, from its second argument. */
const FILE_EVENTS: Record<string, (options: unknown) => EventKind> = {
  readFile: () => "read",
  createReadStream: () => "read",
  open: classifyOpening,
  writeFile: () => "write",
  appendFile: () => "append",
  createWriteStream: () => "write",
  exists: () => "name",
  stat: () => "name",
  readdir: () => "list",
};

/** An installed package can have thousands of files, so its package.json stands for them. */
function recordPath(kind: EventKind, target: unknown): void {
  const context = getCurrentContext();
  const path = target instanceof URL ? fileURLToPath(target) : target;
  if (!context || typeof path !== "string" || resolve(path).startsWith(LIBRARY_DIRECTORY)) return;
  const packageDirectory = PACKAGE_DIRECTORY.exec(resolve(path))?.[0];
  context.recordEvent(kind, packageDirectory ? `${packageDirectory}package.json` : resolve(path));
}

function prependHook(module: object, name: string, hook: AnyFunction): void {
  const functions = module as Record<string, AnyFunction | undefined>;
  const original = functions[name];
  if (!original) return;
  functions[name] = new Proxy(original, {
    apply(target, self, parameters) {
      hook(...parameters);
      return Reflect.apply(target, self, parameters);
    },
  });
}

function watchFiles(): void {
  for (const [name, classify] of Object.entries(FILE_EVENTS)) {
    const hook: AnyFunction = (path, options) => recordPath(classify(options), path);
    prependHook(fs, name, hook);
    prependHook(fs, `${name}Sync`, hook);
    prependHook(fs.promises, name, hook);
  }
  registerHooks({
    resolve(specifier, context, resolveNext) {
      const resolution = resolveNext(specifier, context);
      if (resolution.url.startsWith("file:") && !resolution.url.includes("?"))
        recordPath("load", new URL(resolution.url));
      return resolution;
    },
  });
}

function watchSubprocesses(): void {
  const recordSubprocess: AnyFunction = (command, words) => {
    getCurrentContext()?.recordEvent("subprocess");
    const line = [command, Array.isArray(words) ? words : []].flat().join(" ");
    for (const word of line.split(/[\s'"<>=;|&]+/)) recordPath("name", word);
  };
  for (const name of ["exec", "execFile", "spawn"])
    for (const suffix of ["", "Sync"]) prependHook(childProcess, name + suffix, recordSubprocess);
}

function watchVariables(): void {
  process.env = new Proxy(process.env, {
    get(variables, name) {
      const context = getCurrentContext();
      // Node reads variables of its own while it loads a module or starts a program.
      if (context && !context.hasListedVariables && typeof name === "string" && !/^(NODE|WATCH)_/.test(name))
        context.recordEvent("variable", name);
      return variables[name as string];
    },
    set(variables, name, value) {
      if (getCurrentContext()) saveVariable(String(name), variables[name as string]);
      return Reflect.set(variables, name, value);
    },
    deleteProperty(variables, name) {
      if (getCurrentContext()) saveVariable(String(name), variables[name as string]);
      return Reflect.deleteProperty(variables, name);
    },
    ownKeys(variables) {
      const context = getCurrentContext();
      if (context) context.hasListedVariables = true;
      return Reflect.ownKeys(variables);
    },
  });
}

/** From now on, this thread records the files, programs and variables that users' JavaScript uses. Only for workers. */
export function installAccessHooks(): void {
  watchFiles();
  watchSubprocesses();
  watchVariables();
  syncBuiltinESMExports();
}
