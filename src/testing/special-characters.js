/** Labels that would be markup, a formula or a path if they were not kept as text. */
export const LABELS = ["<script>alert(1)</script>", "50%_a & {b} \\ ^~$#|", "=1+1", "../x", 'it\'s "q"]'];

export const SPECIAL_CHARACTER_STUDY = {
  description: "<img src=x onerror=alert(1)>",
  replications: 8,
  n: [60, 240],
  data: { model: "binary", f0: LABELS.map((name, i) => ({ name, formula: `${i + 1}/10` })) },
  methods: [
    {
      method: "uniform-mixture",
      nu: { family: "poisson", mean: 2 },
      draws: 30,
      epsilon: [0.05, 0.9],
      measures: ["l1_mass", "l1_exceeds", "end_zone_mass", "log_evidence"],
    },
    { method: "nested-tree", k: 3, measures: ["l1_error"] },
  ],
  claims: [{ says: "<b>bold</b>", measure: "l1_error", slope: { below: 5 } }],
  figures: [
    ...["a/b", "../x", "Beta", "beta", "y".repeat(300)].map((name) => ({
      name,
      title: LABELS[0],
      measure: "l1_mass",
      colour: "epsilon",
      y_scale: "log",
    })),
    { kind: "heatmap", measure: "l1_error", x: "n", y: "f0" },
    { kind: "paths", measure: "l1_error", colour: "f0" },
    { kind: "fit", where: { f0: "=1+1" } },
  ],
};
