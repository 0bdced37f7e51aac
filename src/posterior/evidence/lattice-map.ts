/** The change of variable from the lattice's coordinate τ to u = log λ. */
export interface LatticeMap {
  toLogRate(τ: number): number;
  /** du / dτ */
  getDerivative(τ: number): number;
  /** The τ of a rate, which must be at least 1, and below the right tail. */
  toCoordinate(rate: number): number;
}

export function toRate(map: LatticeMap, τ: number): number {
  return Math.exp(Math.min(700, map.toLogRate(τ)));
}

/**
 * A double-exponential map: u ≈ τ in the middle, and a few nodes cover each tail. The right tail starts at τ = 64, unless
 * a gap below 1e-20 puts `saturationRate` near it.
 */
export function createBaseMap(saturationRate: number): LatticeMap {
  const rightTailStart = saturationRate < 1e22 ? 64 : 720;
  const toLogRate = (τ: number): number => τ - Math.exp(-τ - 2) + Math.exp(τ - rightTailStart);
  const getDerivative = (τ: number): number => 1 + Math.exp(-τ - 2) + Math.exp(τ - rightTailStart);
  /** Newton's method. */
  const toCoordinate = (rate: number): number => {
    let τ = Math.log(rate);
    for (let i = 0; i < 8; i++) τ += (Math.log(rate) - toLogRate(τ)) / getDerivative(τ);
    return τ;
  };
  return { toLogRate, getDerivative, toCoordinate };
}

/**
 * A map that is refined around `rate`, where one unit of τ is `width` units of the base map's coordinate. The default is
 * one Poisson standard deviation. A series that is truncated at a count changes on that scale there, and is smooth elsewhere.
 */
export function createRefinedMap(baseMap: LatticeMap, rate: number, width: number = 1 / Math.sqrt(rate)): LatticeMap {
  const baseCentre = baseMap.toCoordinate(rate);
  const centre = baseCentre - Math.log(width);
  const toBase = (τ: number): number => baseCentre + Math.asinh(width * Math.sinh(τ - centre));
  return {
    toLogRate: (τ) => baseMap.toLogRate(toBase(τ)),
    getDerivative: (τ) =>
      (baseMap.getDerivative(toBase(τ)) * width * Math.cosh(τ - centre)) / Math.cosh(toBase(τ) - baseCentre),
    toCoordinate: (otherRate) => centre + Math.asinh(Math.sinh(baseMap.toCoordinate(otherRate) - baseCentre) / width),
  };
}
