import { z } from "zod";
import { pow } from "../numerics/special.js";
import { defineFunction } from "./model.js";

/** A truncated Weierstrass series, which is equally rough everywhere, down to the period of its last term. */
export const holder = defineFunction({
  name: "holder",
  description:
    "1/2 + c Σ 2^(−js) sin(2π 2^j x), summed from j = 0, where x is the first covariate. Its Hölder exponent is s, up to a logarithmic factor if s is an integer",
  settings: z.strictObject({
    smoothness: z.number().positive().max(10).describe("the Hölder exponent s"),
    amplitude: z.number().min(0).default(0.4).describe("the value of c Σ 2^(−js), which bounds the distance from 1/2"),
    terms: z.int().min(1).max(16).default(12).describe("the number of terms; the last has period 2^(1 − terms)"),
  }),
  make({ smoothness, amplitude, terms }) {
    const weights = Float64Array.from({ length: terms }, (_, j) => pow(2, -j * smoothness));
    const scale = amplitude / weights.reduce((total, weight) => total + weight, 0);
    return (point) => {
      const angle = 2 * Math.PI * point[0];
      let sine = Math.sin(angle);
      let cosine = Math.cos(angle);
      let total = 0;
      for (let j = 0; j < terms; j++) {
        total += weights[j] * sine;
        // The double-angle formulas give the next term.
        const nextSine = 2 * sine * cosine;
        cosine = (cosine - sine) * (cosine + sine);
        sine = nextSine;
      }
      return 1 / 2 + scale * total;
    };
  },
});
