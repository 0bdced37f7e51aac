import { dyadicMethod } from "./dyadic.js";
import { metropolisMethod } from "./metropolis.js";
import { nestedTreeMethod } from "./nested-tree.js";
import { obliqueTreeMethod } from "./oblique-tree.js";
import { rateFunctionMethod } from "./rate-function.js";
import { refitTreeMethod } from "./refit-tree.js";
import { uniformMixtureMethod } from "./uniform-mixture.js";

export const METHODS = [
  uniformMixtureMethod,
  dyadicMethod,
  metropolisMethod,
  rateFunctionMethod,
  nestedTreeMethod,
  refitTreeMethod,
  obliqueTreeMethod,
];
