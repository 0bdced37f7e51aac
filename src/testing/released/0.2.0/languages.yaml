description: Functions in R, Python and TypeScript and a built-in method, as plim 0.2.0 stored them.
seed: 11
replications: 24
n: [10, 20, 40]
data: [{ generate: skew.R#generate, shape: 3 }, { generate: skew.py#generate, shape: 3 }]
truth: 3
allow_failures: 0.3
measures: [bias, rmse, coverage]
methods:
  - { estimate: [skew.R#student, skew.R#shrunken] }
  - { estimate: skew.py#bootstrap, resamples: 99 }
  - { estimate: means.ts#trimmed, cut: 1 }
  - { predict: skew.py#predict_mean, data: { model: binary, f0: sine }, measures: [l1_error] }
  - { method: nested-tree, k: 3, data: { model: binary, f0: sine }, measures: [l1_error] }
slopes: [{ measure: rmse, against: sqrt(n) }]
contrasts:
  - { measure: rmse, of: { method: trimmed }, minus: { method: student } }
  - { measure: l1_error, of: { method: predict_mean }, minus: { method: nested-tree } }
figures: [{ measure: rmse }]
tables: [{ measure: coverage }]
