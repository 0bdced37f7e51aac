// The memory layout of a workspace. AssemblyScript and TypeScript both compile this file, so it holds only constants.
// In the kernels, a parameter of type usize is a byte address or a byte count, and `bytes` is the length of one array.

// A quadrature rule with K nodes w and weights p occupies RULE_ARRAY_COUNT arrays of K numbers. K is a multiple of 8.
/** 1 − w and w: the probability of each label at each node. A label indexes these two arrays. */
export const FAILURE_PROBABILITY = 0;
export const SUCCESS_PROBABILITY = 1;
export const WEIGHTS = 2;
/** The likelihood of a tie or a block. */
export const LIKELIHOOD = 3;
export const STATE = 4;
export const STATE_IMAGINARY = 5;
/** The term that new runs add to the state. */
export const INFLOW = 6;
/** Three temporary arrays, owned by the algorithm that is using the rule. */
export const SCRATCH = 7;
/** Two arrays: p · (1 − w) and p · w. */
export const WEIGHTED_PROBABILITY = 10;
/** The part of the state that comes from runs that start in the current block. */
export const NEW_RUN_STATE = 12;
export const NEW_RUN_STATE_IMAGINARY = 13;
export const RULE_ARRAY_COUNT = 14;

/** The kind of a group of several points with equal x. The kind of a single point is its label, 0 or 1. */
export const TIE = 2;

// A column has one entry for each group, and consecutive columns are `stride` bytes apart.
// The inputs of a pass come first, and its outputs start at EXPONENTS.
/** The probabilities that the gap before a group has no jump, and at least one. */
export const NO_CUT = 0;
export const CUT = 1;
export const CUT_IMAGINARY = 2;
export const GAPS = 3;
/** The successes and failures of a tie, as two u32. */
export const TIE_COUNTS = 4;
/** One byte for each group. */
export const KINDS = 5;
/** After each group, the state a has Σa = SUMS · 2^EXPONENTS and Σaw = MOMENTS · 2^EXPONENTS. */
export const EXPONENTS = 6;
export const SUMS = 7;
export const MOMENTS = 8;
export const SUMS_IMAGINARY = 9;
export const MOMENTS_IMAGINARY = 10;
/** The posterior mean stores each output of the backward pass this many columns after that of the forward pass. */
export const BACKWARD_OFFSET = 5;
/** The x of each group. */
export const POSITIONS = 16;
export const COLUMN_COUNT = 17;

// Registers keep a pass's Σa = SUM · 2^EXPONENT between kernel calls. These are byte addresses.
export const SUM_REGISTER = 0;
export const SUM_IMAGINARY_REGISTER = 8;
export const EXPONENT_REGISTER = 16;
/** The posterior mean at the last group that `computeMeanInGaps` has processed. */
export const MEAN_REGISTER = 24;

/** The compiler stores its tables for exp, sin and cos between the registers and this address. */
const STATIC_DATA_END = 8192;

// Patterns are sampled in batches. Each has one lane, an index into four arrays. See draws/pattern-sampler.ts.
export const MAX_LANES = 1024;
/** The kernel processes this many lanes in each iteration, so the arrays are padded. */
export const LANES_PER_ITERATION = 6;
const LANE_ARRAY_BYTES = 8 * (MAX_LANES + 8);
export const LANE_FAILURES = STATIC_DATA_END;
export const LANE_SUCCESSES = LANE_FAILURES + LANE_ARRAY_BYTES;
export const LANE_RESIDUALS = LANE_SUCCESSES + LANE_ARRAY_BYTES;
export const STOPPED_LANES = LANE_RESIDUALS + LANE_ARRAY_BYTES;
/** The maximum number of points in a chunk, which is what one kernel call scans. */
export const MAX_CHUNK_POINTS = 16;
/** 32 bytes for each point of a chunk. */
export const CHUNK_TERMS = STOPPED_LANES + LANE_ARRAY_BYTES;

/** The complex coefficients of a short power series. */
export const SERIES_COEFFICIENTS = CHUNK_TERMS + 32 * MAX_CHUNK_POINTS;

/** Allocation starts at this address. */
export const HEAP_START = SERIES_COEFFICIENTS + 256;
