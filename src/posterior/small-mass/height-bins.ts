import betainc from "@stdlib/math-base-special-betainc";
import type { Random } from "../../numerics/random.js";
import { pow } from "../../numerics/special.js";
import type { QuadratureNodes } from "../filter/quadrature-rule.js";
import type { HeightPrior } from "../groups.js";

/** A bin [low, high], measured from the nearer end of [0, 1], with the prior's shapes at the near and the far end. */
interface ReflectedBin {
  low: number;
  high: number;
  nearShape: number;
  farShape: number;
}

/**
 * Bins of the height w, uniform in arcsin √w. The nodes are their centres, and the weights are their prior probabilities.
 * With 2√n bins, the likelihood's variation within a bin adds about 0.2 to the relative variance of the importance weights.
 */
export class HeightBins implements QuadratureNodes {
  readonly size: number;
  readonly nodes: Float64Array;
  readonly complements: Float64Array;
  readonly weights: Float64Array;
  /** The edges in [0, 1/2]. The others are their reflections. */
  private readonly lowerEdges: Float64Array;

  constructor(
    n: number,
    private readonly heights: HeightPrior,
  ) {
    const size = 8 * Math.ceil((2 * Math.sqrt(n) + 48) / 8);
    const toHeight = (binPosition: number): number => pow(Math.sin((Math.PI * binPosition) / (2 * size)), 2);
    this.size = size;
    this.lowerEdges = Float64Array.from({ length: size / 2 + 1 }, (_, edge) => toHeight(edge));
    this.nodes = Float64Array.from({ length: size }, (_, bin) => toHeight(bin + 0.5));
    this.complements = this.nodes.toReversed();
    this.weights = this.nodes.map((_, bin) => {
      const { low, high, nearShape, farShape } = this.reflectBin(bin);
      return betainc(high, nearShape, farShape) - betainc(low, nearShape, farShape);
    });
  }

  /** Samples a height from the prior, conditional on a bin. */
  sampleHeight(bin: number, random: Random): number {
    const { low, high, nearShape, farShape } = this.reflectBin(bin);
    const undoReflection = (w: number): number => (2 * bin < this.size ? w : 1 - w);
    if (nearShape === 1 && farShape === 1) return undoReflection(low + (high - low) * random());
    // Inversion samples the factor w^(nearShape − 1), and rejection corrects for (1 − w)^(farShape − 1).
    const [lowPower, highPower] = [pow(low, nearShape), pow(high, nearShape)];
    const farFactorMode = farShape > 1 ? low : high;
    for (;;) {
      const w = pow(lowPower + (highPower - lowPower) * random(), 1 / nearShape);
      if (random() < pow((1 - w) / (1 - farFactorMode), farShape - 1)) return undoReflection(w);
    }
  }

  private reflectBin(bin: number): ReflectedBin {
    const { a, b } = this.heights;
    const isLowerHalf = 2 * bin < this.size;
    const index = isLowerHalf ? bin : this.size - 1 - bin;
    return {
      low: this.lowerEdges[index],
      high: this.lowerEdges[index + 1],
      nearShape: isLowerHalf ? a : b,
      farShape: isLowerHalf ? b : a,
    };
  }
}
