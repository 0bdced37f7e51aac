description: The coverage of cross-validation's interval for each fit's own error, on subsamples of a fixed population.
replications: 200
n: [40, 100]
confidence: 0.9
data: { setup: cross-validation.R#make_population, generate: cross-validation.R#generate, size: 20000, p: 20 }
score: cross-validation.R#score_fit
methods:
  - { estimate: cross-validation.R#cross_validate, folds: [5, 10] }
measures: [bias, coverage, width]
claims:
  - { says: The interval is too short in small samples, measure: coverage, where: { n: 40 }, value: { below: 0.9 } }
