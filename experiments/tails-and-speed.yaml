description: |
  Section 1.2 of Coram and Lalley suggests that, for a smooth f0, the posterior concentrates faster under a long tail
  than under the tail m^(−Cm) that the conditions of Barron, Schervish and Wasserman require.
  Look for the power law's curve below the super-exponential ones, and at whether the slopes differ.
seed: 1
replications: 24
n: { from: 300, to: 3e4, points: 5, scale: log }
data: { model: binary, f0: [linear, sine] }
methods:
  - method: uniform-mixture
    nu:
      - { family: power-law, tail: 0.5 }
      - { family: geometric, mean: 1 }
      - { family: super-exponential, rate: [0.5, 2] }
    draws: 200
    measures: [l1_radius, l1_error, jumps_median]
claims:
  - says: The long tail gives the smaller posterior radius
    measure: l1_radius
    where: { n: 3e4 }
    contrast: { of: { nu: power-law }, minus: { nu: super-exponential }, below: 0 }
    conjecture: true
  - says: The long tail gives the better posterior mean
    measure: l1_error
    where: { n: 3e4 }
    contrast: { of: { nu: power-law }, minus: { nu: super-exponential }, below: 0 }
    conjecture: true
  - { says: "Theorem 1: every tail contracts", measure: l1_radius, slope: { below: 0 } }
figures:
  - { measure: l1_radius, panels: f0, width: 260, height: 200 }
  - { measure: l1_error, panels: f0, width: 260, height: 200 }
  - { measure: jumps_median, panels: f0, width: 260, height: 200 }
