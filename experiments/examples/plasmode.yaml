description: Three estimators of an average treatment effect on real covariates. One propensity fit feeds them all.
replications: 100
n: [200, 800]
data: { setup: plasmode.R#make_population, generate: plasmode.R#generate, confounding: [0.5, 1.5], log_odds_ratio: 0.7 }
truth: plasmode.R#simulate_effect
methods:
  - preprocess: plasmode.R#fit_propensity
    estimate: [plasmode.R#ipw, plasmode.R#aipw, plasmode.R#adjust]
measures: [bias, rmse, coverage, width]
