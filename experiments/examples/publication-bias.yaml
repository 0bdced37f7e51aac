description: Six estimators of a mean effect from k studies, when a non-significant study is published with probability `publish`.
replications: 100
scenarios: publication-bias.csv # generate gets the columns that it names, and id is a label
data: { generate: publication-bias.R#generate }
truth: mu
methods:
  - { name: fixed effect, estimate: publication-bias.R#fixed_effect }
  - { name: random effects, estimate: publication-bias.R#random_effects }
  - { name: PET, estimate: publication-bias.R#regress_on_se, power: 1 }
  - { name: PEESE, estimate: publication-bias.R#regress_on_se, power: 2 }
  - { name: top 10%, estimate: publication-bias.R#most_precise, fraction: 0.1 }
  - { name: p-uniform, estimate: publication-bias.R#p_uniform, allow_failures: 0.8 } # it needs a significant study
measures: [bias, rmse, failure_rate]
ranks: [{ measure: rmse }]
averages: [{ measure: [rmse, rmse_rank] }] # over all the scenarios
claims:
  - { says: Selection biases the random-effects mean, measure: bias, where: { method: random effects, mu: 0, publish: 0.05 }, value: { above: 0.1 } }
figures: [{ measure: bias, where: { k: 50 }, x: publish, x_scale: log, colour: method, panels: [mu, tau] }]
tables: [{ measure: rmse, where: { k: 50, tau: 0.2 }, rows: [mu, publish], columns: method },
  { name: ranks, measure: [rmse, rmse_rank], where: { id: average }, rows: method }, { kind: importance, measure: rmse }]
