# Keeps the results of stages, and passes them to other R processes. A result is kept serialized, so a generator that
# refills one object and a method that changes its data in place both work on a copy of their own.

kept <- new.env()
kept$slots <- list()

# In a value that leaves this process, it replaces the global environment, which holds another script elsewhere.
main_home_proxy <- new.env(parent = globalenv())
global_environment_bytes <- as.raw(c(253L, 0L, 0L, 0L))

# The script whose top-level definitions are in `environment`. NULL for any other environment.
find_owner <- function(environment) {
  if (identical(environment, main_home_proxy)) return(scripts$main)
  Find(function(script) identical(script$home, environment), scripts$contexts)
}

# What serialize() would break is kept by reference: an external pointer, or a script's environment.
pack_value <- function(value, is_exported = FALSE) {
  references <- list()
  has_environment <- FALSE
  keep_reference <- function(object) {
    if (is.environment(object) && is.null(find_owner(object))) {
      has_environment <<- TRUE
      if (is_exported && identical(parent.env(object), globalenv())) parent.env(object) <- main_home_proxy
      return(NULL)
    }
    references[[length(references) + 1L]] <<- object
    as.character(length(references))
  }
  bytes <- serialize(value, NULL, xdr = FALSE, refhook = keep_reference)
  list(bytes = bytes, references = references, has_environment = has_environment)
}

unpack_value <- function(packed) {
  references <- packed$references
  if (length(references) == 0L) return(unserialize(packed$bytes))
  value <- unserialize(packed$bytes, refhook = function(index) references[[as.integer(index)]])
  if (isNamespaceLoaded("data.table")) reallocate_tables(value) else value
}

get_kept_value <- function(slot) unpack_value(kept$slots[[slot + 1L]])

# A data.table loses its spare column slots in serialization, and `:=` could then not add a column by reference.
reallocate_tables <- function(value, depth = 0L) {
  if (inherits(value, "data.table")) return(data.table::setalloccol(value))
  if (is.environment(value) && depth < 3L && !isNamespace(value) && !identical(value, globalenv())) {
    for (name in names(value)) {
      is_variable <- !bindingIsActive(name, value) && !bindingIsLocked(name, value)
      if (is_variable && is.list(value[[name]])) value[[name]] <- reallocate_tables(value[[name]], depth + 1L)
    }
  } else if (typeof(value) == "list") {
    attributes <- attributes(value)
    value <- `attributes<-`(lapply(unclass(value), reallocate_tables, depth + 1L), attributes)
  }
  value
}

get_table_marker <- function() attr(data.table::data.table(), ".internal.selfref")

# A script's path, or "" for the marker that every data.table has. NA for a pointer, which means nothing elsewhere.
name_reference <- function(reference) {
  if (is.environment(reference)) return(find_owner(reference)$path)
  is_marker <- isNamespaceLoaded("data.table") && identical(format(reference), format(get_table_marker()))
  if (is_marker) "" else NA_character_
}

resolve_reference <- function(name) if (name == "") get_table_marker() else get_script(name)$home

list_classes <- function(value) {
  c(oldClass(value), if (typeof(value) == "list") unlist(lapply(unclass(value), list_classes), use.names = FALSE))
}

# The packages that calls have loaded, as by mgcv::gam, and that have S3 methods for a class in the value.
list_needed_packages <- function(packed) {
  candidates <- setdiff(loadedNamespaces(), state$initial_namespaces)
  if (length(candidates) == 0L) return(character())
  classes <- list_classes(unpack_value(packed))
  Filter(function(package) any(getNamespaceInfo(package, "S3methods")[, 2L] %in% classes), candidates)
}

# NULL if the value cannot leave this process.
serialize_for_export <- function(packed) {
  if (packed$has_environment) packed <- pack_value(unpack_value(packed), is_exported = TRUE)
  references <- vapply(packed$references, name_reference, "")
  if (anyNA(references)) return(NULL)
  # A top-level function refers to the global environment directly. Data may hold the same bytes by chance.
  needs_main <- packed$has_environment && length(grepRaw(global_environment_bytes, packed$bytes, fixed = TRUE)) > 0L
  list(bytes = packed$bytes, requirements = list(
    scripts = references,
    mainScripts = if (needs_main) scripts$main$path else character(),
    packages = list_needed_packages(packed)
  ))
}

# Returns the references of an exported value. Stops if this process lacks a script that it needs.
meet_requirements <- function(requirements) {
  stopifnot(requirements$mainScripts == scripts$main$path)
  for (package in requirements$packages) loadNamespace(package)
  lapply(requirements$scripts, resolve_reference)
}

export_values <- function(request) list(exported = lapply(kept$slots[request$slots + 1L], serialize_for_export))

import_values <- function(request) {
  attempt <- attempt_each(length(request$slots), function(i) {
    exported <- request$exported[[i]]
    references <- meet_requirements(exported$requirements)
    list(bytes = exported$bytes, references = references, has_environment = TRUE)
  })
  kept$slots[request$slots + 1L] <- attempt$results
  attempt$notes
}
