# Loads users' scripts from the text that plim holds. The main script runs in the global environment, as under Rscript.
# The other R scripts of its pipeline are its contexts. They run first, each in an environment of its own.

scripts <- new.env()
profile_names <- names(globalenv())

get_script <- function(path) {
  script <- if (path == scripts$main$path) scripts$main else scripts$contexts[[path]]
  if (is.null(script)) stop(path, " is not loaded in this process", call. = FALSE)
  script
}

# The variable that a statement assigns to, as in `x <- 1` or `names(x)[1] <- "a"`. NULL for any other statement.
find_assigned_name <- function(statement) {
  if (!is.call(statement) || !is.name(statement[[1L]]) || !as.character(statement[[1L]]) %in% c("<-", "=")) return()
  target <- statement[[2L]]
  while (is.call(target) && length(target) > 1L) target <- target[[2L]]
  if (is.name(target) || is.character(target)) as.character(target)
}

# As in `old <- options(...)`, which bears on every call although none reads `old`.
changes_session <- function(code) is_call_to(code, c("options", "setwd", "Sys.setenv", "Sys.setlocale"))

# Evaluates a statement of a script's top level, and notes which definitions it read and which it made.
run_top_level_statement <- function(script, statement, where) {
  script$shared_references <- c(script$shared_references, rewatch_definitions())
  names_before <- list_definitions(script$home)
  value <- eval(statement, where)
  references <- rewatch_definitions()
  assigned <- if (identical(where, script$home)) find_assigned_name(statement)
  created <- setdiff(list_definitions(script$home), c(names_before, script$watched))
  for (name in union(assigned, created)) {
    if (exists(name, script$home, inherits = FALSE)) watch_definition(name, script$home, script$kind)
  }
  script$watched <- c(script$watched, created)
  defines <- if (!is.null(assigned) && !changes_session(statement[[3L]])) union(assigned, created)
  script$statements <- c(script$statements, list(list(code = statement, defines = defines, references = references)))
  value
}

run_file <- function(script, path, where, chdir = FALSE) {
  send_message(list(ask = c(expand_path(path), getwd(), dirname(script$current_file))))
  file <- receive_message()
  if (is.null(file$text)) stop(file$error, call. = FALSE)
  outer_file <- script$current_file
  outer_directory <- getwd()
  script$current_file <- file$path
  on.exit({
    script$current_file <- outer_file
    if (chdir) setwd(outer_directory)
  })
  if (chdir) setwd(dirname(file$path))
  if (state$is_in_call) record_event("source", file$path) else script$texts[[file$path]] <- file$text
  lines <- strsplit(file$text, "\n", fixed = TRUE)[[1L]]
  value <- NULL
  for (statement in parse(text = lines, keep.source = TRUE, srcfile = srcfilecopy(file$path, lines))) {
    value <- if (state$is_in_call) eval(statement, where) else run_top_level_statement(script, statement, where)
  }
  invisible(list(value = value))
}

# Packages such as Rcpp source files of their own, which they generate or ship.
is_users_file <- function(file) {
  if (!is.character(file) || grepl("^(https?|ftp|file)://", file)) return(FALSE)
  !any(startsWith(file, c(tempdir(), .libPaths())))
}

install_source_hook <- function() {
  source_connection <- source
  replace_binding("source", function(file, local = FALSE, ..., chdir = FALSE) {
    script <- scripts$current
    where <- if (isTRUE(local)) parent.frame() else if (is.environment(local)) local else script$home
    if (!missing(file) && is_users_file(file)) {
      run_file(script, file, where, chdir)
    } else {
      source_connection(file, local = where, ..., chdir = chdir)
    }
  })
  # Scripts find their own directory through this argument.
  arguments <- commandArgs()
  replace_binding("commandArgs", function(trailingOnly = FALSE) { # nolint
    if (trailingOnly) character() else sub("^--file=.*", paste0("--file=", scripts$current$path), arguments)
  })
}

load_script <- function(path, home, kind, request) {
  script <- list2env(list(path = path, current_file = path, home = home, kind = kind, texts = list()))
  scripts$current <- script
  setwd(request$directory)
  set.seed(request$seeds[1L], "default", "default", "default")
  run_file(script, path, home)
  values <- mget(list_definitions(home), home)
  script$functions <- Filter(is.function, values)
  definitions$forced <- list()
  for (name in names(values)) watch_definition(name, home, kind, values[[name]])
  script
}

# The main script sees the context's packages, options and S3 methods, which its data may need, but no other definition.
load_context_script <- function(path, request) {
  script <- load_script(path, new.env(parent = globalenv()), "context-definition", request)
  parent.env(script$home) <- script$packages <- parent.env(globalenv())
  script
}

# R looks for S3 methods from the environment of the calling code. The definitions already there take precedence.
share_s3_methods <- function(script, home) {
  for (name in setdiff(grep("^[^.].*\\.", names(script$functions), value = TRUE), names(home))) {
    if (is_s3_method(name, script)) watch_definition(name, home, script$kind, script$functions[[name]])
  }
}

is_s3_method <- function(name, script) {
  dots <- setdiff(gregexpr(".", name, fixed = TRUE)[[1L]], c(-1L, 1L))
  generics <- substr(rep(name, length(dots)), 1L, dots - 1L)
  is_attached <- vapply(generics, exists, NA, parent.env(globalenv()), mode = "function")
  any(generics %in% names(script$functions) | is_attached)
}

# Loading again discards whatever calls have left in global variables.
load_scripts <- function(request) {
  rm(list = setdiff(list_definitions(globalenv()), profile_names), envir = globalenv())
  rm(list = names(shared_readers), envir = shared_readers)
  random$kind_code <- find_kind_code()
  adopt_generators()
  attempt <- attempt_each(1L, function(i) {
    scripts$contexts <- sapply(as.character(request$contexts), load_context_script, request, simplify = FALSE)
    scripts$main <- load_script(request$script, globalenv(), "definition", request)
    # Only now, since the main script may have begun with rm(list = ls()).
    loaded <- c(scripts$main, scripts$contexts)
    for (script in loaded) for (other in loaded) share_s3_methods(script, other$home)
  })
  capture_state()
  installation <- list(
    version = as.character(getRversion()), libraryPaths = .libPaths(), systemPaths = c(R.home(), tempdir())
  )
  is_described <- request$describe && length(attempt$notes$failed) == 0L
  c(attempt$notes, installation, if (is_described) describe_script(scripts$main))
}
