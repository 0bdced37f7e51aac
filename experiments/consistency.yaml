description: |
  Coram and Lalley's Theorem 1: for every f0 but one half, and every nu of unbounded support, the posterior mass outside
  an L¹ ball around f0 goes to 0. Look for l1_mass falling to 0 in every panel, whatever the tail.
seed: 1
replications: 24
n: { from: 100, to: 1e5, points: 7, scale: log }
data:
  model: binary
  f0: [linear, sine, step, steps, bump, doppler, touching]
methods:
  - method: uniform-mixture
    nu:
      - { family: geometric, mean: 5 }
      - { family: power-law, tail: [0.1, 1] }
    epsilon: 0.05
    draws: 400
    measures: [l1_mass, l1_exceeds, l1_radius, band_coverage]
claims:
  - says: "Theorem 1: the mass outside the ball is gone by n = 1e5"
    measure: l1_mass
    where: { n: 1e5 }
    statistic: median
    value: { below: 0.05 }
  - { says: The posterior contracts for every f0 and tail, measure: l1_radius, slope: { below: 0 } }
  - says: Contraction near n^-1/3 for a smooth f0
    measure: l1_radius
    where: { f0: [linear, sine] }
    slope: { above: -0.45, below: -0.25 }
    conjecture: true
  - says: Contraction near n^-1/2 for a step function
    measure: l1_radius
    where: { f0: [step, steps] }
    slope: { above: -0.7, below: -0.4 }
    conjecture: true
figures:
  - { measure: l1_mass, panels: f0 }
  - { measure: l1_exceeds, panels: f0 }
  - { measure: l1_radius, panels: f0 }
  - { measure: band_coverage, panels: f0 }
  - { kind: fit, where: { n: 1e4, nu.tail: 1, f0: [sine, steps, bump, doppler] }, width: 300 }
