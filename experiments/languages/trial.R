library(survival)
generate <- function(n, gamma, theta) {
  arm <- rbinom(n, 1, 0.5)
  time <- (rexp(n) / (0.1 * exp(theta * arm)))^(1 / gamma)
  data.frame(arm, time = pmin(time, 5), event = time < 5)
}
parametric <- function(data, dist) {
  fit <- survreg(Surv(time, event) ~ arm, data, dist = dist)
  gradient <- c(0, -1, coef(fit)[["arm"]])[seq_len(nrow(vcov(fit)))] / fit$scale # of the log hazard ratio
  list(estimate = -coef(fit)[["arm"]] / fit$scale, se = sqrt(gradient %*% vcov(fit) %*% gradient))
}
cox <- function(data) {
  fit <- coxph(Surv(time, event) ~ arm, data)
  list(estimate = coef(fit), se = sqrt(vcov(fit)))
}
