import { isOutputRole, OUTPUT_ROLES, type OutputRole, type OutputSchema } from "../../model/estimator.js";

// Decides from its name what a stored output is. Outputs are stored as they were returned, so no rule here causes a refit.

/** A stored output that may have a role. */
export interface RoleCandidate {
  /** The stored name, such as `slope.se.x`. */
  path: string;
  /** The name without its estimand, such as `se.x`. */
  name: string;
  /**
   * How the name matches. R appends a value's own name to the one that it is given: the suffix of `se.x` is `inherited`
   * if R's functions produce it or the estimate has it too. Otherwise it is `suffixed`, and may be deliberate.
   */
  match: "declared" | "exact" | "synonym" | "inherited" | "suffixed";
}

/** The stored outputs of one estimand. */
export interface OutputNames {
  candidates: ReadonlyMap<OutputRole, readonly RoleCandidate[]>;
  /** Each output's path, by its name. It includes those that were returned beside the estimands' records. */
  paths: ReadonlyMap<string, string>;
  /** The names with no role that look like confidence limits. */
  possibleLimits: readonly string[];
}

/** Regular expressions for the names that broom, R's coefficient tables and statsmodels use. Letter case is ignored. */
const SYNONYMS: Record<OutputRole, string> = {
  estimate: "estimate",
  se: "se|std[._ ]*err(?:or)?",
  df: "df|dof|df_resid",
  lower: "lower|conf[._]low",
  upper: "upper|conf[._]high",
  p: String.raw`p[._ -]?val(?:ue)?|pr\(>.*?\)|p`,
  truth: "truth",
};
const ROLE_PATTERNS = OUTPUT_ROLES.map((role) => ({
  role,
  pattern: new RegExp(String.raw`^(?:${SYNONYMS[role]})(?:\.(?<suffix>.+))?$`, "is"),
}));

/** The names that R gives to test statistics and to unnamed regressors. */
const R_SUFFIX = /^(?:[tzFWVD]|[tzF] value|X-squared|statistic|\(Intercept\)|x\d*|mean of .+)$/;

const LIMIT_SIDE = "low|lower|lwr|high|upper|upr";
const LIMIT_WORD = new RegExp(
  `^(?:(?:ci|conf)?(?:${LIMIT_SIDE})(?:ci|cl|bound|limit)?|[lu]c[il]|ci[lu]?|cl|conf|confint|cri|hpd|hdi|interval|lo|hi|lb|ub|ul)$`,
);
/** Such as `2.5 %`, `q975` and `u95`. */
const LIMIT_QUANTILE = /%$|(?:^|\D)(?:0?2[._]5|97[._]?5|025)$|^[lu]9\d$/i;

/** An estimand with no such output of its own uses the one beside the records. A shared p or limit is of another test. */
const SHARED_ROLES: readonly OutputRole[] = ["df", "truth"];

export function parseRole(name: string): { role: OutputRole; suffix?: string } | undefined {
  for (const { role, pattern } of ROLE_PATTERNS) {
    const match = pattern.exec(name);
    if (match) return { role, suffix: match.groups?.suffix };
  }
  return undefined;
}

/** Whether an output that was returned beside the estimands' records applies to each of them. */
export function isSharedWithEstimands(name: string): boolean {
  const role = parseRole(name)?.role;
  return role === undefined || SHARED_ROLES.includes(role);
}

function looksLikeLimit(name: string): boolean {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .split(/[^a-z]+/);
  return !words.includes("level") && (words.some((word) => LIMIT_WORD.test(word)) || LIMIT_QUANTILE.test(name));
}

/** A path is ESTIMAND.NAME, or NAME.ESTIMAND as from R's `c(se = errors)`. The longest estimand that fits is taken. */
function splitPath(path: string, estimands: ReadonlySet<string>): { estimand?: string; name: string } {
  const dots = Array.from(path.matchAll(/\./g), ({ index }) => index);
  const prefixEnd = dots.findLast((dot) => estimands.has(path.slice(0, dot)));
  if (prefixEnd !== undefined) return { estimand: path.slice(0, prefixEnd), name: path.slice(prefixEnd + 1) };
  const isScored = (name: string): boolean => parseRole(name) !== undefined || looksLikeLimit(name);
  const nameEnd = dots.find((dot) => estimands.has(path.slice(dot + 1)) && isScored(path.slice(0, dot)));
  if (nameEnd !== undefined) return { estimand: path.slice(nameEnd + 1), name: path.slice(0, nameEnd) };
  return { name: path };
}

/** Classifies the outputs of one record, given their paths by name. */
function classifyRecord(paths: ReadonlyMap<string, string>, { declarations }: OutputSchema): OutputNames {
  const undeclared = [...paths.keys()].filter((name) => declarations.get(name)?.role === undefined);
  const parsed = new Map(undeclared.map((name) => [name, parseRole(name)]));
  const suffixes = new Set(parsed.values().map((one) => one && `${one.role}.${one.suffix}`));
  const isInherited = (role: OutputRole, suffix: string): boolean =>
    R_SUFFIX.test(suffix) ||
    parseRole(suffix) !== undefined ||
    suffixes.has(`estimate.${suffix}`) ||
    (role === "p" && suffixes.has(`se.${suffix}`));

  const candidates = new Map<OutputRole, RoleCandidate[]>();
  for (const [name, path] of paths) {
    const addCandidate = (role: OutputRole, match: RoleCandidate["match"]): void => {
      candidates.getOrInsertComputed(role, () => []).push({ path, name, match });
    };
    const declaredRole = declarations.get(name)?.role;
    const { role, suffix } = parsed.get(name) ?? {};
    if (declaredRole !== undefined && declaredRole !== "none") addCandidate(declaredRole, "declared");
    else if (role && suffix) addCandidate(role, isInherited(role, suffix) ? "inherited" : "suffixed");
    else if (role) addCandidate(role, isOutputRole(name) ? "exact" : "synonym");
  }
  return { candidates, paths, possibleLimits: undeclared.filter((name) => !parsed.get(name) && looksLikeLimit(name)) };
}

/** Adds the outputs beside the estimands' records to one estimand's own. */
function mergeShared(estimandNames: OutputNames, shared: OutputNames): OutputNames {
  const sharedCandidates = [...shared.candidates].filter(([role]) => SHARED_ROLES.includes(role));
  const sharedLimits = [...(shared.candidates.get("lower") ?? []), ...(shared.candidates.get("upper") ?? [])];
  // A name with a dot is in the record of an estimand that the spec does not list.
  const isTopLevel = (name: string): boolean => !name.includes(".");
  return {
    candidates: new Map([...sharedCandidates, ...estimandNames.candidates]),
    paths: new Map([...shared.paths, ...estimandNames.paths]),
    possibleLimits: [
      ...estimandNames.possibleLimits,
      ...shared.possibleLimits.filter(isTopLevel),
      ...sharedLimits.filter(({ match }) => match === "exact" || match === "synonym").map(({ name }) => name),
    ],
  };
}

function classifyPaths(sortedPaths: readonly string[], schema: OutputSchema): Map<string | undefined, OutputNames> {
  const records = new Map([undefined, ...schema.estimands].map((estimand) => [estimand, new Map<string, string>()]));
  for (const path of sortedPaths) {
    const { estimand, name } = splitPath(path, schema.estimands);
    const record = records.get(estimand) as Map<string, string>;
    // Of `a.se` and `se.a`, the first is the output se of the estimand a, and the second keeps its whole name.
    const isDisplaced = !path.startsWith(`${estimand}.`) && sortedPaths.includes(`${estimand}.${name}`);
    record.set(isDisplaced ? path : name, path);
  }
  const classified = new Map([...records].map(([estimand, paths]) => [estimand, classifyRecord(paths, schema)]));
  const shared = classified.get(undefined) as OutputNames;
  for (const estimand of schema.estimands)
    classified.set(estimand, mergeShared(classified.get(estimand) as OutputNames, shared));
  return classified;
}

/** Most cells of a study return the same names, so the result is cached by them. */
const cache = new WeakMap<OutputSchema, Map<string, Map<string | undefined, OutputNames>>>();

/** The stored outputs of one series, by estimand. The result does not depend on the order of `storedPaths`. */
export function classifyOutputNames(
  storedPaths: Iterable<string>,
  schema: OutputSchema,
): ReadonlyMap<string | undefined, OutputNames> {
  const sortedPaths = [...storedPaths].sort();
  return cache
    .getOrInsertComputed(schema, () => new Map())
    .getOrInsertComputed(JSON.stringify(sortedPaths), () => classifyPaths(sortedPaths, schema));
}
