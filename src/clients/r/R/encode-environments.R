# Rebuilds environments in a script. Each is created once, under a name, so sharing and cycles are preserved.

# The record of an environment that the script rebuilds: its `name`, its `parent`'s code, and its `members`' code.
get_environment_record <- function(capture, environment, trail) {
  record <- utils::gethash(capture$records_by_address, environment)
  if (!is.null(record)) return(record)
  parent <- encode_environment(capture, parent.env(environment), trail, is_complete = FALSE)
  # The name comes from the variable that leads here, so that it does not depend on the other functions in the spec.
  stem <- paste0(".", gsub("[^A-Za-z0-9_.]", "", trail[length(trail)]), "_environment")
  taken_names <- vapply(capture$records, function(other) other$name, "")
  name <- make_unique_name(make.names(sub("^\\._+", ".", stem)), taken_names)
  record <- list2env(list(name = name, parent = parent, members = character(), is_complete = FALSE))
  utils::sethash(capture$records_by_address, environment, record)
  capture$records <- c(capture$records, record)
  record
}

define_member <- function(capture, environment, name, trail) {
  record <- get_environment_record(capture, environment, trail)
  if (name %in% names(record$members)) return()
  record$members[[name]] <- NA_character_
  if (bindingIsActive(name, environment)) {
    code <- encode_value(capture, activeBindingFunction(name, environment), c(trail, name))
    statement <- sprintf("makeActiveBinding(%s, %s, %s)", deparse(name), code, record$name)
  } else {
    code <- encode_variable(capture, name, environment, trail)
    statement <- sprintf("%s[[%s]] <- %s", record$name, deparse(name), if (is.null(code)) "quote(expr = )" else code)
  }
  record$members[[name]] <- statement
}

define_all_members <- function(capture, environment, record, trail) {
  record$is_complete <- TRUE
  for (name in sort_names(names(environment))) define_member(capture, environment, name, trail)
  if (!is.null(attributes(environment))) record$attributes <- encode_value(capture, attributes(environment), trail)
}

encode_package_environment <- function(environment, trail) {
  if (identical(environment, baseenv())) return("baseenv()")
  if (identical(environment, emptyenv())) return("emptyenv()")
  assert_installed(get_package_name(environment), trail)
  if (isNamespace(environment)) return(sprintf('asNamespace("%s")', get_package_name(environment)))
  sprintf('as.environment("%s")', environmentName(environment))
}

# With `is_complete` every variable is captured, and otherwise only those that code is found to name.
encode_environment <- function(capture, environment, trail, is_complete) {
  if (!is.na(find_environment_index(environment, capture$scope))) return("environment()")
  if (is_package_environment(environment)) return(encode_package_environment(environment, trail))
  record <- get_environment_record(capture, environment, trail)
  if (is_complete && !record$is_complete) define_all_members(capture, environment, record, trail)
  record$name
}

encode_dots <- function(capture, values, trail) {
  if (length(values) == 0L) return("quote(expr = )")
  collect_dots <- 'function(...) { list(...); environment()[["..."]] }'
  sprintf("do.call(%s, %s, quote = TRUE)", collect_dots, encode_value(capture, values, trail))
}

# The statements that fill an environment. Attributes come last, since a class can change what `[[<-` does.
list_filling_statements <- function(record) {
  members <- unname(record$members[sort_names(names(record$members))])
  c(members, sprintf("attributes(%s) <- %s", record$name, record$attributes))
}

# Each environment is created and filled by one statement, after the environments that it holds. A statement that
# changes an earlier definition counts for every function in plim's cache, so only a cycle is filled afterwards.
format_environments <- function(capture) {
  pending <- structure(capture$records, names = vapply(capture$records, function(record) record$name, ""))
  fillings <- lapply(pending, list_filling_statements)
  mentions <- lapply(fillings, function(statements) all.names(str2expression(statements)))
  definitions <- late_statements <- character()
  while (length(pending) > 0L) {
    creatable <- names(Filter(function(record) !record$parent %in% names(pending), pending))
    fillable <- Filter(function(name) !any(setdiff(names(pending), name) %in% mentions[[name]]), creatable)
    name <- c(fillable, creatable)[1L]
    is_fillable <- length(fillable) > 0L
    creation <- sprintf("%s <- new.env(parent = %s)", name, pending[[name]]$parent)
    lines <- c(creation, if (is_fillable) fillings[[name]], name)
    definitions <- c(definitions, sprintf("%s <- {\n  %s\n}", name, paste(lines, collapse = "\n  ")))
    if (!is_fillable) late_statements <- c(late_statements, fillings[[name]])
    pending[[name]] <- NULL
  }
  c(definitions, late_statements)
}
