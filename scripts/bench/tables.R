# Writes small regression sets from R's datasets and MASS as pairs of CSV files, and scores rpart's defaults on them.
# Prints one line of JSON.
#
# The sets are chosen by a rule: every data frame of the two packages that has 50 to 1,000 complete rows and a numeric
# column with more than ten values. The response is the last such column, and all other columns are the covariates.
# Each set is divided into folds at random, and each fold is held out in turn.
fold_count <- as.integer(commandArgs(trailingOnly = TRUE)[1])

score_dataset <- function(package, name) {
  dataset <- getExportedValue(package, name)
  if (!is.data.frame(dataset)) return(NULL)
  dataset <- na.omit(as.data.frame(dataset))
  responses <- names(dataset)[vapply(dataset, function(column) is.numeric(column) && length(unique(column)) > 10, TRUE)]
  if (nrow(dataset) < 50 || nrow(dataset) > 1000 || length(responses) == 0) return(NULL)
  y <- tail(responses, 1)
  # A CSV file keeps no order of a factor's levels, so neither method is given one.
  dataset[] <- lapply(dataset, function(column) if (is.numeric(column)) column else factor(as.character(column)))
  set.seed(1)
  fold <- sample(rep_len(seq_len(fold_count), nrow(dataset)))
  errors <- unlist(lapply(seq_len(fold_count), function(i) {
    write.csv(dataset[fold != i, ], sprintf("%s-%d-train.csv", name, i))
    write.csv(dataset[fold == i, ], sprintf("%s-%d-test.csv", name, i))
    fit <- rpart::rpart(reformulate(".", y), dataset[fold != i, ])
    predict(fit, dataset[fold == i, ]) - dataset[fold == i, y]
  }))
  sprintf(
    '{"name": "%s", "y": "%s", "rows": %d, "factors": %d, "rmse": %.10g}',
    name, y, nrow(dataset), sum(vapply(dataset, is.factor, TRUE)), sqrt(mean(errors^2))
  )
}

records <- unlist(lapply(c("datasets", "MASS"), function(package) {
  lapply(sub(" .*", "", data(package = package)$results[, "Item"]), score_dataset, package = package)
}))
cat("[", paste(records, collapse = ", "), "]\n")
