# Runs `plim api` on the bundled Node runtime.

poll_interval_seconds <- 0.02

raise_error <- function(message, class = "plim_input_error") {
  stop(errorCondition(message, class = c(class, "plim_error")))
}

# The libraries of this session, and then any other that it has loaded a package from.
list_library_paths <- function() {
  namespaces <- Filter(is_installed_package, setdiff(loadedNamespaces(), "base"))
  unique(c(.libPaths(), dirname(vapply(namespaces, getNamespaceInfo, "", "path"))))
}

# A shell command that runs plim with `arguments`, and gives it this session's interpreter and libraries.
format_shell_command <- function(arguments) {
  runtime <- system.file("runtime", package = "plim", mustWork = TRUE)
  variables <- c(
    PLIM_RSCRIPT = file.path(R.home("bin"), "Rscript"),
    R_LIBS = paste(list_library_paths(), collapse = ":"),
    # R CMD check names a startup file by a relative path, which another R process would not find.
    R_TESTS = ""
  )
  words <- c(file.path(runtime, c("node", "dist/cli.js")), arguments)
  paste(c(paste0(names(variables), "=", shQuote(variables)), shQuote(words)), collapse = " ")
}

# Returns a function that returns the events which have been appended to `file` since its last call.
create_event_reader <- function(file) {
  offset <- 0
  function() {
    size <- file.size(file)
    if (is.na(size) || size == offset) return(list())
    input <- file(file, "rb")
    on.exit(close(input))
    seek(input, offset)
    bytes <- readBin(input, "raw", size - offset)
    complete_count <- max(0L, which(bytes == charToRaw("\n")))
    offset <<- offset + complete_count
    lines <- strsplit(rawToChar(bytes[seq_len(complete_count)]), "\n", fixed = TRUE, useBytes = TRUE)[[1L]]
    lapply(lines, parse_json)
  }
}

format_spec_path <- function(path) {
  format_segment <- function(segment) {
    if (is.numeric(segment)) sprintf("[[%d]]", segment + 1L) else paste0("$", format_name(segment))
  }
  paste(c("spec", vapply(path, format_segment, "")), collapse = "")
}

raise_event_error <- function(event) {
  lines <- vapply(event$diagnostics, function(error) paste0(format_spec_path(error$path), ": ", error$message), "")
  message <- if (length(lines) > 0L) paste(lines, collapse = "\n") else event$message
  raise_error(message, paste0("plim_", event$kind, "_error"))
}

# Polls, because R cannot be interrupted while it reads a pipe. Returns the last event, or NULL if plim died first.
wait_for_outcome <- function(files, progress) {
  read_events <- create_event_reader(files$events)
  repeat {
    has_exited <- file.exists(files$status)
    for (event in read_events()) {
      if (event$event %in% c("result", "error")) return(event)
      if (event$event == "progress") {
        progress$update(event)
      } else {
        progress$clear()
        message(event$text)
      }
    }
    if (has_exited) return(NULL)
    Sys.sleep(poll_interval_seconds)
  }
}

# Closing plim's standard input interrupts it, and waits until it has stored its finished replications. The input also
# closes if R is killed, so plim never outlives the session.
send_request <- function(request, files, progress) {
  request_line <- format_json(c(request, list(binaryFile = files$tables, interruptOnClose = TRUE)))
  quoted <- lapply(files, shQuote)
  command <- sprintf(
    "trap : INT; %s >%s 2>%s; echo $? >%s", format_shell_command("api"), quoted$events, quoted$log, quoted$status
  )
  input <- pipe(command, "wb")
  on.exit({
    progress$clear()
    try(close(input), silent = TRUE)
  })
  # The write fails if the runtime cannot start, and the caller then reports its log.
  try(silent = TRUE, {
    writeBin(c(charToRaw(request_line), charToRaw("\n")), input)
    flush(input)
  })
  withCallingHandlers(wait_for_outcome(files, progress), interrupt = function(condition) {
    progress$clear()
    if (request$command == "run") message("Interrupted. The same call resumes from the stored replications.")
  })
}

# Returns the result event, with its tables as data frames.
call_api <- function(request, show_progress = FALSE) {
  directory <- tempfile("plim-", tempdir(check = TRUE))
  dir.create(directory)
  on.exit(unlink(directory, recursive = TRUE))
  files <- sapply(c("events", "log", "status", "tables"), function(name) file.path(directory, name), simplify = FALSE)
  event <- send_request(request, files, create_progress_display(show_progress))
  log <- readLines(files$log, warn = FALSE)
  if (is.null(event)) {
    summary <- sprintf("plim exited with status %s before it returned a result", readLines(files$status))
    raise_error(paste(c(summary, utils::tail(log, 20L)), collapse = "\n"), "plim_runtime_error")
  }
  if (length(log) > 0L) message(paste(log, collapse = "\n"))
  if (event$event == "error") raise_event_error(event)
  if (event$interrupted) raise_error("plim was stopped by a signal. Its finished work is stored.", "plim_runtime_error")
  event$tables <- lapply(event$tables, read_table, files$tables)
  event
}

run_command <- function(...) {
  invisible(system(format_shell_command(as.character(c(...)))))
}
