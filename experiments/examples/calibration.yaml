description: Simulation-based calibration of a correct sampler, and of one that counts the data twice.
replications: 600
n: 10
data: { generate: calibration.R#generate }
truth: generated # drawn from the prior
score: calibration.R#rank_truth
methods:
  - { name: correct, estimate: calibration.R#sample_posterior, draws: 19, weight: 1 }
  - { name: overconfident, estimate: calibration.R#sample_posterior, draws: 19, weight: 2 }
outputs: { rank: { bounds: [0, 19], label: Rank of the true value } }
measures: [rank]
figures:
  - { kind: ecdf, measure: rank, against: uniform, difference: true }
  - { kind: histogram, measure: rank }
