table_names <- c("summary", "replications", "analysis", "failures", "warnings")

read_text <- function(file) paste(readLines(file, encoding = "UTF-8", warn = FALSE), collapse = "\n")

# The figures are read at once, since a later run can replace their files.
create_result <- function(event) {
  tables <- structure(event$tables[table_names], names = table_names)
  figures <- as.character(event$figures)
  fields <- list(
    ok = event$ok, complete = event$complete, computed = event$computed, name = event$name,
    directory = event$directory, report = event$report, figures = figures, spec_file = event$specFile
  )
  svg <- vapply(figures, read_text, "", USE.NAMES = FALSE)
  structure(c(tables, fields), class = "plim_result", text = event$text, svg = svg)
}

run_study <- function(spec, ..., name = NULL, progress = TRUE) {
  options <- list(...)
  if (is_knitting() && knitr::is_latex_output()) options[["format"]] <- union(options[["format"]], "pdf")
  create_result(call_api(create_request("run", spec, options, name, parent.frame()), progress))
}

read_results <- function(directory) {
  if (!is.character(directory) || length(directory) != 1L) raise_error("directory must be one path")
  create_result(call_api(list(command = "read", directory = path.expand(directory))))
}

check_study <- function(spec, ..., name = NULL, progress = TRUE) {
  event <- call_api(create_request("check", spec, list(...), name, parent.frame()), progress)
  fields <- list(
    ok = event$ok, comparisons = event$tables$comparisons, problems = as.character(event$problems),
    updated = event$updated, baseline = event$baseline, name = event$name
  )
  structure(fields, class = "plim_check", text = event$text)
}
