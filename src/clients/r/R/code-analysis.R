# Finds the names that a piece of code may look up outside itself. It errs towards listing too many, since a symbol in a
# formula or in subset() can be either a column or a variable.

is_empty_symbol <- function(code) is.name(code) && !nzchar(code)

# The variable that an assignment changes, as x in names(x)[1] <- "a".
get_assigned_name <- function(target) {
  while (is.call(target) && length(target) > 1L) target <- target[[2L]]
  if (is.name(target) || is.character(target)) as.character(target)
}

# The replacement functions that an assignment calls, as `[<-` and `names<-` in names(x)[1] <- "a".
list_replacement_functions <- function(target) {
  if (!is.call(target) || length(target) < 2L) return(character())
  c(if (is.name(target[[1L]])) paste0(target[[1L]], "<-"), list_replacement_functions(target[[2L]]))
}

# Each visitor adds to the environment `found`. `bound` lists the variables that are certainly local before `code` runs,
# and the visitor returns those that are certainly local after it.

visit_each <- function(parts, found, bound) {
  for (i in seq_along(parts)) if (!is_empty_symbol(parts[[i]])) visit_code(parts[[i]], found, bound)
  bound
}

visit_function <- function(parameters, body, found, bound) {
  visit_each(c(as.list(parameters), list(body)), found, union(bound, names(parameters)))
  bound
}

visit_assignment <- function(code, found, bound) {
  target <- code[[2L]]
  bound <- visit_code(code[[3L]], found, bound)
  found$functions <- c(found$functions, list_replacement_functions(target))
  if (identical(code[[1L]], quote(`<<-`))) return(visit_each(list(target), found, bound))
  if (is.call(target)) visit_code(target, found, bound)
  union(bound, get_assigned_name(target))
}

visit_call <- function(code, found, bound) {
  parts <- as.list(unclass(code))
  if (!is.name(parts[[1L]])) return(visit_each(parts, found, bound))
  callee <- as.character(parts[[1L]])
  # A call skips variables that are not functions, so a local variable may not hide an outer function.
  found$functions <- c(found$functions, callee)
  if (callee == "{") return(Reduce(function(names, part) visit_code(part, found, names), parts[-1L], bound))
  if (length(parts) < 3L) return(visit_each(parts[-1L], found, bound))
  switch(callee,
    "function" = visit_function(parts[[2L]], parts[[3L]], found, bound),
    "<-" = ,
    "<<-" = ,
    "=" = visit_assignment(code, found, bound),
    "$" = ,
    "@" = visit_each(parts[2L], found, bound),
    "::" = ,
    ":::" = {
      found$packages <- c(found$packages, as.character(parts[[2L]]))
      bound
    },
    "if" = {
      bound <- visit_code(parts[[2L]], found, bound)
      branches <- lapply(parts[-(1:2)], visit_code, found, bound)
      if (length(branches) == 2L) intersect(branches[[1L]], branches[[2L]]) else bound
    },
    "for" = {
      visit_code(parts[[4L]], found, union(bound, as.character(parts[[2L]])))
      visit_each(parts[3L], found, bound)
    },
    visit_each(parts[-1L], found, bound)
  )
}

visit_code <- function(code, found, bound) {
  if (is.call(code)) return(visit_call(code, found, bound))
  if (is.name(code)) {
    name <- sub("^\\.\\.[0-9]+$", "...", as.character(code))
    if (!name %in% bound) found$variables <- c(found$variables, name)
  } else if (is.character(code)) {
    found$strings <- c(found$strings, code)
  }
  bound
}

# `code` is a function or an expression. Returns its `variables`, `functions`, `strings` and `packages`.
find_references <- function(code) {
  kinds <- c("variables", "functions", "strings", "packages")
  found <- list2env(sapply(kinds, function(kind) character(), simplify = FALSE))
  if (is.function(code)) {
    visit_function(formals(code), body(code), found, character())
  } else {
    visit_each(list(code), found, character())
  }
  lapply(mget(kinds, found), function(names) unique(names[!is.na(names) & nzchar(names)]))
}
