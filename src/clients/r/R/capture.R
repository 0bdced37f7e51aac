# Writes functions of the session, and everything that they use, as the text of a script.
#
# The variables of the global environment and of the frames around the call become top-level definitions, which plim's
# cache tracks one by one. Any other environment, such as a function factory's, is rebuilt as an environment.

reflective_functions <- c("do.call", "eval", "exists", "get", "get0", "match.fun", "mget")
s3_group_generics <- c("Complex", "Math", "Ops", "Summary", "matrixOps")
# The options that change the results of modelling functions, with their defaults.
numerical_options <- list(
  contrasts = c(unordered = "contr.treatment", ordered = "contr.poly"),
  matprod = "default", na.action = "na.omit", ts.eps = 1e-5
)

create_capture <- function(frames, spec_strings, value_directory) {
  list2env(list(
    # The environments whose variables become top-level definitions, from the innermost.
    scope = c(frames, globalenv(), list_attached_environments()),
    spec_strings = spec_strings,
    value_directory = value_directory,
    # By top-level name: its code, the index in `scope` of its owner, and the largest index at which a lookup began.
    definitions = list(),
    owner_indices = integer(),
    lookup_indices = integer(),
    has_name_conflict = FALSE,
    # The rebuilt environments by address, and in order of creation.
    records_by_address = utils::hashtab("address"),
    records = list(),
    # The strings and the classes that have been seen, which select the S3 methods.
    strings = spec_strings
  ))
}

# `trail` names the variables that lead from the spec to the value that cannot be captured.
raise_capture_error <- function(trail, reason) {
  users <- paste(trail[-c(1L, length(trail))], collapse = " -> ")
  subject <- if (length(trail) == 1L) "the function" else trail[length(trail)]
  suffix <- if (nzchar(users)) sprintf(" (used by %s)", users) else ""
  message <- sprintf("%s: cannot capture %s%s, because %s", trail[1L], subject, suffix, reason)
  raise_error(message, c("plim_capture_error", "plim_input_error"))
}

assert_installed <- function(package, trail) {
  if (!isNamespaceLoaded(package) || is_installed_package(package)) return()
  raise_capture_error(trail, sprintf("it needs the package %s, which load_all() loaded. Install the package.", package))
}

# Returns the code of a variable's value, or NULL for an argument that is missing.
encode_variable <- function(capture, name, owner, trail) {
  trail <- c(trail, name)
  if (name == "...") return(encode_dots(capture, eval(quote(list(...)), owner), trail))
  if (bindingIsActive(name, owner)) raise_capture_error(trail, "it is an active binding. Assign its value instead.")
  value <- tryCatch(list(get(name, owner, inherits = FALSE)), error = function(error) {
    if (!eval(call("missing", as.name(name)), owner)) raise_capture_error(trail, conditionMessage(error))
  })
  if (!is.null(value)) encode_value(capture, value[[1L]], trail)
}

define_top_level <- function(capture, name, owner_index, trail) {
  if (name %in% names(capture$owner_indices)) {
    if (capture$owner_indices[[name]] != owner_index) capture$has_name_conflict <- TRUE
    return()
  }
  if (name == "...") capture$has_name_conflict <- TRUE
  capture$owner_indices[[name]] <- owner_index
  code <- encode_variable(capture, name, capture$scope[[owner_index]], trail)
  capture$definitions[[name]] <- code
}

has_variable <- function(name, environment, mode) {
  # A test of the mode forces the variable, which fails for a missing argument.
  exists(name, environment, inherits = FALSE) &&
    (mode == "any" || tryCatch(exists(name, environment, mode = mode, inherits = FALSE), error = function(...) FALSE))
}

# Captures the variable that R finds under `name`, starting from `environment`. A name that is not found is left to
# fail, if the code ever evaluates it.
capture_name <- function(capture, name, environment, mode, trail) {
  while (!identical(environment, emptyenv()) && !isNamespace(environment)) {
    scope_index <- find_environment_index(environment, capture$scope)
    if (!is.na(scope_index)) return(capture_scope_name(capture, name, scope_index, mode, trail))
    if (is_package_environment(environment)) return()
    if (has_variable(name, environment, mode)) return(define_member(capture, environment, name, trail))
    environment <- parent.env(environment)
  }
  if (isNamespace(environment)) assert_installed(get_package_name(environment), trail)
}

capture_scope_name <- function(capture, name, start_index, mode, trail) {
  capture$lookup_indices[[name]] <- max(start_index, capture$lookup_indices[name], na.rm = TRUE)
  owner <- capture$scope[[start_index]]
  while (!identical(owner, emptyenv()) && !has_variable(name, owner, mode)) owner <- parent.env(owner)
  owner_index <- find_environment_index(owner, capture$scope)
  if (!is.na(owner_index)) return(define_top_level(capture, name, owner_index, trail))
  if (is_package_environment(owner)) assert_installed(get_package_name(owner), c(trail, name))
}

list_scope_functions <- function(capture) {
  if (is.null(capture$scope_functions)) capture$scope_functions <- lapply(capture$scope, list_functions)
  capture$scope_functions
}

# A string may name a function, as in sapply(x, "helper"). Beside get() or do.call() it may name any variable, or be the
# start or the end of a name that paste0() builds.
capture_strings <- function(capture, strings, is_reflective, environment, trail) {
  strings <- strings[nchar(strings, "bytes") < 256L]
  capture$strings <- union(capture$strings, strings)
  for (class in strings) assert_portable_class(class, trail)
  visible <- c(list_local_environments(environment), capture$scope)
  if (!is_reflective) {
    names <- intersect(strings, unlist(lapply(visible, names)))
    for (name in sort_names(names)) capture_name(capture, name, environment, "function", trail)
    return()
  }
  affixes <- strings[nchar(strings, "bytes") > 1L]
  is_named <- function(name) {
    name %in% c(strings, capture$spec_strings) || any(startsWith(name, affixes) | endsWith(name, affixes))
  }
  for (name in sort_names(Filter(is_named, unique(unlist(lapply(visible, names)))))) {
    is_exact <- name %in% c(strings, capture$spec_strings)
    is_built <- name %in% outer(affixes, capture$spec_strings, paste0)
    capture_name(capture, name, environment, if (is_exact || is_built) "any" else "function", trail)
  }
}

# Captures what `code`, a function or an expression, finds in `environment`.
capture_references <- function(capture, code, environment, trail) {
  references <- find_references(code)
  for (name in references$variables) capture_name(capture, name, environment, "any", trail)
  for (name in references$functions) capture_name(capture, name, environment, "function", trail)
  for (package in references$packages) assert_installed(package, trail)
  is_reflective <- any(reflective_functions %in% c(references$functions, references$variables))
  capture_strings(capture, references$strings, is_reflective, environment, trail)
}

is_s3_generic <- function(name, environment) {
  if (name %in% s3_group_generics) return(TRUE)
  generic <- get0(name, environment, mode = "function")
  is.primitive(generic) || isS4(generic) ||
    (!is.null(generic) && any(c("UseMethod", ".Internal") %in% all.names(body(generic))))
}

# True if `name` is GENERIC.CLASS, and the captured code calls that generic or mentions that class.
is_reachable_method <- function(capture, name) {
  dots <- setdiff(gregexpr(".", name, fixed = TRUE)[[1L]], c(-1L, 1L))
  any(vapply(dots, function(dot) {
    generic <- substr(name, 1L, dot - 1L)
    is_used <- generic %in% names(capture$lookup_indices) || substring(name, dot + 1L) %in% capture$strings
    is_used && is_s3_generic(generic, capture$scope[[1L]])
  }, NA))
}

# A method can reach further methods, so this repeats until it finds none.
capture_s3_methods <- function(capture) {
  candidates <- unique(unlist(lapply(list_scope_functions(capture), names)))
  repeat {
    reachable <- Filter(function(name) is_reachable_method(capture, name), candidates)
    if (length(reachable) == 0L) return()
    for (name in reachable) capture_scope_name(capture, name, 1L, "function", "spec")
    candidates <- setdiff(candidates, reachable)
  }
}

is_referable_name <- function(name) is.character(name) && length(name) == 1L && identical(make.names(name), name)

# The variable of the scope that holds the function `value`. A loop variable or an alias can hold it too, so this
# prefers the outermost environment, and then the longest name.
find_scope_variable <- function(capture, value) {
  functions <- list_scope_functions(capture)
  for (index in rev(seq_along(functions))) {
    names <- Filter(is_referable_name, find_names_of_object(value, functions[[index]]))
    if (length(names) > 0L) return(list(name = names[which.max(nchar(names))], index = index))
  }
}

suggest_function_name <- function(use) {
  local_environments <- if (!is.primitive(use$value)) list_local_environments(environment(use$value))
  local_names <- lapply(local_environments, function(owner) find_names_of_object(use$value, list_functions(owner)))
  key <- Find(is.character, use$path, right = TRUE)
  Find(is_referable_name, c(find_name_in_package(use$value), list(use$entry_name), unlist(local_names), key, "fn"))
}

make_unique_name <- function(name, taken_names) {
  setdiff(c(name, paste0(name, "_", seq_along(taken_names) + 1L)), taken_names)[1L]
}

# Defines the functions of the spec, and returns the top-level name of each.
capture_uses <- function(capture, uses) {
  entries <- utils::hashtab("address")
  for (use in uses) {
    if (!is.null(utils::gethash(entries, use$value))) next
    location <- format_spec_path(use$path)
    entry <- as.environment(as.list(find_scope_variable(capture, use$value)))
    if (is.null(entry$name)) {
      entry$suggested_name <- suggest_function_name(use)
      entry$code <- encode_value(capture, use$value, c(location, entry$suggested_name))
    } else {
      define_top_level(capture, entry$name, entry$index, location)
    }
    utils::sethash(entries, use$value, entry)
  }
  capture_s3_methods(capture)
  # An anonymous function is named last, so that it masks no name that the code looks up, such as predict.
  vapply(uses, function(use) {
    entry <- utils::gethash(entries, use$value)
    if (is.null(entry$name)) {
      is_same_function <- identical(get0(entry$suggested_name, globalenv()), use$value)
      taken_names <- c(names(capture$definitions), if (!is_same_function) names(capture$lookup_indices))
      entry$name <- make_unique_name(entry$suggested_name, taken_names)
      capture$definitions[[entry$name]] <- entry$code
    }
    entry$name
  }, "")
}

# True if a variable of a frame, once at the top level, would be seen by a function that was defined outside that frame.
has_name_conflict <- function(capture) {
  lookup_indices <- capture$lookup_indices[names(capture$owner_indices)]
  capture$has_name_conflict || any(capture$owner_indices < lookup_indices, na.rm = TRUE)
}

format_option_calls <- function(capture) {
  values <- sapply(names(numerical_options), getOption, simplify = FALSE)
  changed <- values[!mapply(identical, values, numerical_options)]
  vapply(names(changed), function(name) {
    if (is.character(changed[[name]])) capture_strings(capture, changed[[name]], FALSE, globalenv(), "options")
    sprintf("options(%s = %s)", name, encode_value(capture, changed[[name]], c("options", name)))
  }, "")
}

# Functions come last, so that none of them can mask a base function in the code of a value.
format_script <- function(capture, option_calls) {
  codes <- unlist(capture$definitions[sort_names(names(capture$definitions))])
  definitions <- paste(vapply(names(codes), format_name, ""), "<-", codes)
  is_function <- grepl("^(function|\\\\) ?\\(", codes)
  statements <- c(
    "# The functions of an R session, and what they use, as the package plim captured them.",
    paste(format_library_calls(), collapse = "\n"),
    option_calls, format_environments(capture), definitions[!is_function], definitions[is_function]
  )
  paste0(paste(statements[nzchar(statements)], collapse = "\n\n"), "\n")
}

# Each of `uses` has a function's `value`, its `path` in the spec and its `entry_name`. Returns the script's `text`,
# and the `names` of the functions in it. Large values are written to files in `value_directory`.
capture_functions <- function(uses, spec_strings, caller, value_directory) {
  caller_frames <- if (!is_package_frame(caller)) list_local_environments(caller)
  # After a conflict the frames are rebuilt as environments, which is always correct but is cached less finely.
  for (frames in list(caller_frames, list())) {
    capture <- create_capture(frames, as.character(spec_strings), value_directory)
    option_calls <- format_option_calls(capture)
    names <- capture_uses(capture, uses)
    if (!has_name_conflict(capture)) return(list(text = format_script(capture, option_calls), names = names))
  }
  raise_capture_error("spec", "a global variable and an attached environment define the same name. Call detach().")
}
