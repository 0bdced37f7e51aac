# A plasmode study: the treatment and the outcome are simulated, but the covariates are real. They are those of
# MASS::birthwt, from Hosmer and Lemeshow (1989).

make_population <- function(confounding) {
  x <- as.data.frame(scale(MASS::birthwt[c("age", "lwt", "smoke", "ht")]))
  prognosis <- with(x, 0.5 * smoke - 0.5 * lwt + 0.3 * ht - 0.2 * age)
  list(x = x, prognosis = prognosis, propensity = plogis(confounding * prognosis))
}

draw_people <- function(n, setup, log_odds_ratio) {
  rows <- sample(nrow(setup$x), n, replace = TRUE)
  latent <- setup$prognosis[rows] + rlogis(n)
  list(rows = rows, untreated = latent > 0, treated = latent + log_odds_ratio > 0)
}

# The average treatment effect on the risk, with its simulation error.
simulate_effect <- function(setup, log_odds_ratio) {
  people <- draw_people(1e6, setup, log_odds_ratio)
  effects <- people$treated - people$untreated
  list(truth = mean(effects), se = sd(effects) / sqrt(length(effects)))
}

generate <- function(n, setup, log_odds_ratio) {
  people <- draw_people(n, setup, log_odds_ratio)
  a <- rbinom(n, 1, setup$propensity[people$rows])
  data.frame(setup$x[people$rows, ], a, y = ifelse(a == 1, people$treated, people$untreated), row.names = NULL)
}

fit_propensity <- function(data) cbind(data, propensity = fitted(glm(a ~ . - y, binomial, data)))

summarise_scores <- function(scores) list(estimate = mean(scores), se = sd(scores) / sqrt(length(scores)))

# Inverse probability weighting of the residuals from two predictions. The standard error takes the weights as known.
weight_residuals <- function(data, treated, untreated) {
  weighted <- with(data, a * (y - treated) / propensity - (1 - a) * (y - untreated) / (1 - propensity))
  summarise_scores(treated - untreated + weighted)
}

ipw <- function(data) {
  treated <- weighted.mean(data$y, data$a / data$propensity)
  weight_residuals(data, treated, weighted.mean(data$y, (1 - data$a) / (1 - data$propensity)))
}

aipw <- function(data) {
  model <- glm(y ~ . - propensity, binomial, data)
  predict_risk <- function(treatment) predict(model, transform(data, a = treatment), type = "response")
  weight_residuals(data, predict_risk(1), predict_risk(0))
}

adjust <- function(data) {
  model <- lm(y ~ a + propensity, data)
  list(estimate = coef(model)[["a"]], se = sqrt(vcov(model)["a", "a"]))
}
