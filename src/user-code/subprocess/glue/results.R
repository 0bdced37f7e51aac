# Converts what users' functions return to the forms that plim requests. ../../runner.ts lists them.

# For example "a data frame of 2 rows with the columns term, estimate".
describe_value <- function(value) {
  names <- toString(names(value), 120L)
  if (is.data.frame(value)) return(sprintf("a data frame of %d rows with the columns %s", nrow(value), names))
  if (is.list(value) && !is.object(value) && nzchar(names)) return(paste("a list with the elements", names))
  if (is.null(value)) "NULL" else paste("a value of class", class(value)[1L])
}

check_numbers <- function(value) {
  if (!is.numeric(value) && !is.logical(value) && !is.null(value)) {
    stop(sprintf("returned a value of class %s, not a number", class(value)[1L]), call. = FALSE)
  }
  if (inherits(value, "integer64")) `names<-`(as.double(value), names(value)) else value
}

# list(se = sqrt(v["x"])) means se, not se.x.
to_output <- function(value) {
  value <- check_numbers(value)
  if (length(value) == 1L && !identical(names(value), "estimate")) as.double(value) else value
}

# The usual result, which needs no conversion.
is_list_of_scalars <- function(value) {
  for (item in value) if (!is.double(item) || length(item) != 1L || !is.null(attributes(item))) return(FALSE)
  TRUE
}

# The text columns of a table of one row, such as the term of broom::tidy, only label it.
drop_labels <- function(table) {
  is_number <- vapply(table, function(column) is.numeric(column) || is.logical(column), NA)
  if (all(is_number) || nrow(table) == 1L) return(as.list(table)[is_number])
  stop(sprintf("returned %s, not one row. List its rows under index", describe_value(table)), call. = FALSE)
}

to_outputs <- function(value) {
  if (is.double(value) && !is.object(value)) return(value)
  if (!is.list(value)) return(check_numbers(value))
  if (!is.object(value)) return(if (is_list_of_scalars(value)) value else rapply(value, to_output))
  if (is.data.frame(value)) return(rapply(drop_labels(value), to_output))
  tryCatch(rapply(value, to_output), error = function(condition) {
    advice <- "Return list(estimate = ..., se = ...), or add a score function"
    stop(sprintf("returned %s, not named numbers. %s", describe_value(value), advice), call. = FALSE)
  })
}

split_data_and_truth <- function(value) {
  if (!is.list(value) || is.data.frame(value) || !identical(sort(names(value)), c("data", "truth"))) {
    expected <- "Under truth: generated it must return list(data = ..., truth = ...)"
    stop(sprintf("returned %s. %s", describe_value(value), expected), call. = FALSE)
  }
  list(pack_value(value[["data"]]), pack_value(value[["truth"]]))
}

to_portable_result <- function(value) encode_portable(value, "its result")

to_predictions <- function(value) as.double(check_numbers(if (is.data.frame(value)) as.matrix(value) else value))

flatten_numbers <- function(results) {
  names <- lapply(results, names)
  list(
    lengths = lengths(results),
    nameCounts = lengths(names),
    names = as.character(unlist(names)),
    values = as.double(unlist(results, use.names = FALSE))
  )
}
