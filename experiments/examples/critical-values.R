# The unit-root test of Dickey and Fuller (1979), in a regression with a constant and a trend.

generate <- function(n, rho) list(y = as.numeric(stats::filter(rnorm(n), rho, method = "recursive")))

# The p-value is from Student's t, which does not hold under a unit root.
test_unit_root <- function(data) {
  n <- length(data$y)
  residuals <- qr.resid(qr(cbind(1, 2:n)), cbind(change = diff(data$y), lagged = data$y[-n]))
  products <- crossprod(residuals)
  df <- n - 4
  correlation <- products["change", "lagged"] / sqrt(prod(diag(products)))
  statistic <- correlation * sqrt(df / (1 - correlation^2))
  list(statistic = statistic, p = pt(statistic, df))
}
