description: |
  The uniform mixture against a logistic Gaussian process and a Bayesian histogram, on the same data. The histogram has
  equal bins, and its number of jumps has the mixture's prior, up to 199. Each prior should suit one kind of function.
  Look at the radius for each function, and at what a prior that does not suit it does to coverage.
seed: 1
replications: 24
n: { from: 100, to: 1e4, points: 5, scale: log }
data: { model: binary, f0: [sine, steps] }
methods:
  - { method: uniform-mixture, nu: { family: power-law, tail: 1 }, draws: 199 }
  - { name: gaussian-process, posterior: bayesian-rivals.ts#drawGaussianProcess, draws: 199 }
  - { name: histogram, posterior: bayesian-rivals.ts#drawHistogram, draws: 199 }
measures: [l1_mass, l1_radius, l1_error, band_coverage, band_width]
claims:
  - { says: Every posterior contracts, measure: l1_radius, slope: { below: 0 } }
  - says: At n = 1e4 every posterior has most of its mass within 0.1 of f0
    measure: l1_mass
    where: { n: 1e4 }
    value: { below: 0.5 }
    conjecture: true
  - says: The Gaussian process has the smaller radius for the sine
    measure: l1_radius
    where: { f0: sine, n: 1e4 }
    contrast: { of: { method: gaussian-process }, minus: { method: uniform-mixture }, below: 0 }
    conjecture: true
  - says: The mixture has a smaller radius than the Gaussian process for steps
    measure: l1_radius
    where: { f0: steps, n: 1e4 }
    contrast: { of: { method: uniform-mixture }, minus: { method: gaussian-process }, below: 0 }
    conjecture: true
  - says: The mixture has a smaller radius than the histogram, because its steps adapt
    measure: l1_radius
    where: { n: 1e4 }
    contrast: { of: { method: uniform-mixture }, minus: { method: histogram }, below: 0 }
    conjecture: true
  - says: The mixture's band covers more than the histogram's
    measure: band_coverage
    where: { n: 1e4 }
    contrast: { of: { method: uniform-mixture }, minus: { method: histogram }, above: 0 }
    conjecture: true
  - says: For steps, the mixture's band covers more than that of the Gaussian process
    measure: band_coverage
    where: { f0: steps, n: 1e4 }
    contrast: { of: { method: uniform-mixture }, minus: { method: gaussian-process }, above: 0 }
    conjecture: true
figures:
  - { measure: l1_radius, panels: f0 }
  - { measure: l1_mass, panels: f0 }
  - { measure: band_coverage, panels: f0 }
  - { kind: fit, where: { f0: steps, n: 1000 } }
