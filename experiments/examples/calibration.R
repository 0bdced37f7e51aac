# Simulation-based calibration, after Talts, Betancourt, Simpson, Vehtari and Gelman (2018). If the parameter is drawn
# from the prior, its rank among independent draws from the right posterior is uniform.

generate <- function(n) {
  mean <- rnorm(1)
  list(data = list(y = rnorm(n, mean)), truth = mean)
}

# A random-walk Metropolis sampler. A weight other than 1 on the likelihood is the mistake to be found.
sample_posterior <- function(data, draws, weight, thinning = 20) {
  log_density <- function(mean) -(mean^2 + weight * sum((data$y - mean)^2)) / 2
  steps <- (draws + 2) * thinning
  proposals <- rnorm(steps, sd = 2.4 / sqrt(1 + weight * length(data$y)))
  thresholds <- log(runif(steps))
  chain <- numeric(steps)
  current <- mean(data$y)
  for (step in seq_len(steps)) {
    proposed <- current + proposals[step]
    if (thresholds[step] < log_density(proposed) - log_density(current)) current <- proposed
    chain[step] <- current
  }
  chain[thinning * (2 + seq_len(draws))]
}

rank_truth <- function(fit, truth) list(rank = sum(fit < truth))
