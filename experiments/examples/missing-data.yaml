description: Regression on a covariate with missing values. Each imputation feeds two analyses.
replications: 60
n: 50
data: { generate: missing-data.R#generate, beta: 1, mechanism: [MCAR, MAR], proportion: [0.2, 0.5] }
truth: { (Intercept): 0, x: beta }
.terms: &terms { term: [(Intercept), x] }
.imputations: &imputations
  - { name: regression, apply: missing-data.R#impute, m: 2, noise: false }
  - { name: stochastic, apply: missing-data.R#impute, m: 5, noise: true }
methods:
  - { name: complete cases, estimate: missing-data.R#fit_regression, index: *terms }
  - { name: single, preprocess: *imputations, estimate: missing-data.R#fit_first, index: *terms }
  - { name: pooled, preprocess: *imputations, estimate: missing-data.R#pool_fits, index: *terms }
measures: [bias, coverage, width]
claims:
  - { says: Imputing without noise inflates the slope, measure: bias, where: { preprocess: regression, term: x, mechanism: MCAR }, value: { above: 0 } }
