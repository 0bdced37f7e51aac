import { compileFormula, parseFormula } from "../formula/formula.js";
import { NO_SIZE } from "../model/settings.js";
import { BoundedMap } from "../util/memo.js";

/** The value of a param that is not a finite number, with the text of its column. */
export interface Literal {
  value: unknown;
  column: string | number;
}

/** The variables that a formula for a number may use. */
export interface FormulaScope {
  params: Readonly<Record<string, number>>;
  n?: number;
  /** The params that are not finite numbers. A setting may be the name of one. An infinity is in `params` too. */
  literals?: Readonly<Record<string, Literal>>;
  /** The columns of `scenarios`. Each is in `params` or `literals`, unless the scenario leaves it empty. */
  scenarioColumns?: readonly string[];
}

interface CompiledFormula {
  evaluate: (variables: number[]) => number;
  uses: ReadonlySet<string>;
}

const SIGNIFICANT_DIGITS = 13;
const UNDERSCORED_NUMBER = /^\s*\d{1,3}(_\d{3})+(\.\d+)?\s*$/;

const WORD = /[\p{L}_][\p{L}\p{N}_]*(?:\.[\p{L}_][\p{L}\p{N}_]*)*/gu;

const compiledFormulas = new BoundedMap<string, CompiledFormula>(4096);

/** Removes floating-point error from `value`, so that a computed 0.1 equals a typed 0.1. */
export function roundToPrecision(value: number): number {
  return Number(value.toPrecision(SIGNIFICANT_DIGITS));
}

/** Returns why a formula cannot use `name` although the study defines it, and otherwise undefined. */
export function explainUnusableName(scope: FormulaScope, name: string): string | undefined {
  const { params, n, literals = {}, scenarioColumns = [] } = scope;
  if (Object.hasOwn(params, name)) return undefined;
  if (Object.hasOwn(literals, name)) return `${name} is "${literals[name].column}", which is not a number`;
  if (scenarioColumns.includes(name)) return `the column "${name}" is empty`;
  return name === "n" && n === NO_SIZE ? '"n" is missing. Add n to the spec.' : undefined;
}

/** Evaluates a number that YAML parses as text: a formula, or digits grouped as in 1_000. */
export function evaluateNumber(
  text: string,
  scope: FormulaScope,
): { value: number; usesN: boolean; uses: ReadonlySet<string> } {
  if (UNDERSCORED_NUMBER.test(text)) return { value: Number(text.replaceAll("_", "")), usesN: false, uses: new Set() };
  const { params, n = NO_SIZE } = scope;
  // The code contains the values of the params that the text names, and no others.
  const constants = (text.match(WORD) ?? []).map((word) => (Object.hasOwn(params, word) ? params[word] : ""));
  const { evaluate, uses } = compiledFormulas.getOrInsertComputed(`${n === NO_SIZE};${constants};${text}`, () => {
    const explainName = (name: string): string | undefined => explainUnusableName(scope, name);
    const { code, uses } = parseFormula(text, n === NO_SIZE ? {} : { n: 0 }, params, explainName);
    return { evaluate: compileFormula(code), uses };
  });
  return { value: evaluate([n]), usesN: uses.has("n"), uses };
}
