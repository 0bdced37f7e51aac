description: How fast does the evidence fall when there are α jumps for each observation?
seed: 1
replications: 40
n: 2e4
params: { p: [0.6, 0.8] } # a swept name that any formula may use
data:
  model: binary
  f0: p
methods:
  - method: rate-function
    alpha: { from: 0.01, to: 100, points: 9, scale: log }
    splits: [poisson, urn] # or fixed
claims: # a contradicted claim fails the run
  - { says: The rate is below minus the entropy, measure: psi_gap, value: { below: 0 } }
figures: # leave this out for a figure of each measure
  - { measure: psi, x: alpha, colour: splits, panels: p }
