import { NestedTree } from "../tree/nested.js";
import { defineTreeMethod, type GrowerFactory } from "./tree/define-method.js";

export const createNestedGrower: GrowerFactory = ({ sample, largest }, k, rule) => {
  const tree = new NestedTree(sample(largest), k, rule);
  return (n) => {
    tree.growTo(n);
    return tree.partition;
  };
};

export const nestedTreeMethod = defineTreeMethod({
  name: "nested-tree",
  description: "Gordon and Olshen's sequential regression tree, which is grown once for all sample sizes",
  isNested: true,
  createGrower: createNestedGrower,
});
