# Describes a loaded script: its statements, for the cache, and its functions' arguments.

is_call_to <- function(code, names) is.call(code) && is.name(code[[1L]]) && as.character(code[[1L]]) %in% names

# Whether a statement prints, or has only effects that are recorded elsewhere: in the definitions of a sourced file, or
# in the package that each function name resolves to.
is_inert <- function(code) {
  wrappers <- c("suppressMessages", "suppressPackageStartupMessages", "suppressWarnings", "invisible")
  if (is_call_to(code, wrappers) && length(code) == 2L) return(is_inert(code[[2L]]))
  is_output <- is_call_to(code, c("cat", "message", "print")) && !any(c("<-", "<<-") %in% all.names(code))
  !is.call(code) || is_output || is_call_to(code, c("library", "require", "source"))
}

# The attached package in which R finds each name, unless a script's function masks it.
map_names_to_packages <- function(script) {
  packages <- grep("^package:", search(), value = TRUE)
  exports <- lapply(packages, function(package) names(as.environment(package)))
  owners <- `names<-`(rep(packages, lengths(exports)), unlist(exports))
  owners[!duplicated(names(owners)) & !names(owners) %in% names(script$functions)]
}

format_code <- function(code) deparse(code, control = c("keepNA", "keepInteger", "hexNumeric"))

describe_statement <- function(statement, owners) {
  code <- do.call(substitute, list(statement$code, list("=" = as.name("<-"))))
  called <- intersect(setdiff(all.names(code), all.vars(code)), names(owners))
  # An argument of a function factory is evaluated by the first call that needs it, and by no later one.
  is_deferred <- length(statement$defines) > 0L && !is_call_to(code[[3L]], "function")
  list(
    kind = if (is_inert(code)) "inert" else "value",
    defines = as.character(statement$defines),
    references = union(statement$references, if (is_deferred) all.names(code[[3L]])),
    mentions = unique(all.names(code)),
    text = paste(c(format_code(code), paste(owners[called], called)), collapse = "\n")
  )
}

# The literal first arguments of the calls to some functions, anywhere in an expression.
find_first_arguments <- function(code, functions, is_literal) {
  if (!is.call(code) && !is.pairlist(code)) return(character())
  parts <- Filter(function(part) !identical(part, quote(expr = )), as.list(code)) # nolint
  is_match <- length(parts) > 1L && is.name(parts[[1L]]) && as.character(parts[[1L]]) %in% functions
  argument <- if (is_match && is_literal(parts[[2L]])) as.character(parts[[2L]])
  c(argument, unlist(lapply(parts, find_first_arguments, functions, is_literal)))
}

# The variables that an expression assigns with `<<-`. Inside a nested function or `local`, the target may be local.
find_assigned_globals <- function(code) {
  if (!is.call(code) || is_call_to(code, c("function", "local", "quote"))) return(character())
  parts <- Filter(function(part) !identical(part, quote(expr = )), as.list(code)) # nolint
  target <- if (is_call_to(code, "<<-")) c(all.vars(code[[2L]]), as.character(code[[2L]]))[1L]
  unique(as.character(c(target, unlist(lapply(parts, find_assigned_globals)))))
}

describe_function <- function(callee) {
  formals <- formals(args(callee))
  names <- as.character(names(formals))
  has_no_default <- vapply(formals, function(default) identical(default, quote(expr = )), NA) # nolint
  optional <- find_first_arguments(body(callee), "missing", is.name)
  list(
    parameters = setdiff(names, "..."),
    required = setdiff(names[has_no_default], c("...", optional)),
    # R matches an abbreviated name to any argument before the dots.
    abbreviable = names[cumsum(names == "...") == 0L],
    open = "..." %in% names,
    assignedGlobals = find_assigned_globals(body(callee))
  )
}

describe_script <- function(script) {
  owners <- map_names_to_packages(script)
  shared <- list(kind = "value", defines = character(), references = as.character(script$shared_references), text = "")
  list(
    loaded = names(script$texts),
    statements = c(lapply(script$statements, describe_statement, owners), list(shared)),
    functions = lapply(script$functions, describe_function),
    legacyStatements = describe_legacy_statements(script)
  )
}
