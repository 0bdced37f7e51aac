# Undoes what a call did to the session, so that no later call sees it: options, the working directory, environment
# variables, the locale and attached packages. What a package sets up as it loads stays, since the package needs it.

state <- new.env()
state$undo_steps <- list()
state$is_loading_package <- FALSE
state$is_in_call <- FALSE
state$step <- 1L

# Under cron there is no LANG. R could then not compare a script's text with the same text in the data.
use_utf8_characters <- function() {
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (Sys.getlocale("LC_CTYPE") %in% c("C", "POSIX")) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
  }
}

# Takes the session as the scripts left it to be the state that every call starts from.
capture_state <- function() {
  state$session_options <- state$request_options <- as.list(.Options)
  state$expected_options <- as.pairlist(state$request_options)
  state$search_path <- search()
  if (is.null(state$initial_namespaces)) state$initial_namespaces <- loadedNamespaces()
}

find_changed_options <- function(before, after) {
  names <- union(names(before), names(after))
  names[!vapply(names, function(name) identical(before[[name]], after[[name]]), NA)]
}

restore_call_state <- function() {
  changed <- find_changed_options(state$request_options, as.list(.Options))
  if (length(changed) > 0L) options(`names<-`(state$request_options[changed], changed))
  state$expected_options <- as.pairlist(as.list(.Options))
  steps <- state$undo_steps
  for (undo in rev(steps)) undo()
  state$undo_steps <- list()
}

# The packages that calls have attached, in the order in which they did.
list_attached_packages <- function() {
  rev(sub("^package:", "", grep("^package:", setdiff(search(), state$search_path), value = TRUE)))
}

# Attaching is slow, so a package that a function attaches stays until the end of that function's batch.
restore_request_state <- function() {
  if (length(search()) != length(state$search_path)) {
    for (name in setdiff(search(), state$search_path)) {
      suppressWarnings(detach(name, character.only = TRUE, force = TRUE))
    }
    for (script in scripts$contexts) parent.env(script$home) <- script$packages
    state$request_options <- state$session_options
    state$expected_options <- NULL
  }
  if (length(state$undo_steps) > 0L || !identical(.Options, state$expected_options)) restore_call_state()
}

add_undo_step <- function(undo) {
  if (state$is_in_call && !state$is_loading_package) state$undo_steps <- c(state$undo_steps, undo)
}

save_directory <- function() {
  directory <- getwd()
  add_undo_step(function() setwd(directory))
}

save_variables <- function(names) {
  values <- Sys.getenv(names, unset = NA, names = TRUE)
  add_undo_step(function() {
    Sys.unsetenv(names[is.na(values)])
    if (!all(is.na(values))) do.call(Sys.setenv, as.list(values[!is.na(values)]))
  })
}

save_locale <- function() {
  locales <- vapply(c("LC_COLLATE", "LC_CTYPE", "LC_MONETARY", "LC_NUMERIC", "LC_TIME"), Sys.getlocale, "")
  add_undo_step(function() suppressWarnings(Map(Sys.setlocale, names(locales), locales)))
}

# Only the first call of a process loads a package, so loading must leave no trace in that call's random numbers.
# `levels` names the option sets in which the package's own options stay.
wrap_package_loader <- function(name, levels) {
  load_package <- get(name, baseenv())
  replace_binding(name, function(...) {
    if (state$is_loading_package) return(load_package(...))
    was_recording <- events$is_recording
    options_before <- as.list(.Options)
    global <- globalenv()
    seed <- global[[".Random.seed"]]
    events$is_recording <- FALSE
    state$is_loading_package <- TRUE
    on.exit({
      state$is_loading_package <- FALSE
      adopt_generators()
      if (state$is_in_call) {
        if (!identical(scripts$current, scripts$main)) parent.env(scripts$current$home) <- parent.env(global)
        if (!is.null(seed)) global[[".Random.seed"]] <- seed
        changed <- find_changed_options(options_before, as.list(.Options))
        for (level in levels) state[[level]][changed] <- as.list(.Options)[changed]
      }
      events$is_recording <- was_recording
    })
    load_package(...)
  })
}

install_state_hooks <- function() {
  prepend_hook("setwd", save_directory)
  prepend_hook("Sys.setenv", save_variables, names(list(...)))
  prepend_hook("Sys.unsetenv", save_variables, x)
  prepend_hook("Sys.setlocale", save_locale)
  wrap_package_loader("loadNamespace", c("session_options", "request_options"))
  wrap_package_loader("attachNamespace", "request_options")
}
