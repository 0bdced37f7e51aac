# A data.table loses its spare column slots in a file, and `:=` could then not add a column by reference.
restore_tables <- function(value) {
  if (inherits(value, "data.table")) return(getExportedValue("data.table", "setalloccol")(value))
  if (is.list(value) && !is.object(value)) value[] <- lapply(value, restore_tables)
  value
}

restore_packages <- function(call) {
  for (package in call$loaded_packages) loadNamespace(package)
  # As in a study, a function sees the packages that earlier stages have attached.
  for (package in call$attached_packages) {
    if (!paste0("package:", package) %in% search()) attachNamespace(loadNamespace(package))
  }
}

set_generators <- function(seed) {
  if (isNamespaceLoaded("dqrng")) getExportedValue("dqrng", "dqset.seed")(seed[2:3])
  global <- globalenv()
  global[[".Random.seed"]] <- seed
}

load_replication <- function(spec, cell, replication, ..., stage = "method") {
  directory <- tempfile("plim-", tempdir(check = TRUE))
  dir.create(directory)
  on.exit(unlink(directory, recursive = TRUE))
  caller <- parent.frame()
  # A replication does not depend on where the run wrote its results.
  options <- list(cell = cell, replication = replication, ...)
  request <- create_request("replay", spec, options[!names(options) %in% c("out", "name")], NULL, caller, directory)
  file <- file.path(directory, "call.rds")
  call_api(c(request, list(language = "R", file = file, stage = stage)))

  call <- readRDS(file, refhook = function(script) caller)
  restore_packages(call)
  inputs <- restore_tables(call$inputs)
  arguments <- c(inputs[call$received_names], call$settings)
  if (is.null(call$seed)) {
    message("The function is not written in R, so the random number generator was not set.")
  } else {
    set_generators(call$seed)
  }
  list(
    data = inputs[["data"]], truth = inputs[["truth"]], setup = inputs[["setup"]],
    settings = c(inputs[setdiff(call$received_names, c("data", "truth", "setup"))], call$settings),
    arguments = arguments
  )
}
