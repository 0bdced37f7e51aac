description: The survival trial of Morris, White and Crowther (2019). What does assuming a constant hazard cost?
replications: 1600
n: 300
data: { generate: trial.R#generate, gamma: [1, 1.5], theta: -0.5 } # a list sweeps
truth: theta
methods:
  - { name: exponential, estimate: trial.R#parametric, dist: exponential }
  - { name: weibull, estimate: trial.R#parametric, dist: weibull }
  - { name: cox, estimate: trial.R#cox }
measures: [bias, empirical_se, model_se, coverage, precision_gain]
reference: weibull
claims:
  - { says: A wrong hazard gives a bias, measure: bias, where: { method: exponential, gamma: 1.5 }, value: { above: 0.02 } }
