/** By the name of a part of plim, its stated revision. */
export type Revisions = Record<string, number>;

/** The revisions of what a user's JavaScript can call. */
export const LIBRARY_REVISIONS: Revisions = {
  draw: 3,
  fitDyadic: 1,
  fitUniformMixture: 2,
  growObliqueTree: 1,
  growTree: 1,
  logMass: 2,
  pchisq: 1,
  pnorm: 1,
  pt: 1,
  qchisq: 1,
  qnorm: 1,
  qt: 1,
};

/** Raised whenever a change to plim moves the numbers that a language's functions give, as a new seeding would. */
export const BRIDGE_REVISIONS = { R: 1, Python: 1, JavaScript: 1 };

const POSTERIOR_METHODS = ["draw", "logMass"];

/** The revisions of the library's entry points that some JavaScript names. */
export function findLibraryRevisions(code: string): Revisions {
  const isNamed = (name: string): boolean => new RegExp(`\\b${name}\\b`).test(code);
  const hasPosterior = isNamed("fitUniformMixture") || isNamed("fitDyadic");
  const named = Object.entries(LIBRARY_REVISIONS).filter(
    ([name]) => isNamed(name) && (hasPosterior || !POSTERIOR_METHODS.includes(name)),
  );
  return Object.fromEntries(named.map(([name, revision]) => [`library ${name}`, revision]));
}
