import { evaluateBoxSize } from "../tree/box-size.js";
import { refitTree } from "../tree/refit.js";
import { defineTreeMethod } from "./tree/define-method.js";

export const refitTreeMethod = defineTreeMethod({
  name: "refit-tree",
  description: "a tree with the split rule of nested-tree, refitted from the root at each n, so that it is not nested",
  isNested: false,
  createGrower:
    ({ sample }, k, rule) =>
    (n) =>
      refitTree(sample(n), evaluateBoxSize(k, n), rule),
});
