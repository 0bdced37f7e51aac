description: TypeScript functions, a plugin and two built-in methods, as plim 0.2.0 stored them.
plugins: [./window.ts]
seed: 7
replications: 12
n: [60, 200, 400]
data: { model: binary, f0: sine }
truth: 0.5
methods:
  - { method: [uniform-mixture, dyadic], nu: { family: power-law, tail: 0.5 }, measures: [log_evidence] }
  - { method: nested-tree, k: [3, 12], measures: [l1_error, leaves], best: { over: k, by: l1_error } }
  - { method: window, width: [0.02, 0.2] }
  - estimate: means.ts#trimmed
    cut: [0, 5]
    data: { generate: means.ts#generate, shift: 0.5 }
    measures: [bias, rmse, coverage]
derived: { error_per_leaf: l1_error / leaves }
slopes: [{ measure: l1_error, against: n/log(n), where: { k: 3 } }]
claims:
  - { says: The evidence falls, measure: log_evidence, slope: { below: 0 } }
  - { says: Trimming adds no large bias, measure: bias, contrast: { of: { cut: 5 }, minus: { cut: 0 }, above: -1, below: 1 } }
contrasts:
  - { measure: log_evidence, of: { method: dyadic }, minus: { method: uniform-mixture } }
  - { measure: rmse, of: { cut: 5 }, minus: { cut: 0 } }
crossings: [{ measure: l1_error, over: n, reaches: 0.15, where: { k: 3 } }]
figures:
  - { measure: l1_error }
  - { measure: rmse }
tables:
  - { measure: squared_error }
