description: |
  The truth is drawn from a prior, anew in each replication, so a mean error is a Bayes risk. Under that same prior the
  bands must cover at exactly their nominal rate, at every n: a test of the whole machinery, from the data to the draws.
  Look for what a wrong prior costs, in risk and in coverage, and for how fast the data forgive it.
seed: 1
replications: 200
n: [30, 300, 3000]
data: { model: binary, f0: { prior: &right { family: poisson, mean: 5 } } }
methods:
  - method: uniform-mixture
    nu:
      - *right
      - { family: poisson, mean: [1, 50] }
      - { family: power-law, tail: 1 }
    draws: 400
    measures: [l1_error, band_coverage, band_width]
  - { method: dyadic, nu: *right, level: from-jumps, draws: 400, measures: [l1_error, band_coverage, band_width] }
claims:
  - says: Under the right prior, 95% bands cover at their nominal rate
    measure: band_coverage
    where: &rightly { method: uniform-mixture, nu.mean: 5 }
    value: { above: 0.89, below: 0.98 }
  - says: Ten times too many jumps costs risk at every n
    measure: l1_error
    contrast: { of: { method: uniform-mixture, nu.mean: 50 }, minus: *rightly, above: 0 }
contrasts:
  - { measure: l1_error, where: { method: uniform-mixture }, of: { nu: power-law }, minus: { nu: poisson, nu.mean: 5 } }
figures:
  - { measure: l1_error, x: n, colour: [method, nu] }
  - { measure: band_coverage, x: n, colour: [method, nu], lines: [{ label: nominal, formula: credibility }] }
tables:
  - { measure: [l1_error, band_coverage], rows: [method, nu], columns: n }
