description: |
  The two papers' estimators on the same binary data, under the same L¹ error. Neither paper compares them.
  The posterior chooses its own number of steps, while the tree's is set by k. Look for the gap, above all on a step function.
seed: 1
replications: 24
n: { from: 1000, to: 1e5, points: 5, scale: log }
data: { model: binary, f0: [sine, steps, doppler] }
methods:
  - { method: uniform-mixture, nu: { family: power-law, tail: 0.5 }, draws: 300, measures: [l1_error] }
  - { method: nested-tree, k: [ceil(n^0.4), ceil(n^0.6 / 3)], measures: [l1_error] }
claims:
  - { says: Both converge, measure: l1_error, slope: { below: 0 } }
  - says: The posterior mean beats the tree
    measure: l1_error
    contrast: { of: { method: uniform-mixture }, minus: { method: nested-tree }, below: 0 }
    conjecture: true
figures:
  - { measure: l1_error, panels: f0 }
  - { kind: fit, where: { f0: sine, n: 1e4 } }
