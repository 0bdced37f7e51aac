# Classifies the session's environments, and reads their variables.

default_packages <- c("base", "datasets", "graphics", "grDevices", "methods", "stats", "utils")

# False for a package that pkgload::load_all() has loaded from its source.
is_installed_package <- function(name) {
  isNamespaceLoaded(name) && is.null(asNamespace(name)[[".__DEVTOOLS__"]])
}

# True if another R process has this environment too, once it has loaded the same packages.
is_package_environment <- function(environment) {
  name <- attr(environment, "name", exact = TRUE)
  isNamespace(environment) || identical(environment, baseenv()) || identical(environment, emptyenv()) ||
    (is.character(name) && grepl("^(package|imports):", name[1L]))
}

get_package_name <- function(environment) sub("^(package|imports):", "", environmentName(environment))

find_environment_index <- function(environment, environments) {
  Position(function(candidate) identical(candidate, environment), environments)
}

# `environment` and its parents, up to the global environment or a package's. Neither of those is included.
list_local_environments <- function(environment) {
  if (identical(environment, globalenv()) || is_package_environment(environment)) return(list())
  c(list(environment), list_local_environments(parent.env(environment)))
}

# True for the frame of a package's function, such as the environment of a function that ecdf() returned.
is_package_frame <- function(environment) isNamespace(topenv(environment))

# The environments that attach() has added to the search path. A name with a colon is a package's or an IDE's.
list_attached_environments <- function() {
  is_attached <- !grepl(":", search()) & !search() %in% c(".GlobalEnv", "Autoloads")
  lapply(which(is_attached), as.environment)
}

# The library() calls that rebuild the search path, in order.
format_library_calls <- function() {
  packages <- sub("^package:", "", grep("^package:", search(), value = TRUE))
  packages <- Filter(is_installed_package, setdiff(rev(packages), c(default_packages, "plim")))
  format_call <- function(package) {
    excluded <- setdiff(getNamespaceExports(package), names(as.environment(paste0("package:", package))))
    excluded <- sort_names(grep("^\\.__", excluded, value = TRUE, invert = TRUE))
    sprintf("library(%s%s)", package, if (length(excluded) > 0L) paste0(", exclude = ", deparse1(excluded)) else "")
  }
  vapply(packages, format_call, "", USE.NAMES = FALSE)
}

# The functions of `environment` by name. This runs no active binding, and forces no argument of a call.
list_functions <- function(environment) {
  names <- Filter(function(name) !bindingIsActive(name, environment), setdiff(names(environment), "..."))
  is_global <- identical(environment, globalenv())
  get_value <- function(name) {
    if (is_global) environment[[name]] else do.call(substitute, list(as.name(name), environment))
  }
  Filter(is.function, sapply(sort_names(names), get_value, simplify = FALSE))
}

# identical() cannot tell apart two functions with the same code, so this compares addresses.
find_names_of_object <- function(value, candidates) {
  addresses <- utils::hashtab("address")
  utils::sethash(addresses, value, TRUE)
  names(Filter(function(candidate) utils::gethash(addresses, candidate, FALSE), candidates))
}

# The name under which its package defines the function `value`, or NULL.
find_name_in_package <- function(value) {
  namespace <- if (is.primitive(value)) baseenv() else environment(value)
  if (!is_package_environment(namespace)) return(NULL)
  Find(function(name) identical(namespace[[name]], value), sort_names(grep("^[^.]", names(namespace), value = TRUE)))
}

# In the same order in every locale.
sort_names <- function(names) names[order(to_utf8(as.character(names)), method = "radix")]

format_name <- function(name) deparse(as.name(name), backtick = TRUE)
