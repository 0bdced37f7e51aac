# Reads and writes JSON with base R alone, so that the package installs into an empty library.

json_token_pattern <- '"(?:[^"\\\\]++|\\\\.)*+"|[][{}]|[^][{}",:\\s]+'
json_escape_pattern <- "\\\\(?:u[0-9a-fA-F]{4}|.)"
json_escapes <- c(b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", '"' = '"', "\\" = "\\", "/" = "/")

# Without a locale, as under cron, R does not know that unmarked text is UTF-8.
to_utf8 <- function(text) {
  is_unmarked <- Encoding(text) == "unknown" & validUTF8(text)
  if (any(is_unmarked)) Encoding(text)[is_unmarked] <- "UTF-8"
  enc2utf8(text)
}

format_json_string <- function(text) {
  text <- gsub('(["\\\\])', "\\\\\\1", to_utf8(text))
  for (code in 1:31) text <- gsub(intToUtf8(code), sprintf("\\u%04x", code), text, fixed = TRUE)
  paste0('"', text, '"')
}

format_json_number <- function(number) {
  if (is.infinite(number)) return(if (number > 0) "1e999" else "-1e999")
  short <- sprintf("%.15g", number)
  if (as.double(short) == number) short else sprintf("%.17g", number)
}

# A list is an object if it has names, and otherwise an array. Any other value is NULL or a scalar.
format_json <- function(value) {
  if (is.null(value)) return("null")
  if (is.character(value)) return(format_json_string(value))
  if (is.logical(value)) return(tolower(value))
  if (is.numeric(value)) return(format_json_number(as.double(value)))
  items <- vapply(value, format_json, "")
  if (is.null(names(value))) return(paste0("[", paste(items, collapse = ","), "]"))
  members <- paste0(format_json_string(names(value)), ":", items, recycle0 = TRUE)
  paste0("{", paste(members, collapse = ","), "}")
}

decode_json_escape <- function(escape) {
  if (nchar(escape) == 2L) json_escapes[[substring(escape, 2L)]] else intToUtf8(strtoi(substring(escape, 3L), 16L))
}

decode_json_strings <- function(tokens) {
  texts <- substring(tokens, 2L, nchar(tokens) - 1L)
  has_escape <- grepl("\\", texts, fixed = TRUE)
  escaped <- texts[has_escape]
  matches <- gregexpr(json_escape_pattern, escaped, perl = TRUE)
  regmatches(escaped, matches) <- lapply(regmatches(escaped, matches), vapply, decode_json_escape, "")
  replace(texts, has_escape, escaped)
}

# Arrays and objects become lists. `text` is trusted to be valid, since plim wrote it.
parse_json <- function(text) {
  tokens <- regmatches(text, gregexpr(json_token_pattern, text, perl = TRUE, useBytes = TRUE))[[1L]]
  Encoding(tokens) <- "UTF-8"
  scalars <- vector("list", length(tokens))
  is_string <- startsWith(tokens, '"')
  is_number <- grepl("^[-0-9]", tokens)
  is_logical <- tokens %in% c("true", "false")
  scalars[is_string] <- decode_json_strings(tokens[is_string])
  scalars[is_number] <- as.double(tokens[is_number])
  scalars[is_logical] <- tokens[is_logical] == "true"

  index <- 0L
  parse_items <- function(closing_token) {
    items <- list()
    while (tokens[index + 1L] != closing_token) items[length(items) + 1L] <- list(parse_value())
    index <<- index + 1L
    items
  }
  parse_value <- function() {
    index <<- index + 1L
    if (tokens[index] == "[") return(parse_items("]"))
    if (tokens[index] != "{") return(scalars[[index]])
    items <- parse_items("}")
    is_key <- seq_along(items) %% 2L == 1L
    structure(items[!is_key], names = as.character(items[is_key]))
  }
  parse_value()
}
