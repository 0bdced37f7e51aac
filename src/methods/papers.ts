/** The papers that a report cites, with the built-in methods that come from each. */
export const PAPERS: { citation: string; methods: string[] }[] = [
  {
    citation:
      "CL: Marc Coram and Steven P. Lalley (2006). Consistency of Bayes estimators of a binary regression function. The Annals of Statistics 34(3), 1233–1269.",
    methods: ["uniform-mixture", "dyadic", "metropolis", "rate-function"],
  },
  {
    citation:
      "GO: Louis Gordon and Richard A. Olshen (1984). Almost surely consistent nonparametric regression from recursive partitioning schemes. Journal of Multivariate Analysis 15(2), 147–163.",
    methods: ["nested-tree", "refit-tree", "oblique-tree"],
  },
];
