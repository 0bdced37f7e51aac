description: |
  Three small questions. Does the posterior concentrate, and does pure noise under a long tail send it to the end zone?
  How far does the rate curve stay below minus the entropy? Does the nested tree converge under light and heavy noise?
seed: 1
replications: 20
n: [100, 1000, 10000]
data:
  model: binary
  f0: [half, sine]
methods:
  - method: uniform-mixture
    nu: { family: power-law, tail: [0.1, 1] }
    draws: 400
  - method: rate-function
    n: 20000
    alpha: { from: 0.01, to: 100, points: 9, scale: log }
  - method: nested-tree
    n: [1e3, 1e4, 1e5]
    data:
      model: regression
      d: 2
      h: sin(2*pi*x1) + x2^2
      noise: [{ family: normal, sd: 1 }, { family: student-t, df: 1.5 }]
    r: 1
claims:
  - says: Pure noise under a tail of 0.1 leaves for the end zone
    measure: end_zone_mass
    where: { f0: half, nu.tail: 0.1, n: 1e4 }
    value: { above: 0.5 }
  - says: Under a tail of 1 it does not
    measure: end_zone_mass
    where: { f0: half, nu.tail: 1, n: 1e4 }
    statistic: median # 20 replications cannot rule out a rare exception, which would lift the mean
    value: { below: 0.05 }
  - { says: The posterior contracts around the sine, measure: l1_radius, where: { f0: sine }, slope: { below: 0 } }
  - { says: Inequality (54) at the sine, measure: psi_gap, where: { f0: sine }, value: { below: 0 } }
  - { says: The tree's error falls, measure: lr_error, slope: { below: 0 } }
