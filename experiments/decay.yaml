description: |
  How Theorem 1 takes hold. The posterior mass outside an L¹ ball falls exponentially in n, and log(mass) / n is, in the
  limit, at least minus the least Kullback–Leibler divergence from f0 to the outside of the ball. Our own conjecture is
  that this is the limit under a Poisson tail, reached very slowly, and that from the geometric tail on the limit is
  higher, since steps can then afford to follow the noise. Near 1/2 under a long tail, look for the end zone taking
  over: the rate then follows H(f0) − log 2. Coram and Lalley state none of this.
seed: 1
replications: 20
n: [300, 1000, 3000, 10000]
data: { model: binary, f0: [sine, step, 0.3, 0.45] }
methods:
  - method: uniform-mixture
    nu:
      - { family: poisson, mean: 5 }
      - { family: geometric, mean: 5 }
      - { family: power-law, tail: 1 }
    epsilon: 0.1
    measures: [log_l1_mass, l1_mass_rate]
claims:
  - says: "Theorem 1: the log mass falls with n, for every f0 and tail"
    measure: log_l1_mass
    slope: { below: 0 }
  - says: Near 1/2 under a long tail, the mass falls no faster than the end zone's
    measure: l1_mass_rate
    where: { f0: 0.45, nu: power-law, n: 10000 }
    value: { above: -0.01 }
  - says: Longer tails than Poisson slow the fall
    measure: l1_mass_rate
    where: { n: 10000 }
    contrast: { of: { nu: geometric }, minus: { nu: poisson }, above: 0 }
    conjecture: true
figures:
  - { measure: l1_mass_rate, x: n, colour: nu, panels: f0, columns: 2, slopes: false }
tables:
  - { measure: log_l1_mass, rows: [f0, nu], columns: n }
