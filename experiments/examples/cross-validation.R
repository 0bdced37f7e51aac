# Does the usual interval from cross-validation cover a model's own prediction error? After Bates, Hastie and
# Tibshirani (2024).

make_population <- function(size, p) {
  x <- cbind(1, matrix(rnorm(size * p), size))
  list(x = x, y = rowSums(x) + rnorm(size))
}

generate <- function(n, setup) {
  rows <- sample(length(setup$y), n)
  list(x = setup$x[rows, ], y = setup$y[rows], rows = rows)
}

cross_validate <- function(data, folds) {
  fold <- sample(rep_len(seq_len(folds), length(data$y)))
  losses <- numeric(length(data$y))
  for (k in seq_len(folds)) {
    coefficients <- qr.solve(data$x[fold != k, ], data$y[fold != k])
    losses[fold == k] <- (data$y[fold == k] - data$x[fold == k, , drop = FALSE] %*% coefficients)^2
  }
  list(estimate = mean(losses), se = sd(losses) / sqrt(length(losses)), coefficients = qr.solve(data$x, data$y))
}

# The truth is the error of this fit on the rest of the population.
score_fit <- function(fit, data, setup) {
  losses <- (setup$y - setup$x %*% fit$coefficients)^2
  list(estimate = fit$estimate, se = fit$se, truth = mean(losses[-data$rows]))
}
