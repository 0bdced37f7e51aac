# Analyses of a cluster-randomised trial with few clusters, after Leyrat, Morgan, Leurent and Kahan (2018).

generate <- function(clusters, size, icc, effect) {
  cluster <- rep(seq_len(clusters), each = size)
  arm <- cluster %% 2
  y <- effect * arm + rnorm(clusters, sd = sqrt(icc))[cluster] + rnorm(length(cluster), sd = sqrt(1 - icc))
  list(cluster = cluster, arm = arm, y = y)
}

# One call returns a row for each analysis. With clusters of equal size they share their estimate.
analyse <- function(data) {
  estimate <- mean(data$y[data$arm == 1]) - mean(data$y[data$arm == 0])
  residuals <- data$y - ave(data$y, data$arm)
  cluster_residuals <- tapply(residuals, data$cluster, mean)
  get_variance <- function(values, df) 4 * sum(values^2) / df / length(values)
  clusters <- length(cluster_residuals)
  variance <- c(
    individual = get_variance(residuals, length(residuals) - 2),
    sandwich = get_variance(cluster_residuals, clusters),
    `cluster-level` = get_variance(cluster_residuals, clusters - 2)
  )
  df <- c(length(residuals) - 2, Inf, clusters - 2)
  data.frame(method = names(variance), estimate, se = sqrt(variance), df)
}
