# Converts values to and from the form in which they pass between languages. ../../portable-value.ts states it.

largest_exact_integer <- 2^53

encode_integer64 <- function(value, name) {
  loadNamespace("bit64")
  numbers <- suppressWarnings(as.double(value))
  if (any(abs(numbers) >= largest_exact_integer, na.rm = TRUE)) {
    stop(sprintf("its column %s has an integer of 2^53 or more. Convert the column to text", name), call. = FALSE)
  }
  numbers
}

encode_column <- function(value, name) {
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (!is.atomic(value) || NCOL(value) > 1L || is.complex(value) || is.raw(value)) {
    stop(sprintf("its column %s is not a vector of numbers, logicals, text or dates", name), call. = FALSE)
  }
  add_type <- function(type, ...) list(type = type, values = as.double(unclass(value)), ...)
  if (is.factor(value)) {
    levels <- replace(levels(value), is.na(levels(value)), "NA")
    return(add_type(if (is.ordered(value)) "ordered" else "factor", levels = levels))
  }
  if (inherits(value, "Date")) return(add_type("date"))
  if (inherits(value, "POSIXct")) return(add_type("datetime"))
  if (inherits(value, "integer64")) return(encode_integer64(value, name))
  if (is.logical(value) && anyNA(value)) add_type("logical") else as.vector(value)
}

encode_columns <- function(value) {
  `names<-`(Map(encode_column, value, names(value)), names(value))
}

decode_column <- function(column) {
  if (!is.list(column)) return(column)
  values <- replace(column$values, is.na(column$values), NA)
  switch(column$type,
    factor = structure(as.integer(values), levels = column$levels, class = "factor"),
    ordered = structure(as.integer(values), levels = column$levels, class = c("ordered", "factor")),
    logical = values != 0,
    date = structure(values, class = "Date"),
    datetime = .POSIXct(values, "UTC")
  )
}

to_data_frame <- function(columns) {
  columns <- lapply(columns, decode_column)
  `attributes<-`(columns, list(names = names(columns), class = "data.frame", row.names = c(NA, -length(columns[[1L]]))))
}

is_column <- function(value) (is.atomic(value) || inherits(value, "POSIXlt")) && !is.null(value) && NCOL(value) == 1L

is_rectangular <- function(items) all(vapply(items, is_column, NA)) && length(unique(lengths(items))) == 1L

has_names <- function(value) !is.null(names(value)) && all(nzchar(names(value)))

encode_table <- function(value) {
  row_names <- attr(value, "row.names")
  c(list(type = "table", columns = encode_columns(value)), if (is.character(row_names)) list(rowNames = row_names))
}

encode_matrix <- function(value) {
  labels <- list(rowNames = rownames(value), columnNames = colnames(value))
  c(list(type = "matrix", shape = dim(value), values = as.double(value)), Filter(Negate(is.null), labels))
}

encode_record <- function(value, name) {
  duplicate <- names(value)[duplicated(names(value))]
  if (length(duplicate) > 0L) stop(sprintf("%s has two elements named %s", name, duplicate[1L]), call. = FALSE)
  items <- if (is.list(value)) unclass(value) else lapply(seq_along(value), function(i) unname(value[i]))
  entries <- `names<-`(Map(encode_portable, items, paste("its element", names(value))), names(value))
  list(type = "record", entries = entries, isVector = !is.list(value))
}

# `name` is the subject of an error message.
encode_portable <- function(value, name = "it") {
  if (is.null(value)) return(NULL)
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (is.data.frame(value)) return(encode_table(value))
  if (is.matrix(value) && (is.numeric(value) || is.logical(value))) return(encode_matrix(value))
  if (!(is.list(value) || is.atomic(value)) || is.complex(value) || is.raw(value) || length(dim(value)) > 1L) {
    expected <- "numbers, text, a matrix, a table or a list of those"
    stop(sprintf("%s is %s, not %s", name, describe_value(value), expected), call. = FALSE)
  }
  if (has_names(value)) return(encode_record(value, name))
  if (is.list(value)) return(list(type = "list", items = unname(lapply(value, encode_portable, name))))
  if (length(value) == 1L && !is.object(value)) return(list(type = "scalar", values = as.vector(value)))
  encode_column(value, name)
}

# In a data set, named vectors of one length are a table.
encode_data_set <- function(value) {
  if (is.list(value) && has_names(value) && is_rectangular(value)) encode_table(value) else encode_portable(value)
}

decode_portable <- function(value) {
  if (!is.list(value)) return(value)
  switch(value$type,
    table = {
      table <- to_data_frame(value$columns)
      if (is.null(value$rowNames)) table else `rownames<-`(table, make.unique(value$rowNames))
    },
    matrix = {
      labels <- list(value$rowNames, value$columnNames)
      matrix(value$values, value$shape[1L], value$shape[2L], dimnames = if (length(unlist(labels)) > 0L) labels)
    },
    record = (if (value$isVector) unlist else identity)(lapply(value$entries, decode_portable)),
    list = lapply(value$items, decode_portable),
    decode_column(value)
  )
}

export_portable <- function(request) {
  read_input <- create_reader(request$input)
  encode <- if (request$isDataSet) encode_data_set else encode_portable
  attempt <- attempt_each(request$count, function(i) encode(read_input(i)))
  c(attempt$notes, list(portable = attempt$results))
}
