import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { computeFingerprint } from "../../util/canonical.js";
import { InputError } from "../../util/errors.js";
import { formatSuggestion } from "../../util/suggest.js";
import { findFileNamesInCode, isStatefulCode, type Statement } from "../dependencies/definitions.js";
import { hashFile } from "../dependencies/hashes.js";
import { type Bundle, bundleFile } from "../javascript/bundle.js";
import { preserveVariables } from "../javascript/global-scope.js";
import { loadInstrumentedModule } from "../javascript/instrumented-module.js";
import { BRIDGE_REVISIONS, findLibraryRevisions } from "../revisions.js";
import type { Signature } from "../roles.js";
import { findScript, Interpreter } from "../subprocess/interpreter.js";
import { DIALECTS, findStartupDirectory } from "../subprocess/languages.js";
import type { Language, ScriptLanguage, UserCode, UserFunction } from "../user-code.js";
import {
  extractExportCode,
  findReachableStatements,
  hashLegacyPlugin,
  hashLegacyScript,
  type LegacyStatement,
} from "./hash-0.2.js";
import { guardAgainstNesting, guardImportAgainstNesting } from "./nesting.js";

export type FunctionSnapshot = Pick<UserFunction, "file" | "signature" | "legacyHash" | "revisions">;

/** A script as the glue describes it. Single values arrive as vectors of one. */
interface GlueDescription {
  /** The script, and the files that it sourced or imported as it loaded. */
  loaded: string[];
  statements: (Pick<Statement, "defines" | "references" | "mentions"> & {
    kind: [Statement["kind"]];
    text: [string];
  })[];
  functions: Record<string, Omit<Signature, "open"> & { open: [boolean] }>;
  legacyStatements: LegacyStatement[];
}

/** A loaded file. `mentions` is the text of a function's settings, which may name other definitions. */
interface LoadedFile {
  functionNames: string[];
  describeFunction(exported: string, mentions: string[]): Promise<Omit<FunctionSnapshot, "file">>;
}

function hashSource(statements: Statement[], startupHashes: string[] = []): string {
  return computeFingerprint([statements.map(({ defines, hash }) => [defines, hash]), startupHashes]);
}

export async function snapshotPlugin(path: string): Promise<Bundle> {
  const bundle = await bundleFile(path);
  return { ...bundle, legacyHash: await hashLegacyPlugin(bundle.file) };
}

/** Loads each file of plain functions once, apart from the others, and adds its text and its description to `code`. */
export class SourceSnapshot {
  private readonly files = new Map<string, Promise<LoadedFile>>();

  constructor(
    private readonly code: UserCode,
    private readonly seed: number,
  ) {}

  /** Starts an interpreter on a script, so that several load at once. `addFunction` reports any error. */
  preload(language: Language, path: string): void {
    const file = this.locateFile(path);
    if (language !== "JavaScript" && file) this.loadFile(language, file).catch(() => {});
  }

  /** Throws an InputError if the function cannot be run. */
  async addFunction(language: Language, path: string, exported: string, mentions: string[]): Promise<FunctionSnapshot> {
    const file = this.locateFile(path);
    if (!file) throw new InputError(`there is no file ${path}`);
    const { functionNames, describeFunction } = await this.loadFile(language, file);
    if (functionNames.includes(exported)) return { file, ...(await describeFunction(exported, mentions)) };
    const verb = language === "JavaScript" ? "exports" : "defines";
    const suggestion = functionNames.length > 0 ? formatSuggestion(exported, functionNames) : "";
    throw new InputError(`the file ${verb} no function ${exported}. ${suggestion}`.trim());
  }

  /** A caller may supply a script as text, with no file on the disk. */
  private locateFile(path: string): string | undefined {
    if (existsSync(path)) return realpathSync(path);
    return path in this.code.scripts ? path : undefined;
  }

  private loadFile(language: Language, file: string): Promise<LoadedFile> {
    return this.files.getOrInsertComputed(file, () =>
      language === "JavaScript" ? this.loadModule(file) : this.loadScript(language, file),
    );
  }

  private async loadModule(file: string): Promise<LoadedFile> {
    const [bundle, { instrumentBundle, findSignature }] = await Promise.all([
      bundleFile(file),
      import("../javascript/instrument.js"),
    ]);
    const { statements, ...instrumented } = instrumentBundle(bundle.code);
    const { functions, usedAtLoad } = await guardImportAgainstNesting(file, () =>
      preserveVariables(() => loadInstrumentedModule(file, instrumented, this.seed)),
    );
    this.code.modules.push({ ...bundle, instrumented });
    this.code.descriptions[file] = { statements, usedAtLoad, sourceHash: hashSource(statements) };
    return {
      functionNames: Object.keys(functions),
      async describeFunction(exported) {
        const reached = await extractExportCode(bundle, exported);
        return {
          signature: findSignature(functions[exported]),
          legacyHash: computeFingerprint(reached),
          revisions: { "bridge to JavaScript": BRIDGE_REVISIONS.JavaScript, ...findLibraryRevisions(reached) },
        };
      },
    };
  }

  private async loadScript(language: ScriptLanguage, file: string): Promise<LoadedFile> {
    const { directory, scripts, descriptions } = this.code;
    const { loadedBytes, reply } = await guardAgainstNesting(file, async (environment) => {
      const interpreter = new Interpreter(language, {
        directory,
        scripts,
        seed: this.seed,
        extendsSnapshot: true,
        environment,
      });
      try {
        const reply = await interpreter.load<GlueDescription>(file, { describe: true });
        return { reply, loadedBytes: interpreter.measurePeakBytes() };
      } finally {
        await interpreter.close();
      }
    });
    const statements = reply.statements.map(({ kind: [kind], defines, references, mentions, text: [text] }) => ({
      kind,
      defines,
      references,
      mentions,
      hash: computeFingerprint(text),
      fileNames: findFileNamesInCode(text),
      isStateful: isStatefulCode(text, kind),
    }));
    const startupDirectory = findStartupDirectory(language, directory);
    const startupHashes = DIALECTS[language].startupFiles.map((name) => hashFile(join(startupDirectory, name)));
    const { installation, events, functions } = reply;
    const sourceHash = hashSource(statements, startupHashes);
    descriptions[file] = { statements, usedAtLoad: events.list("definition"), sourceHash, installation, loadedBytes };
    return {
      functionNames: Object.keys(functions).sort(),
      describeFunction: async (exported, mentions) => {
        const reached = findReachableStatements(reply.legacyStatements, [exported, ...mentions], language);
        const deferredTexts = this.addDeferredFiles(file, reached, reply.loaded);
        return {
          signature: { ...functions[exported], open: functions[exported].open[0] },
          legacyHash: hashLegacyScript(exported, reached, deferredTexts),
          revisions: { [`bridge to ${language}`]: BRIDGE_REVISIONS[language] },
        };
      },
    };
  }

  /** Adds the files that functions name, and source or import only when they are called. Returns their texts. */
  private addDeferredFiles(file: string, statements: LegacyStatement[], loaded: string[]): string[] {
    const { scripts } = this.code;
    const directories = [this.code.directory, dirname(file)];
    const deferred = statements
      .flatMap(({ files }) => files)
      .filter((path) => directories.some((directory) => existsSync(resolve(directory, path))))
      .map((path) => findScript(path, directories, scripts))
      .filter(({ path }) => !loaded.includes(path));
    for (const { path, text } of deferred) scripts[path] = text;
    return deferred.map(({ text }) => text);
  }
}
