log_interval_seconds <- 10

is_knitting <- function() isTRUE(getOption("knitr.in.progress"))

# knitr would copy a message into the document.
write_progress <- function(text) {
  if (is_knitting()) cat(text, file = stderr()) else message(text, appendLF = FALSE)
  utils::flush.console()
}

# Rewrites one line in a console or a notebook, and otherwise writes a line every `log_interval_seconds`.
create_progress_display <- function(is_enabled) {
  can_rewrite <- interactive() || isatty(stderr()) || isTRUE(getOption("jupyter.in_kernel"))
  line_width <- 0L
  log_time <- -Inf
  update <- function(event) {
    if (!is_enabled) return()
    now <- proc.time()[["elapsed"]]
    if (can_rewrite) {
      line_width <<- max(line_width, nchar(event$text))
      write_progress(paste0("\r", formatC(event$text, width = -line_width)))
    } else if (now - log_time >= log_interval_seconds || event$done == event$total) {
      log_time <<- now
      write_progress(paste0(event$text, "\n"))
    }
  }
  clear <- function() {
    if (line_width > 0L) write_progress(paste0("\r", strrep(" ", line_width), "\r"))
    line_width <<- 0L
  }
  list(update = update, clear = clear)
}
