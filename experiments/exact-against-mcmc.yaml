description: |
  Coram and Lalley simulate the posterior by Metropolis–Hastings. Under a light tail the chain should agree with the
  exact posterior. At f0 = 1/2 under a long tail the mass sits near n² jumps, where a chain that adds one jump at a time
  never arrives. Look for the chain reporting consistency that is not there, and for its own flag, unmixed.
seed: 1
replications: 40
n: { from: 100, to: 1e4, points: 5, scale: log }
data: { model: binary, f0: [sine, half] }
methods:
  - &fits
    method: [uniform-mixture, metropolis]
    nu:
      - { family: geometric, mean: 5 }
      - { family: power-law, tail: 0.1 }
    draws: 500
    measures: [l1_radius, l1_mass]
  - { <<: *fits, n: [100, 316], nu: { family: geometric, mean: 5 }, replications: 160 } # where the two are noisiest
claims:
  - says: Under a light tail the two agree within 0.002
    measure: l1_radius
    where: { nu: geometric }
    contrast: { of: { method: metropolis }, minus: { method: uniform-mixture }, above: -0.002, below: 0.002 }
  - says: Under a long tail the chain misses the mass far from 1/2
    measure: l1_mass
    where: { f0: half, nu: power-law, n: 1e4 }
    contrast: { of: { method: metropolis }, minus: { method: uniform-mixture }, below: -0.5 }
  - { says: The chain's output says so, measure: unmixed, where: { f0: half, nu: power-law }, value: { above: 0.5 } }
figures:
  - { measure: l1_radius, colour: method, panels: [f0, nu] }
  - { measure: l1_mass, colour: method, panels: [f0, nu] }
  - { measure: unmixed, colour: nu, panels: f0 }
