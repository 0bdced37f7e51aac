# The messages between plim and R. ../wire.ts states the format.

# The original, since events.R replaces file() with a version that records its path.
open_file <- file

read_integers <- function(input, count) readBin(input, "integer", count, endian = "little")

read_strings <- function(input, count) {
  sizes <- read_integers(input, count)
  strings <- if (count > 0L) readChar(input, pmax(sizes, 0L), useBytes = TRUE) else character()
  Encoding(strings) <- "UTF-8"
  strings[sizes < 0L] <- NA
  strings
}

read_value <- function(input) {
  header <- read_integers(input, 2L)
  if (length(header) < 2L) quit(save = "no")
  count <- header[2L]
  switch(header[1L],
    NULL,
    readBin(input, "double", count, endian = "little"),
    read_integers(input, count),
    read_integers(input, count) != 0L,
    read_strings(input, count),
    read_items(input, count),
    {
      names <- read_strings(input, count)
      `names<-`(read_items(input, count), names)
    },
    readBin(input, "double", endian = "little"),
    readBin(input, "double", endian = "little"),
    read_integers(input, 1L) != 0L,
    read_strings(input, 1L),
    readBin(input, "raw", count)
  )
}

read_items <- function(input, count) lapply(seq_len(count), function(i) read_value(input))

encode_numbers <- function(numbers) writeBin(as.vector(numbers), raw(), endian = "little")

encode_strings <- function(strings) {
  is_missing <- is.na(strings)
  strings <- enc2utf8(as.character(strings))
  sizes <- replace(nchar(strings, "bytes"), is_missing, -1L)
  c(encode_numbers(sizes), charToRaw(paste(strings[!is_missing], collapse = "")))
}

encode_value <- function(value) {
  add_header <- function(tag, ...) c(encode_numbers(c(tag, length(value))), ...)
  encode_items <- function() unlist(lapply(value, encode_value), use.names = FALSE)
  if (is.null(value)) return(add_header(1L))
  if (is.character(value)) return(add_header(5L, encode_strings(value)))
  if (is.list(value) && is.null(names(value))) return(add_header(6L, encode_items()))
  if (is.list(value)) return(add_header(7L, encode_strings(names(value)), encode_items()))
  if (is.raw(value)) return(add_header(12L, value))
  if (is.double(value) || anyNA(value)) return(add_header(2L, encode_numbers(as.double(value))))
  add_header(if (is.logical(value)) 4L else 3L, encode_numbers(as.integer(value)))
}

# Connections are opened for each message, since a script may close them all.
receive_message <- function() {
  input <- open_file("/dev/fd/4", "rb", raw = TRUE)
  on.exit(close(input))
  read_value(input)
}

send_message <- function(message) {
  bytes <- encode_value(message)
  output <- open_file("/dev/fd/3", "wb", raw = TRUE)
  on.exit(close(output))
  writeBin(c(encode_numbers(as.double(length(bytes))), bytes), output)
}
