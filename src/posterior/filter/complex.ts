export interface Complex {
  re: number;
  im: number;
}

/** e^logScale · value, for numbers outside the range of a double. */
export interface ScaledComplex {
  logScale: number;
  value: Complex;
}

export const ONE: Complex = { re: 1, im: 0 };

/** e^(i · angle) */
export function cis(angle: number): Complex {
  return { re: Math.cos(angle), im: Math.sin(angle) };
}

export function add(a: Complex, b: Complex): Complex {
  return { re: a.re + b.re, im: a.im + b.im };
}

export function subtract(a: Complex, b: Complex): Complex {
  return { re: a.re - b.re, im: a.im - b.im };
}

export function multiply(a: Complex, b: Complex): Complex {
  return { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
}

export function scale(a: Complex, factor: number): Complex {
  return { re: a.re * factor, im: a.im * factor };
}

export function divide(a: Complex, b: Complex): Complex {
  return scale(multiply(a, { re: b.re, im: -b.im }), 1 / (b.re * b.re + b.im * b.im));
}

/** e^a − 1, without cancellation near 0. */
export function expm1({ re, im }: Complex): Complex {
  const rotation = cis(im);
  return { re: Math.expm1(re) * rotation.re - versine(rotation), im: Math.exp(re) * rotation.im };
}

/** E z^N = e^(mean · (z − 1)) for N ~ Poisson(mean), at a z on the unit circle. */
export function evaluatePoissonPgf(mean: number, z: Complex): Complex {
  return scale(cis(mean * z.im), Math.exp(-mean * versine(z)));
}

/** 1 − cos θ, given e^(iθ), without cancellation at small θ. */
export function versine({ re, im }: Complex): number {
  return re > 0 ? (im * im) / (1 + re) : 1 - re;
}
