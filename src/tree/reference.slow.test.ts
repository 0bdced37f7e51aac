import { expect, test } from "vitest";
import { compileFormula, parseFormula } from "../formula/formula.js";
import { readReferenceTrees } from "../testing/tree-data.js";
import { growOracleTree } from "../testing/tree-oracle.js";
import { growTree } from "./library.js";

function listLeafBoxes({ children, axis, threshold }, lower, upper) {
  if (!children) return [{ lower, upper }];
  return [
    ...listLeafBoxes(children[0], lower, upper.with(axis, threshold)),
    ...listLeafBoxes(children[1], lower.with(axis, threshold), upper),
  ];
}

const formatBoxes = (boxes) => boxes.map(({ lower, upper }) => `${lower} to ${upper}`).sort();

test.each(readReferenceTrees())("on the reference data with k = $k, the boxes equal the oracle's", ({ data, k, q }) => {
  const evaluateK = compileFormula(parseFormula(k, { n: 0 }).code);
  const { root } = growOracleTree(data, (n) => evaluateK([n]), { q, forceAxes: true });
  const d = data.columns.length;
  const expected = listLeafBoxes(root, new Array(d).fill(-Infinity), new Array(d).fill(Infinity));
  expect(formatBoxes(growTree(data, { k, q }).boxes())).toEqual(formatBoxes(expected));
});
