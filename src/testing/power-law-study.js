/** `error` is 2 n^(−s) in every replication but for a little noise, and is heavy-tailed where `heavy` is set. */
export const POWER_LAW_PLUGIN = `import { defineMethod, z } from "plim";
export default defineMethod({
  name: "power",
  settings: z.object({ rate: z.number().default(0.5), tag: z.string().default("a") }),
  measureSettings: z.object({ heavy: z.boolean().default(false) }),
  start: ({ sample }) => ({ rate }, n) => ({ value: 2 * n ** -rate * (1 + sample(1).x[0] / 100), u: sample(1).x[0] }),
  measures: {
    error: { value: ({ value }) => value, label: "Error" },
    mixed: { by: ["heavy"], value: ({ u }) => u ** 4, heavyTailed: (_, { heavy }) => heavy },
    mass: { bounds: [0, 1], value: ({ u }) => (u > 0.7 ? 1 : 0.001) },
    hit: { proportion: true, value: ({ u }) => +(u > 0.4) },
    empty: { bounds: [0, 1], value: () => 0 },
  },
});`;

export function createPowerLawStudy(extra = {}, method = {}) {
  const data = { model: "binary", f0: 0.5 };
  return {
    plugins: ["power.ts"],
    replications: 9,
    n: [100, 200, 400],
    data,
    methods: [{ method: "power", ...method }],
    ...extra,
  };
}
