# Converts a spec to the lists and scalars that format_json() writes.

session_script <- "plim_session.R"

# Converts a vector, which is a sweep, or a data frame, which is a list of rows, to a list.
split_into_items <- function(value) {
  if (!is.data.frame(value)) return(as.list(unclass(value)))
  lapply(seq_len(nrow(value)), function(row) lapply(value, `[[`, row))
}

# `path` is the location of `value`, with indices from 0. `convert_function` returns the replacement of a function.
convert_spec_value <- function(value, path, convert_function, entry_name = NULL) {
  reject <- function(reason) raise_error(paste0(format_spec_path(path), ": ", reason))
  if (is.null(value)) return(NULL)
  if (is.function(value)) return(convert_function(value, path, entry_name))
  if (is.factor(value)) value <- structure(as.character(value), names = names(value))
  is_supported <- typeof(value) %in% c("list", "character", "double", "integer", "logical") &&
    (is.data.frame(value) || (all(oldClass(value) == "AsIs") && length(dim(value)) < 2L))
  if (!is_supported) {
    reject(sprintf(
      "a spec cannot hold a value of class %s. Assign it to a variable, and use that variable in your function.",
      class(value)[1L]
    ))
  }
  if (is.atomic(value) && length(value) == 1L && is.null(names(value)) && !inherits(value, "AsIs")) {
    if (is.na(value)) reject("a spec cannot hold NA or NaN. Write NULL to pass no value.")
    return(as.vector(value))
  }
  items <- split_into_items(value)
  keys <- names(items)
  if (anyNA(keys) || !all(nzchar(keys))) reject("either all the elements of a list have names, or none has")
  if (anyDuplicated(keys) > 0L) reject(sprintf("the name %s appears twice", keys[anyDuplicated(keys)]))
  segments <- if (is.null(keys)) seq_along(items) - 1L else keys
  converted <- lapply(seq_along(items), function(i) {
    convert_spec_value(items[[i]], c(path, list(segments[i])), convert_function, items[["name"]])
  })
  structure(converted, names = keys)
}

# The fields `spec` and `scripts` of a request. `caller` is the environment in which the user wrote the spec.
prepare_spec <- function(spec, caller, output_directory) {
  if (is.character(spec) && length(spec) == 1L && !is.na(spec)) return(list(spec = path.expand(spec)))
  if (!is.list(spec) || is.null(names(spec))) raise_error("spec must be the path of a YAML file, or a named list")
  uses <- list()
  converted <- convert_spec_value(spec, list(), function(value, path, entry_name) {
    uses[[length(uses) + 1L]] <<- list(value = value, path = path, entry_name = entry_name)
    NULL
  })
  if (length(uses) == 0L) return(list(spec = converted))
  strings <- rapply(converted, identity, "character", how = "unlist")
  script <- capture_functions(uses, unname(strings), caller, file.path(output_directory, ".specs", "values"))
  use_count <- 0L
  converted <- convert_spec_value(spec, list(), function(...) {
    use_count <<- use_count + 1L
    paste0(session_script, "#", script$names[use_count])
  })
  list(spec = converted, scripts = structure(list(script$text), names = session_script))
}

convert_options <- function(options) {
  if (length(options) > 0L && (is.null(names(options)) || !all(nzchar(names(options))))) {
    raise_error("every option must be named, as in workers = 2")
  }
  convert_option <- function(value, name) {
    if (name == "shard" && is.numeric(value)) value <- paste(value, collapse = "/")
    if (name == "format" && is.character(value)) value <- paste(value, collapse = ",")
    if (!is.atomic(value) || length(value) != 1L || is.na(value)) {
      raise_error(sprintf("the option %s must be one number, string or logical, and not NA", name))
    }
    if (is.character(value)) path.expand(as.vector(value)) else as.vector(value)
  }
  options <- Filter(Negate(is.null), options)
  structure(Map(convert_option, options, names(options)), names = as.character(names(options)))
}

create_request <- function(command, spec, options, name, caller, output_directory = options[["out"]]) {
  options <- convert_options(options)
  if (!is.null(name) && !(is.character(name) && length(name) == 1L)) raise_error("name must be one string")
  fields <- prepare_spec(spec, caller, if (is.null(output_directory)) "results" else output_directory)
  c(list(command = command, options = options), if (!is.null(name)) list(name = name), fields)
}
