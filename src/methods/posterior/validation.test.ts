import { describe, expect, test } from "vitest";
import { planSpec } from "../../testing/planning.js";

const REQUIREMENTS = [
  [{ measures: "band_coverage" }, 39, "band_coverage at credibility 0.95"],
  [{ measures: "band_width", credibility: [0.5, 0.99] }, 199, "band_width at credibility 0.99"],
  [{ measures: "jumps_quantile", probability: 0.1 }, 9, "jumps_quantile at probability 0.1"],
  [{}, 19, "l1_radius_95"],
];

describe.each(["uniform-mixture", "dyadic", "metropolis"])("%s", (method) => {
  const createPlan = (settings) =>
    planSpec({
      n: 10,
      data: { model: "binary", f0: 0.3 },
      methods: [{ method, nu: { family: "geometric", mean: 2 }, ...settings }],
    });

  test.each(REQUIREMENTS)("%j is rejected with fewer than %d draws", async (settings, minDrawCount, subject) => {
    await expect(createPlan({ ...settings, draws: minDrawCount - 1 })).rejects.toThrow(
      `draws must be at least ${minDrawCount} for ${subject}, but is ${minDrawCount - 1}`,
    );
  });

  test.each(REQUIREMENTS)("%j is accepted with %d draws", async (settings, minDrawCount) => {
    await expect(createPlan({ ...settings, draws: minDrawCount })).resolves.toBeDefined();
  });

  test("measures that are not credible limits accept one draw", async () => {
    await expect(createPlan({ measures: ["l1_radius", "jumps_median"], draws: 1 })).resolves.toBeDefined();
  });
});
