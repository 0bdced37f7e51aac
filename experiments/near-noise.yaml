description: |
  Theorem 1 covers every f0 but one half, however close. Under a long tail the end zone must lose to a signal of
  size delta once n·delta² outgrows log n. Look for the n at which its mass collapses: it should grow about as delta^-2.
seed: 1
replications: 24
n: { from: 100, to: 1e5, points: 7, scale: log }
params: { delta: [0.01, 0.02, 0.04, 0.08] }
data:
  model: binary
  f0:
    - { name: 1/2 + δ, formula: 1/2 + delta }
    - { name: 1/2 + √2 δ sin 2πx, formula: 1/2 + sqrt(2)*delta*sin(2*pi*x) }
methods:
  - method: uniform-mixture
    nu: { family: power-law, tail: 0.1 }
    draws: 200
    measures: [end_zone_mass, l1_mass]
crossings:
  - { measure: end_zone_mass, over: n, reaches: 0.5 } # the n at which the end zone loses half its mass
claims:
  - says: Theorem 1 has taken hold by n = 1e5 from δ = 0.02
    measure: l1_mass
    where: { n: 1e5, delta: [0.02, 0.04, 0.08] }
    statistic: median
    value: { below: 0.1 }
  - says: It has not by n = 1000 at δ = 0.01
    measure: l1_mass
    where: { n: 1000, delta: 0.01 }
    value: { above: 0.5 }
    conjecture: true
figures:
  - { measure: end_zone_mass, x: n, colour: delta, panels: f0, width: 260, height: 200 }
  - { measure: l1_mass, kind: heatmap, x: n, y: delta, panels: f0 }
