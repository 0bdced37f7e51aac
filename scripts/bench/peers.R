# Times rpart's tree, or SimDesign on the mean of 100 uniform variates. Prints one line of JSON.
# Usage: peers.R tree FILE D K, or peers.R simdesign REPLICATIONS
args <- commandArgs(trailingOnly = TRUE)

if (args[1] == "tree") {
  d <- as.integer(args[3])
  k <- as.integer(args[4])
  dataset <- as.data.frame(matrix(readBin(args[2], "double", file.size(args[2]) / 8), ncol = d + 1))
  names(dataset)[d + 1] <- "y"
  control <- rpart::rpart.control(minsplit = 8 * k, minbucket = 3 * k, cp = 0, xval = 0, maxcompete = 0, maxsurrogate = 0)
  seconds <- system.time(fit <- rpart::rpart(y ~ ., dataset, control = control))[["elapsed"]]
  cat(sprintf('{"seconds": %f, "leaves": %d}\n', seconds, sum(fit$frame$var == "<leaf>")))
} else {
  suppressMessages(library(SimDesign))
  seconds <- system.time(runSimulation(
    createDesign(shift = 1:10),
    replications = as.integer(args[2]),
    generate = function(condition, fixed_objects) runif(100),
    analyse = function(condition, dat, fixed_objects) c(mean = mean(dat) + condition$shift),
    summarise = function(condition, results, fixed_objects) c(mean = mean(results$mean), sd = sd(results$mean)),
    verbose = FALSE, progress = FALSE
  ))[["elapsed"]]
  cat(sprintf('\n{"seconds": %f}\n', seconds))
}
