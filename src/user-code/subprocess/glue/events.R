# Records what users' code uses as it runs. ../../dependencies/events.ts lists the kinds of event.

events <- new.env()
events$seen <- new.env()
events$is_recording <- FALSE
events$namespace_count <- 0L
main_process_id <- Sys.getpid()
# A forked child cannot change its parent's memory, so it appends its events to this file.
child_event_file <- tempfile("events")
file_exists <- file.exists
expand_path <- path.expand
longest_path <- 1000L

record_event <- function(kind, value) {
  event <- paste(kind, value)
  if (!is.null(events$seen[[event]])) return()
  events$seen[[event]] <- TRUE
  if (Sys.getpid() != main_process_id) {
    output <- open_file(child_event_file, "a")
    writeLines(event, output)
    close(output)
  }
}

record_paths <- function(kind, paths) {
  if (!events$is_recording || !is.character(paths)) return()
  paths <- paths[!is.na(paths) & nzchar(paths) & nchar(paths, "bytes") < longest_path]
  for (path in expand_path(setdiff(paths, c("stdin", "clipboard")))) {
    record_event(kind, if (startsWith(path, "/")) path else file.path(getwd(), path))
  }
}

# A connection that is made without a mode is opened later, for reading or for writing.
record_connection <- function(path, mode) {
  kind <- switch(substr(mode[1L], 1L, 1L), w = "write", a = "append", r = "read", "name")
  record_paths(kind, path)
}

# Packages read many variables of their own, which no result depends on.
record_variables <- function(names, caller) {
  if (!events$is_recording || isNamespace(topenv(caller))) return()
  for (name in names) record_event("variable", name)
}

record_subprocess <- function(words) {
  if (!events$is_recording) return()
  record_event("subprocess", "")
  record_paths("name", unlist(strsplit(as.character(words), "[ '\"<>=;|&]+")))
}

replace_binding <- function(name, value, environment = baseenv()) {
  unlockBinding(name, environment)
  assign(name, value, environment)
  lockBinding(name, environment)
}

# Runs `hook` first in a base function's own frame, so that the function keeps its arguments, callers and messages.
prepend_hook <- function(name, hook, ...) {
  hooked <- get(name, baseenv())
  body(hooked) <- call("{", as.call(c(hook, as.list(substitute(list(...)))[-1L])), body(hooked))
  replace_binding(name, hooked)
}

install_event_hooks <- function() {
  for (name in c("file", "gzfile", "bzfile", "xzfile")) prepend_hook(name, record_connection, description, open)
  # Packages pass a path through one of these before their compiled code opens it.
  prepend_hook("file.exists", record_paths, "name", c(...))
  prepend_hook("file.info", record_paths, "name", c(...))
  for (name in c("path.expand", "normalizePath")) prepend_hook(name, record_paths, "name", path)
  prepend_hook("list.files", record_paths, "list", path)
  replace_binding("dir", get("list.files", baseenv()))
  prepend_hook("Sys.glob", record_paths, "list", dirname(paths))
  prepend_hook("dyn.load", record_paths, "load", x)
  prepend_hook("Sys.getenv", record_variables, x, parent.frame())
  prepend_hook("system", record_subprocess, command)
  prepend_hook("system2", record_subprocess, c(command, args))
  prepend_hook("pipe", record_subprocess, description)
}

record_packages <- function() {
  namespaces <- loadedNamespaces()
  if (length(namespaces) == events$namespace_count) return()
  events$namespace_count <- length(namespaces)
  for (name in setdiff(namespaces, "base")) {
    details <- c(name, getNamespaceVersion(name), getNamespaceInfo(name, "path"))
    record_event("package", paste(details, collapse = "\t"))
  }
}

# Returns the events since the last call, and starts afresh.
take_events <- function() {
  record_packages()
  taken <- names(events$seen)
  if (file_exists(child_event_file)) {
    taken <- c(taken, readLines(child_event_file))
    unlink(child_event_file)
  }
  rewatch_definitions()
  events$seen <- new.env()
  taken
}
