description: |
  Coram and Lalley prove consistency, and give no rate. For Hölder smoothness s up to 1, no estimator's error falls
  faster than n^(−s/(2s+1)), and an adaptive posterior usually loses a log. Look for the radius falling as
  (n / log n)^(−s/(2s+1)) under one prior that does not know s, and for the number of jumps growing to match, as
  (n / log n)^(1/(2s+1)). Steps cannot use a smoothness above 1, so s = 2 should look like s = 1.
seed: 1
replications: 20
n: { from: 1000, to: 1e5, points: 5, scale: log }
params: { s: [0.25, 0.5, 0.75, 1, 2] }
data: { model: binary, f0: { function: holder, smoothness: s } }
methods:
  - method: uniform-mixture
    nu: { family: power-law, tail: 1 }
    draws: 100
    measures: [l1_radius, jumps_median]
slopes:
  - { measure: l1_radius, against: n/log(n) }
  - { measure: jumps_median, against: n/log(n) }
claims:
  - says: The radius falls at the minimax rate up to a log, to within 0.05 in the exponent
    measure: l1_radius
    where: { s: [0.25, 0.5, 0.75, 1] }
    slope: { against: n/log(n), below: -s/(2*s + 1) + 0.05 }
    conjecture: true
  - says: Smoothness above 1 is of no use to step functions
    measure: l1_radius
    where: { s: 2 }
    slope: { against: n/log(n), above: -s/(2*s + 1) }
    conjecture: true
figures:
  - name: radius
    measure: l1_radius
    x: n
    colour: s
  - { name: jumps, measure: jumps_median, x: n, colour: s }
