critical_z <- qnorm(0.975)

# Runs studies until k are published. Each estimates its own effect, drawn from N(mu, tau^2), with a known se.
generate <- function(mu, tau, k, publish) {
  y <- se <- numeric(0)
  while (length(y) < k) {
    new_se <- runif(4 * k, 0.1, 0.4)
    new_y <- rnorm(4 * k, mu, sqrt(tau^2 + new_se^2))
    published <- new_y / new_se > critical_z | runif(4 * k) < publish
    y <- c(y, new_y[published])
    se <- c(se, new_se[published])
  }
  list(y = y[1:k], se = se[1:k])
}

fixed_effect <- function(data) {
  list(estimate = weighted.mean(data$y, 1 / data$se^2))
}

# The weights include DerSimonian and Laird's estimate of tau^2.
random_effects <- function(data) {
  w <- 1 / data$se^2
  q <- sum(w * (data$y - weighted.mean(data$y, w))^2)
  tau2 <- max(0, (q - length(w) + 1) / (sum(w) - sum(w^2) / sum(w)))
  list(estimate = weighted.mean(data$y, 1 / (data$se^2 + tau2)))
}

# The intercept of a weighted regression of y on se^power, which is the effect of a study with se = 0.
regress_on_se <- function(data, power) {
  list(estimate = lm.wfit(cbind(1, data$se^power), data$y, 1 / data$se^2)$coefficients[[1]])
}

most_precise <- function(data, fraction) {
  kept <- head(order(data$se), ceiling(fraction * length(data$se)))
  fixed_effect(lapply(data, `[`, kept))
}

# The effect under which the significant studies' conditional p-values have mean 1/2, or 0 if that is negative.
p_uniform <- function(data) {
  significant <- data$y / data$se > critical_z
  if (!any(significant)) stop("no study is significant")
  y <- data$y[significant]
  se <- data$se[significant]
  excess <- function(effect) mean(pnorm((effect - y) / se) / pnorm(effect / se - critical_z)) - 0.5
  list(estimate = if (excess(0) >= 0) 0 else uniroot(excess, c(0, max(y)))$root)
}
