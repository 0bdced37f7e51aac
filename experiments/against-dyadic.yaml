description: |
  Section 1.2 of Coram and Lalley says that uniform mixtures appear to concentrate much faster than the dyadic priors of
  Diaconis and Freedman when f0 is continuous. Here both draw their number of jumps from one law.
  Look at the gap for smooth functions, for steps off the dyadic grid, and for a step on it.
seed: 1
replications: 24
n: { from: 100, to: 1e5, points: 7, scale: log }
data:
  model: binary
  f0: [linear, sine, steps, { name: step at 1/2, formula: "if(x < 1/2, 0.25, 0.75)" }]
methods:
  - &fit { method: uniform-mixture, nu: { family: power-law, tail: 0.5 }, draws: 300, measures: [l1_radius, l1_error] }
  - { <<: *fit, method: dyadic, level: from-jumps }
claims:
  - says: The uniform mixture has the smaller radius for a continuous f0
    measure: l1_radius
    where: { f0: [linear, sine], n: 1e5 }
    contrast: &gain { of: { method: uniform-mixture }, minus: { method: dyadic }, below: 0 }
    conjecture: true
  - says: It has the better posterior mean for a continuous f0
    measure: l1_error
    where: { f0: [linear, sine], n: 1e5 }
    contrast: *gain
    conjecture: true
  - says: It has the smaller radius for steps off the grid
    measure: l1_radius
    where: { f0: steps, n: 1e5 }
    contrast: *gain
    conjecture: true
  - { says: Both are consistent, measure: l1_radius, slope: { below: 0 } }
figures:
  - { measure: l1_radius, panels: f0 }
  - { measure: l1_error, panels: f0 }
