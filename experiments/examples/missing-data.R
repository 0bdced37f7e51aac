# Imputing a missing covariate, after section 2.5.3 of van Buuren's Flexible Imputation of Missing Data (2018).

generate <- function(n, beta, mechanism, proportion) {
  x <- rnorm(n)
  y <- beta * x + rnorm(n)
  # Under MAR, x is more often missing where y is large.
  weight <- if (mechanism == "MAR") sqrt(1 / 2) else 0
  propensity <- weight * y / sqrt(1 + beta^2) + sqrt(1 - weight^2) * rnorm(n)
  data.frame(y, x = replace(x, propensity > qnorm(1 - proportion), NA))
}

# Returns m completed data sets. Without noise they are all the same.
impute <- function(data, m, noise) {
  model <- lm(x ~ y, data)
  is_missing <- is.na(data$x)
  predicted <- predict(model, data[is_missing, ])
  complete <- function() {
    data$x[is_missing] <- predicted + noise * rnorm(sum(is_missing), sd = sigma(model))
    data
  }
  replicate(m, complete(), simplify = FALSE)
}

fit_regression <- function(data) cbind(broom::tidy(lm(y ~ x, data)), df = sum(complete.cases(data)) - 2)

fit_first <- function(data) fit_regression(data[[1]])

# Rubin's rules, with Barnard and Rubin's degrees of freedom.
pool_fits <- function(data) {
  fits <- lapply(data, function(completed) lm(y ~ x, completed))
  estimates <- sapply(fits, coef)
  m <- length(fits)
  between <- (1 + 1 / m) * apply(estimates, 1, var)
  total <- rowMeans(sapply(fits, function(fit) diag(vcov(fit)))) + between
  complete_df <- df.residual(fits[[1]])
  observed_df <- (complete_df + 1) / (complete_df + 3) * complete_df * (1 - between / total)
  df <- 1 / ((between / total)^2 / (m - 1) + 1 / observed_df)
  data.frame(term = rownames(estimates), estimate = rowMeans(estimates), se = sqrt(total), df)
}
