description: A plugin, a tree and the evidence, as plim 0.1.0 stored them.
plugins: [./window.ts]
seed: 7
replications: 8
n: [60, 400]
data: { model: binary, f0: sine }
methods:
  - method: [uniform-mixture, dyadic]
    nu: [{ family: power-law, tail: 0.5 }, { family: fixed, m: 3 }]
    measures: [log_evidence]
  - { method: nested-tree, k: 3, measures: [l1_error, leaves] }
  - { method: window, width: [0.02, 0.2] }
claims:
  - { says: The evidence falls, measure: log_evidence, slope: { below: 0 } }
contrasts:
  - { measure: log_evidence, of: { method: dyadic }, minus: { method: uniform-mixture } }
figures:
  - { measure: l1_error }
  - { kind: fit, where: { method: nested-tree } }
tables:
  - { measure: squared_error }
