# Converts the tables of a result event, whose numbers are in a binary file, to data frames.

read_array <- function(location, input) {
  seek(input, location$offset)
  readBin(input, "double", location$count, endian = "little")
}

read_column <- function(column, input) {
  values <- read_array(column$values, input)
  if (column$type != "number") values <- as.integer(values) else if (anyNA(values)) values[is.na(values)] <- NA_real_
  levels <- as.character(column$levels)
  values <- switch(column$type,
    logical = values == 1L,
    factor = values + 1L,
    text = levels[values + 1L],
    values
  )
  if (!is.null(column$runLengths)) values <- rep.int(values, read_array(column$runLengths, input))
  if (column$type == "factor") structure(values, levels = levels, class = "factor") else values
}

read_table <- function(table, binary_file) {
  input <- file(binary_file, "rb")
  on.exit(close(input))
  columns <- lapply(table$columns, read_column, input)
  names(columns) <- vapply(table$columns, function(column) column$name, "")
  list2DF(columns, table$rowCount)
}
