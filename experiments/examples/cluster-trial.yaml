description: The type I error and the power of three analyses of a cluster-randomised trial.
replications: 500
scenarios: # each has 240 participants
  - { clusters: 6, size: 40 }
  - { clusters: 12, size: 20 }
  - { clusters: 40, size: 6 }
data: { generate: cluster-trial.R#generate, icc: [0.01, 0.1], effect: [0, 0.5] }
truth: effect
null_condition: { effect: 0 }
methods:
  - { estimate: cluster-trial.R#analyse, index: { method: [individual, sandwich, cluster-level] } }
measures: [power, size_adjusted_power, model_se_error]
claims:
  - { says: Ignoring the clusters inflates the type I error, measure: power, where: { method: individual, icc: 0.1, effect: 0, clusters: [6, 12] }, value: { above: 0.1 } }
figures: [{ measure: power, x: clusters, colour: method, panels: [effect, icc] }]
tables: [{ measure: [power, size_adjusted_power], rows: [effect, icc, clusters], columns: method }]
