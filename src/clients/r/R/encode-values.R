# Converts a value to R code that evaluates to an identical value. Equal values give equal code in every session.

max_inline_bytes <- 20000
max_inline_characters <- 500L
deparse_options <- c("keepNA", "keepInteger", "niceNames", "showAttributes")
recreate_advice <- "Create it inside the function, or define the function in a script and name it as FILE#FUNCTION."

assert_portable_class <- function(class, trail) {
  if (!exists(paste0(".__C__", class), globalenv(), inherits = FALSE)) return()
  reason <- "it needs the S4 class %s of this session. Put both in a script, and use FILE#FUNCTION."
  raise_capture_error(trail, sprintf(reason, class))
}

assert_capturable <- function(value, trail) {
  if (inherits(value, "connection")) raise_capture_error(trail, paste("it is a connection.", recreate_advice))
  if (typeof(value) %in% c("externalptr", "weakref", "bytecode")) {
    raise_capture_error(trail, paste("it holds a pointer to memory of this process.", recreate_advice))
  }
  if (!isS4(value)) return()
  assert_portable_class(class(value)[1L], trail)
  if (is.function(value) && is.null(find_name_in_package(value)) && !is_package_generic(value)) {
    reason <- "it is an S4 generic or generator of this session. Put it in a script, and use FILE#FUNCTION."
    raise_capture_error(trail, reason)
  }
}

is_package_generic <- function(value) {
  package <- attr(value, "package", exact = TRUE)
  !is.null(attr(value, "generic")) && is.character(package) && package != ".GlobalEnv"
}

list_attributes <- function(value) {
  all_attributes <- attributes(value)
  all_attributes[!names(all_attributes) %in% c(".internal.selfref", "srcref", "srcfile", "wholeSrcref")]
}

list_elements <- function(value) {
  if (!typeof(value) %in% c("list", "expression", "pairlist", "language")) return(list())
  elements <- as.list(unclass(value))
  attributes(elements) <- list(names = names(elements))
  # The last element of a call to `function` is its source reference.
  if (is.call(value) && identical(elements[[1L]], quote(`function`))) elements[1:3] else elements
}

# Returns the `classes` in `value`, and `is_serializable`, which is false if it holds a function or an environment of
# the session. It also captures what formulas and quoted code refer to.
inspect_value <- function(capture, value, trail) {
  classes <- character()
  inspect_part <- function(part, is_in_code = FALSE) {
    assert_capturable(part, trail)
    classes <<- union(classes, oldClass(part))
    if (is.environment(part)) return(identical(part, globalenv()) || is_package_environment(part))
    if (is.function(part)) return(is.primitive(part) || is_package_environment(environment(part)))
    if (is.language(part) && !is_in_code) {
      home <- attr(part, ".Environment", exact = TRUE)
      for (code in if (is.expression(part)) part else list(part)) {
        capture_references(capture, code, if (is.environment(home)) home else capture$scope[[1L]], trail)
      }
    }
    children <- c(list_elements(part), list_attributes(part))
    all(vapply(children, function(child) is_empty_symbol(child) || inspect_part(child, is.language(part)), NA))
  }
  is_serializable <- inspect_part(value)
  capture$strings <- union(capture$strings, classes)
  list(classes = classes, is_serializable = is_serializable)
}

# The packages that define these S3 classes. Without them a tibble, say, would be indexed as a plain data frame.
find_class_packages <- function(classes) {
  registered_methods <- baseenv()[[".__S3MethodsTable__."]]
  names <- outer(c("print.", "format.", "[."), classes, paste0)
  methods <- Filter(is.function, lapply(names, function(name) registered_methods[[name]]))
  namespaces <- Filter(isNamespace, lapply(methods, function(method) topenv(environment(method))))
  sort_names(setdiff(vapply(namespaces, get_package_name, ""), default_packages))
}

# Returns the first of `codes` that evaluates to a value for which `is_equal` is true, or NULL.
find_faithful_code <- function(codes, is_equal) {
  Find(function(code) isTRUE(tryCatch(is_equal(eval(str2lang(code), baseenv())), error = function(...) FALSE)), codes)
}

# Decimal digits do not always identify a double, so the second form is hexadecimal.
list_deparsed_forms <- function(value) {
  deparse_with <- function(option) {
    paste(sub(" +$", "", deparse(value, 100L, control = c(deparse_options, option))), collapse = "\n")
  }
  c(deparse_with("digits17"), deparse_with("hexNumeric"))
}

# The file is named by its content, so that plim's cache sees a new value as a new definition.
write_value_file <- function(capture, value) {
  directory <- capture$value_directory
  dir.create(directory, showWarnings = FALSE, recursive = TRUE)
  if (!dir.exists(directory)) raise_error(sprintf("the directory %s cannot be created", directory))
  temporary_file <- tempfile(".value-", directory)
  on.exit(unlink(temporary_file))
  # Version 2 writes a vector in the same way however R represents it in memory.
  saveRDS(value, temporary_file, version = 2L, compress = FALSE)
  file <- file.path(directory, paste0(tools::md5sum(temporary_file), ".rds"))
  if (!file.exists(file) || file.size(file) != file.size(temporary_file)) file.rename(temporary_file, file)
  file
}

encode_serializable <- function(capture, value) {
  if (!is.object(value) && utils::object.size(value) <= max_inline_bytes && is_literal(value)) {
    code <- find_faithful_code(list_deparsed_forms(value), function(copy) identical(copy, value, num.eq = FALSE))
    if (!is.null(code) && nchar(code) <= max_inline_characters) return(code)
  }
  code <- sprintf("readRDS(%s)", deparse(write_value_file(capture, value)))
  if (inherits(value, "data.table")) sprintf("data.table::setalloccol(%s)", code) else code
}

# True if evaluating the deparsed value runs none of the code that it holds.
is_literal <- function(value) {
  if (is.list(value)) !is.object(value) && all(vapply(value, is_literal, NA)) else is.atomic(value) || is.null(value)
}

add_attributes <- function(capture, code, attributes, trail) {
  if (length(attributes) == 0L) return(code)
  sprintf("`attributes<-`(%s, %s)", code, encode_elements(capture, attributes, trail))
}

encode_elements <- function(capture, elements, trail, encode_element = encode_value) {
  codes <- vapply(elements, function(element) {
    if (is_empty_symbol(element)) "quote(expr = )" else encode_element(capture, element, trail)
  }, "")
  labels <- vapply(names(elements), function(name) if (nzchar(name)) paste(format_name(name), "= ") else "", "")
  sprintf("list(%s)", paste0(labels, codes, collapse = ", "))
}

# `code` has no attributes. Its references have been captured already.
encode_language <- function(capture, code, trail) {
  if (is_empty_symbol(code)) return("quote(expr = )")
  if (is.name(code)) return(sprintf("quote(%s)", format_name(as.character(code))))
  if (!is.language(code) && typeof(code) != "pairlist") return(encode_value(capture, code, trail))
  strip_source <- function(expression) if (is.call(expression)) utils::removeSource(expression) else expression
  forms <- if (is.call(code)) sprintf("quote(%s)", list_deparsed_forms(strip_source(code)))
  quoted <- find_faithful_code(forms, function(copy) identical(strip_source(copy), strip_source(code), num.eq = FALSE))
  if (!is.null(quoted)) return(quoted)
  # bquote() and substitute() can put any value into a call.
  constructor <- switch(typeof(code), pairlist = "as.pairlist", expression = "as.expression", "as.call")
  sprintf("%s(%s)", constructor, encode_elements(capture, list_elements(code), trail, encode_language))
}

strip_function <- function(value) {
  utils::removeSource(as.function(c(formals(value), list(body(value))), baseenv()))
}

# The function's source as the user wrote it, if R kept that, or else its deparsed code.
encode_function_code <- function(capture, value, trail) {
  stripped <- strip_function(value)
  source <- tryCatch(as.character(attr(value, "srcref", exact = TRUE)), error = function(...) NULL)
  forms <- c(if (length(source) > 0L) paste(source, collapse = "\n"), list_deparsed_forms(stripped))
  forms <- grep("^(function|\\\\) ?\\(", forms, value = TRUE)
  code <- find_faithful_code(forms, function(copy) identical(strip_function(copy), stripped, num.eq = FALSE))
  if (!is.null(code)) return(code)
  parameters <- encode_language(capture, formals(stripped), trail)
  sprintf("eval(call(\"function\", %s, %s))", parameters, encode_language(capture, body(stripped), trail))
}

encode_function <- function(capture, value, trail) {
  if (is.primitive(value)) return(deparse(value))
  if (isS4(value) && is_package_generic(value)) {
    return(sprintf("methods::getGeneric(%s, package = %s)", deparse(c(attr(value, "generic"))), deparse(value@package)))
  }
  home <- environment(value)
  name <- find_name_in_package(value)
  if (!is.null(name)) {
    assert_installed(get_package_name(home), trail)
    return(sprintf("%s:::%s", get_package_name(home), format_name(name)))
  }
  code <- encode_function_code(capture, value, trail)
  # A package's methods can read any variable of its closures, as quantile() does for an ecdf().
  home_code <- encode_environment(capture, home, trail, is_complete = is.object(value) && is_package_frame(home))
  capture_references(capture, value, home, trail)
  if (home_code != "environment()") code <- sprintf("evalq(%s, %s)", code, home_code)
  add_attributes(capture, code, list_attributes(value), trail)
}

# Encodes a value that holds functions or environments of the session, part by part.
encode_container <- function(capture, value, trail) {
  attributes <- list_attributes(value)
  if (isS4(value)) raise_capture_error(trail, paste("it is an S4 object that holds functions.", recreate_advice))
  if (!is.null(attributes[["row.names"]])) attributes[["row.names"]] <- .row_names_info(value, 0L)
  home <- attributes[[".Environment"]]
  # A formula needs only the variables that it names, which inspect_value() has captured.
  if (is.environment(home)) attributes[[".Environment"]] <- structure(list(home), class = "plim_formula_environment")
  bare_value <- value
  attributes(bare_value) <- NULL
  if (typeof(value) == "list" && identical(names(attributes), "names") && !anyNA(names(value))) {
    return(encode_elements(capture, value, trail))
  }
  code <- switch(typeof(value),
    list = encode_elements(capture, bare_value, trail),
    language = ,
    expression = ,
    pairlist = encode_language(capture, bare_value, trail),
    encode_serializable(capture, bare_value)
  )
  add_attributes(capture, code, attributes, trail)
}

encode_value <- function(capture, value, trail) {
  if (inherits(value, "plim_formula_environment")) {
    return(encode_environment(capture, value[[1L]], trail, is_complete = FALSE))
  }
  contents <- inspect_value(capture, value, trail)
  code <- if (is.function(value)) {
    encode_function(capture, value, trail)
  } else if (is.environment(value)) {
    encode_environment(capture, value, trail, is_complete = TRUE)
  } else if (contents$is_serializable && !is.language(value)) {
    encode_serializable(capture, value)
  } else {
    encode_container(capture, value, trail)
  }
  loads <- sprintf('loadNamespace("%s")', find_class_packages(contents$classes))
  if (length(loads) == 0L) code else sprintf("{\n  %s\n}", paste(c(loads, code), collapse = "\n  "))
}
