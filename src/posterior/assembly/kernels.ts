// The SIMD (f64x2) kernels, in AssemblyScript. scripts/build.js compiles them into ../compiled-kernels.ts.

export { convertFromMoments, convertToMoments } from "./cosine-transform";
export { computeCutProbabilities, markCuts } from "./cut-probabilities";
export { runFilter } from "./filter";
export { computeMeanInGaps } from "./mean";
export { applyBlock, extractInflow } from "./multilevel";
export { scanChunk } from "./pattern-sampler";
export { rescaleState } from "./rescale";
export { advanceState, computeDotProduct, computeLikelihood } from "./state";
export { advanceTiltedState } from "./tilted-state";
