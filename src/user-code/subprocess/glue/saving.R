# Writes values to .rds files, for `plim replay --save-data` and for load_replication().

# A script's environment is replaced by a name if `home_name` is given. A pointer would be read back as NULL.
write_rds <- function(value, path, home_name = NULL) {
  check_reference <- function(object) {
    if (is.environment(object)) return(if (!is.null(find_owner(object))) home_name)
    if (is.na(name_reference(object))) stop("it holds an external pointer, which R cannot save", call. = FALSE)
    NULL
  }
  serialize(value, NULL, refhook = check_reference)
  # R reports why a file cannot be opened in a warning.
  withCallingHandlers(saveRDS(value, path, refhook = check_reference), warning = function(condition) {
    if (grepl("cannot open", conditionMessage(condition))) stop(conditionMessage(condition), call. = FALSE)
  })
}

save_value <- function(request) {
  attempt_each(1L, function(i) write_rds(create_reader(request$input)(i), request$path))$notes
}

# The packages that have S3 methods for a class in `value`.
list_class_packages <- function(value) {
  classes <- setdiff(list_classes(value), c("data.frame", "factor"))
  has_methods <- function(package) any(getNamespaceInfo(package, "S3methods")[, 2L] %in% classes)
  Filter(has_methods, setdiff(loadedNamespaces(), "base"))
}

save_call <- function(request) {
  attempt_each(1L, function(i) {
    inputs <- lapply(request$inputs, function(input) create_reader(input)(i))
    write_rds(home_name = "script", path = request$path, list(
      inputs = inputs,
      settings = request$settings,
      received_names = as.character(request$receivedNames),
      seed = if (!is.null(request$step)) c(random$kind_code, request$step$seeds),
      loaded_packages = c(list_class_packages(inputs), if (!is.null(random$seed_dqrng)) "dqrng"),
      attached_packages = as.character(request$attached)
    ))
  })$notes
}
