import { lazy } from "../../util/memo.js";
import { KERNELS_BASE64 } from "../compiled-kernels.js";

/** A byte address in a workspace. */
export type Address = number;

/** The exports of ../assembly/, which documents each kernel. `bytes` is the length of one array. */
export interface Kernels {
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
  advanceState(
    state: Address,
    weights: Address,
    likelihood: Address,
    bytes: number,
    noCut: number,
    inflow: number,
  ): number;
  computeDotProduct(left: Address, right: Address, bytes: number): number;
  computeLikelihood(rule: Address, bytes: number, successes: number, failures: number): number;
  runFilter(
    rule: Address,
    bytes: number,
    columns: Address,
    stride: number,
    from: number,
    to: number,
    isComplex: boolean,
    storesMoments: boolean,
    tracksNewRuns: boolean,
  ): void;
  computeCutProbabilities(
    gaps: Address,
    noCuts: Address,
    cuts: Address,
    bytes: number,
    rate: number,
    maxJumps: number,
  ): void;
  markCuts(columns: Address, stride: number, bytes: number, rate: number, real: number, imaginary: number): void;
  convertToMoments(
    values: Address,
    scratch: Address,
    bytes: number,
    twiddles: Address,
    pairWeights: Address,
    moments: Address,
    momentBytes: number,
  ): void;
  convertFromMoments(
    values: Address,
    bytes: number,
    twiddles: Address,
    pairWeights: Address,
    moments: Address,
    momentBytes: number,
  ): void;
  extractInflow(
    inflow: Address,
    state: Address,
    initialState: Address,
    likelihood: Address,
    weights: Address,
    bytes: number,
    noCut: number,
  ): void;
  applyBlock(
    state: Address,
    likelihood: Address,
    weights: Address,
    inflow: Address,
    bytes: number,
    noCut: number,
  ): void;
  rescaleState(
    state: Address,
    exponents: Address,
    weights: Address,
    inflow: Address,
    scales: Address,
    bytes: number,
    minExponent: number,
  ): number;
  advanceTiltedState(
    source: Address,
    target: Address,
    inflow: Address,
    scales: Address,
    bytes: number,
    noCut: number,
    inflowWeight: number,
    rising: Address,
    risingScale: number,
    falling: Address,
    fallingScale: number,
  ): number;
  computeMeanInGaps(
    columns: Address,
    stride: number,
    groupCount: number,
    group: number,
    points: Address,
    bytes: number,
    rate: number,
    cos: number,
    sin: number,
    weightReal: number,
    weightImaginary: number,
    referenceExponent: number,
    priorMean: number,
  ): number;
  scanChunk(
    columns: Address,
    stride: number,
    to: number,
    from: number,
    pointCount: number,
    successes: number,
    failures: number,
    laneCount: number,
  ): number;
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernels };
};

const getCompiledModule = lazy(() => new WebAssembly.Module(Buffer.from(KERNELS_BASE64, "base64")));

/** Each instance has its own memory. */
export function instantiateKernels(): Kernels {
  return new WebAssembly.Instance(getCompiledModule()).exports;
}
