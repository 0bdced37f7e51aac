import { expect, test } from "vitest";
import { DiscreteDistances } from "./discrete-distances.js";

test("a ball under discrete covariates has the minimum gap between the atoms", () => {
  const atoms = [0, 0.5, 0.625, 1].map((value) => ({ value, mass: 0.25 }));
  const distances = new DiscreteDistances(atoms, { mean: ([x]) => x }, { x: [], y: [] }, { a: 1, b: 1 });
  expect(distances.createBall(0.1).limit).toEqual({ minAtomGap: 0.125 });
});
