source("helpers.R")

generate <- function(n, shape) data.frame(y = rgamma(n, shape), arm = rep(c("a", "b"), n / 2))

student <- function(data) {
  if (data$y[1] > 5) warning("a large first value")
  list(estimate = mean(data$y), se = standard_error(data$y), df = nrow(data) - 1)
}

shrunken <- function(data) {
  if (data$y[2] > 6) stop("a large second value")
  c(estimate = mean(data$y) * read.csv("weights.csv")$weight + rnorm(1, 0, 0.01), se = standard_error(data$y))
}
