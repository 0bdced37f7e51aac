# Runs a batch of calls, and collects their errors and warnings.

# The calls that R's handlers and the glue add to a traceback.
glue_call_pattern <- "^(h\\(simpleError|\\.handleSimpleError|\\(function \\(condition|call_step\\(|step\\$call_)"

format_traceback <- function(calls, skipped_count) {
  lines <- vapply(calls[-seq_len(skipped_count)], function(call) {
    source <- attr(call, "srcref")
    location <- if (!is.null(source)) sprintf(" at %s:%d", attr(source, "srcfile")$filename, source[1L])
    paste0(substr(deparse(call, nlines = 1L), 1L, 200L), location)
  }, "")
  paste(rev(lines[!grepl(glue_call_pattern, lines)]), collapse = "\n")
}

# Errors that lie with the machine, and not with the replication. They end the batch.
classify_error <- function(condition) {
  if (inherits(condition, "packageNotFoundError")) return(c("package", condition$package))
  message <- conditionMessage(condition)[1L]
  if (grepl("cannot allocate|memory (exhausted|limit)|could not allocate|bad_alloc", message)) c("memory", message)
}

# Calls work(i) for each i. The handlers cost more than a call, so they are set up once for each run of successes.
attempt_each <- function(count, work) {
  results <- warnings <- vector("list", count)
  causes <- traces <- rep(NA_character_, count)
  steps <- integer(count)
  fatal <- NULL
  i <- depth <- 0L
  run_remaining <- function() {
    depth <<- sys.nframe() + 1L
    while (i < count) {
      i <<- i + 1L
      results[i] <<- list(work(i))
    }
  }
  note_warning <- function(condition) {
    if (getOption("warn") >= 2L) return()
    # Only the first call of a process loads a package, so its warnings belong to no replication.
    if (!state$is_loading_package) warnings[[i]] <<- union(warnings[[i]], conditionMessage(condition))
    tryInvokeRestart("muffleWarning")
  }
  note_trace <- function(condition) traces[i] <<- format_traceback(sys.calls(), depth)
  note_error <- function(condition) {
    causes[i] <<- conditionMessage(condition)[1L]
    steps[i] <<- state$step
    fatal <<- classify_error(condition)
  }
  events$is_recording <- TRUE
  while (i < count && is.null(fatal)) {
    tryCatch(withCallingHandlers(run_remaining(), warning = note_warning, error = note_trace), error = note_error)
  }
  events$is_recording <- FALSE
  failed <- which(!is.na(causes))
  warned <- rep(seq_len(count), lengths(warnings))
  list(results = results, notes = c(
    if (length(failed) > 0L) list(failed = failed - 1L, causes = causes[failed], traces = traces[failed]),
    if (length(failed) > 0L) list(failedSteps = steps[failed] - 1L),
    if (!is.null(fatal)) list(fatal = fatal),
    if (length(warned) > 0L) list(warned = warned - 1L, warnings = as.character(unlist(warnings)))
  ))
}
