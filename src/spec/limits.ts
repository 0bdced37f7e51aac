/** The maximum sizes that a spec may have or request. */
export const LIMITS = {
  n: 1e9,
  replications: 1e8,
  cells: 100_000,
  rows: 500_000,
  specBytes: 262_144,
  scenarioBytes: 20_000_000,
  aliases: 1000,
  nesting: 32,
} as const;
