# A script's statements as plim 0.2.0 described them, from which ../../snapshot/hash-0.2.ts reproduces its hashes.

find_legacy_definition <- function(code, script) {
  if (!is_call_to(code, c("<-", "=")) || !is.name(code[[2L]])) return(character())
  name <- as.character(code[[2L]])
  is_constant <- all(all.names(code[[3L]]) %in% c("c", "list", "(", ":", "+", "-", "*", "/", "^"))
  if (is_constant || (is_call_to(code[[3L]], "function") && !is_s3_method(name, script))) name else character()
}

describe_legacy_statements <- function(script) {
  parse_text <- function(text) as.list(parse(text = text, keep.source = FALSE))
  lapply(do.call(c, lapply(unname(script$texts), parse_text)), function(code) {
    list(
      defines = find_legacy_definition(code, script),
      text = format_code(code),
      files = as.character(find_first_arguments(code, "source", is.character))
    )
  })
}
