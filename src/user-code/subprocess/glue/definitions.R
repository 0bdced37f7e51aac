# Records which top-level definitions a call reads, however it finds them: by name, by a built name or by dispatch.
# Each is bound to a promise that records an event when it is forced, and costs nothing after that.

definitions <- new.env()
definitions$forced <- list()

watch_definition <- function(name, home, kind, value = home[[name]]) {
  if (exists(name, home, inherits = FALSE) && (bindingIsLocked(name, home) || bindingIsActive(name, home))) return()
  force(kind)
  force(value)
  delayedAssign(name, read_definition(name, home, kind, value), environment(), home)
}

# The byte compiler looks up every function that a body names, also in branches that never run.
is_compiler_lookup <- function() {
  callers <- vapply(utils::tail(sys.calls(), 5L), function(call) is.name(call[[1L]]) && call[[1L]] == "findFunDef", NA)
  any(callers)
}

read_definition <- function(name, home, kind, value) {
  if (is.function(value) && is_compiler_lookup()) {
    watch_definition(name, home, kind, value)
  } else {
    record_event(kind, name)
    definitions$forced[[length(definitions$forced) + 1L]] <- list(name = name, home = home, kind = kind)
  }
  value
}

# Watches the definitions that have been read again, and returns their names.
rewatch_definitions <- function() {
  forced <- definitions$forced
  definitions$forced <- list()
  vapply(forced, function(binding) {
    if (exists(binding$name, binding$home, inherits = FALSE)) do.call(watch_definition, binding)
    binding$name
  }, "")
}

# Leaves out R's own bookkeeping: the generator's state and the tables of S4 classes and methods.
list_definitions <- function(home) grep("^\\.(Random\\.seed$|__)", names(home), value = TRUE, invert = TRUE)
