import { dirname } from "node:path";
import { computeFingerprint } from "../../util/canonical.js";
import { type Bundle, buildBundle, hashCode } from "../javascript/bundle.js";
import type { ScriptLanguage } from "../user-code.js";

// Reproduces the hashes under which 0.2.0 stored values and baselines. It took them from the source text that a
// function could reach by name. Nothing here may change, or those stores would be recomputed.

const TARGET = "node20";

/** A top-level statement, as the glue describes it for this purpose. */
export interface LegacyStatement {
  /** The one name that it defines, if running it does nothing else. */
  defines: string[];
  text: string[];
  /** The files that it may source or import when it is called. */
  files: string[];
}

/** Code that may reach a definition without naming it. */
const DYNAMIC_LOOKUP: Record<ScriptLanguage, RegExp> = {
  R: /\b(get|get0|mget|eval|getFunction)\(|\b(do\.call|match\.fun)\([\s\S]*\b(paste0?|sprintf)\(|\b(paste0?|sprintf)\([\s\S]*\b(do\.call|match\.fun)\(/,
  Python: /\b(getattr|globals|vars|eval|exec)\(/,
};

/** Every name that the text could mean, in code or in a string. `helpers.fit` in Python names `fit`. */
function listNames(text: string): string[] {
  return (text.match(/[\p{L}\p{N}_.]+/gu) ?? []).flatMap((word) => [word, ...word.split(".")]);
}

/** The statements that do more than define a name, and the definitions that those or `roots` name, at any depth. */
export function findReachableStatements(
  statements: readonly LegacyStatement[],
  roots: readonly string[],
  language: ScriptLanguage,
): LegacyStatement[] {
  const definitions = new Map<string, LegacyStatement[]>();
  const reached = new Set<LegacyStatement>();
  for (const statement of statements) {
    const [name] = statement.defines;
    if (name && listNames(name)[0] === name) definitions.getOrInsertComputed(name, () => []).push(statement);
    else reached.add(statement);
  }
  const followNames = (text: string): void => {
    for (const name of listNames(text)) for (const statement of definitions.get(name) ?? []) reached.add(statement);
  };
  for (const root of roots) followNames(root);
  // A set visits what is added to it on the way.
  for (const statement of reached) {
    const text = statement.text.join("\n");
    if (DYNAMIC_LOOKUP[language].test(text)) return [...statements];
    followNames(text);
  }
  return statements.filter((statement) => reached.has(statement));
}

export function hashLegacyScript(exported: string, reached: LegacyStatement[], deferredTexts: string[]): string {
  return computeFingerprint([exported, reached.map(({ text }) => text), deferredTexts]);
}

/** The code of one export and of all that it reaches, without the file's other functions. */
export async function extractExportCode({ file, code }: Bundle, name: string): Promise<string> {
  const isNamed = new RegExp(`\\bexport \\{[^}]*\\b${RegExp.escape(name)}\\b`).test(code);
  const stdin = {
    contents: `export { ${isNamed ? name : "default"} } from ${JSON.stringify(file)};`,
    resolveDir: dirname(file),
  };
  const [extracted] = await buildBundle(file, { stdin, minifyWhitespace: true, target: TARGET });
  return `${name} ${extracted}`;
}

export async function hashLegacyPlugin(file: string): Promise<string> {
  const [code] = await buildBundle(file, { entryPoints: [file], target: TARGET });
  return hashCode(code);
}
