description: Does the posterior concentrate around the true function?
seed: 1
replications: 20
n: { from: 100, to: 1e4, points: 3, scale: log } # or a number, or a list
data:
  model: binary # X uniform on [0, 1], Y Bernoulli(f0(X))
  f0: [sine, "0.2 + 0.6*x^2"] # presets or formulas; a list sweeps
methods:
  - method: uniform-mixture # plim list shows the methods, priors and measures
    nu: # the prior on the number of jumps
      - { family: geometric, mean: 5 }
      - { family: power-law, tail: 0.5 }
    epsilon: 0.05 # l1_mass is the posterior mass further than this from f0
    draws: 500
claims: # a contradicted claim fails the run
  - { says: The posterior contracts, measure: l1_radius, slope: { below: 0 } }
