# Each case is code whose last value is a function of no arguments. The code runs in the global environment, and the
# function is captured. A process without the session's variables then loads the script, and must return what
# the session's function returns.
# Prints one line for each case: its title, a tab, and "ok" or the difference. With the argument "frame", the code runs
# in a function's frame, as it does under rmarkdown::render() or testthat.

cases <- list(
  "a helper and its constant" = "k <- 0.1 + 0.2; helper <- function(x) x * k; function() helper(3)",
  "a number with 17 digits in code" = "function() c(0.30000000000000004, 1e-310, -0)",
  "a constant in a default" = "k <- 4L; f <- function(x = k) x; function() f()",
  "a variable that is read before it is assigned" = "x <- 2; function() { x <- x + 1; x }",
  "a variable that one branch assigns" = "x <- 2; function() { if (FALSE) x <- 5; x }",
  "a variable named as a base function" = "c <- 3; function() c(c, 1)",
  "a function that masks a base function" = "list <- function(...) 7; v <- base::list(1); function() c(list(), v)",
  "mutual recursion" = "f <- function(n) if (n) g(n - 1) else 0; g <- function(n) f(n) + 1; function() f(3)",
  "a factory's arguments" = "make <- function(k) function() k; a <- make(1); b <- make(2); function() c(a(), b())",
  "a factory's dots" = "make <- function(...) function() mean(c(1, 2, 9, NA), ...); make(na.rm = TRUE, trim = 0.4)",
  "a factory's empty dots" = "make <- function(...) function() sum(1, ...); make()",
  "a factory's missing argument" = "make <- function(k, use = FALSE) function() if (use) k else 1; make()",
  "closures that share state" = "p <- local({ n <- 0; list(add = function() n <<- n + 1, get = function() n) })
    function() { start <- p$get(); p$add(); p$get() - start }",
  "an environment that holds itself" = "e <- new.env(); e$self <- e; e$k <- 2; function() e$self$self$k",
  "environments that hold each other" = "a <- new.env(); b <- new.env(parent = a); a$b <- b; a$k <- 2; b$a <- a
    function() get('k', b$a$b)",
  "a list of functions" = "k <- 2; fits <- list(a = function(x) x + k, b = median); function() fits$a(fits$b(1:3))",
  "a large matrix" = "set.seed(1); design <- matrix(rnorm(5000), 100); function() design",
  "a data frame with factors and dates" = "d <- data.frame(f = factor(c('b', 'a'), c('b', 'a')), t = .Date(1:2))
    function() d",
  "a formula and its variable" = "k <- 2; form <- mpg ~ poly(wt, k); function() coef(lm(form, mtcars))",
  "a formula from a function" = "form <- (function(k) mpg ~ poly(wt, k))(3); function() coef(lm(form, mtcars))",
  "a fitted glm" = "fit <- glm(am ~ wt, binomial, mtcars); function() predict(fit, data.frame(wt = 3), 'response')",
  "an ecdf" = "f <- ecdf(c(1, 2, 2, 5)); function() c(f(2), quantile(f, 0.3))",
  "a vectorized function" = "k <- 2; f <- Vectorize(function(a, b) a + b + k); function() f(1:2, 3:4)",
  "a function named by a string" = "helper <- function(x) -x; function() sapply(1:2, 'helper')",
  "a function whose name is built" = "fit_a <- function() 1; function() get(paste0('fit_', letters[1]))()",
  "a constant named by a string" = "k <- 5; function() get('k')",
  "an S3 method" = "mean.score <- function(x, ...) 42; function() mean(structure(1, class = 'score'))",
  "an S3 method of a constant" = "as.character.id <- function(x, ...) 'an id'; v <- structure(1, class = 'id')
    function() as.character(list(v)[[1]])",
  "an S3 generic" = "g <- function(x) UseMethod('g'); g.default <- function(x) 3; function() g(1)",
  "an operator and a replacement function" = "`%+%` <- function(a, b) a * b; `top<-` <- function(x, value) value
    function() { x <- 1; top(x) <- 2 %+% 3; x }",
  "a value that bquote put into the code" = "eval(bquote(function(d = .(head(iris))) .(function(x) nrow(x))(d)))",
  "quoted code" = "k <- 2; code <- quote(k + 1); function() eval(code)",
  "text outside ASCII" = "label <- '\\u03b1 \"\\u00e9\"\\n'; function() paste(label, '\\u03b2')",
  "an attached package" = "library(MASS); function() ginv(diag(2))",
  "a data.table" = "d <- data.table::data.table(x = 1:3); function() data.table::copy(d)[x > 1, sum(x)]",
  "an attached list" = "attach(list(attached_k = 3), name = 'constants'); function() attached_k",
  "the contrasts option" = "options(contrasts = c('contr.sum', 'contr.poly'))
    function() coef(lm(len ~ supp, ToothGrowth))",
  "a local variable that hides a global one" = "assign('k', 1, globalenv()); k <- 2
    outer_k <- evalq(function() k, globalenv()); function() c(k, outer_k())"
)

# Runs in a forked process, so that no case leaves a variable, an option or a package behind.
run_isolated <- function(job) parallel::mccollect(parallel::mcparallel(try(job(), silent = TRUE)))[[1L]]

capture_case <- function(code, is_in_frame) {
  home <- if (is_in_frame) new.env(parent = globalenv()) else globalenv()
  callee <- eval(parse(text = code, keep.source = is_in_frame), home)
  capture <- function() plim:::prepare_spec(list(estimate = callee), home, "results")
  request <- capture()
  expected <- callee()
  # A call must not change the script, although R compiles the function. Only the closures with state may differ.
  stopifnot(grepl("<<-", code) || identical(capture(), request))
  list(request = request, expected = expected)
}

call_script <- function(request) {
  eval(parse(text = request$scripts[[1L]]), globalenv())
  get(sub(".*#", "", request$spec$estimate), globalenv())()
}

check_case <- function(code, is_in_frame) {
  captured <- run_isolated(function() capture_case(code, is_in_frame))
  if (inherits(captured, "try-error")) return(captured)
  actual <- run_isolated(function() call_script(captured$request))
  if (identical(actual, captured$expected, num.eq = FALSE)) "ok" else c(deparse(actual), captured$request$scripts[[1L]])
}

# The driver leaves the global environment, in which the cases define functions such as list().
local({
  driver <- list2env(mget(ls(globalenv()), globalenv()), parent = baseenv())
  rm(list = ls(globalenv()), envir = globalenv())
  for (name in setdiff(names(driver), "cases")) environment(driver[[name]]) <- driver
  loadNamespace("plim")
  outcomes <- lapply(driver$cases, driver$check_case, identical(commandArgs(TRUE), "frame"))
  writeLines(paste0(names(outcomes), "\t", gsub("\n", " ", vapply(outcomes, paste, "", collapse = " "))))
})
