\name{run_study}
\alias{run_study}
\alias{plim}
\alias{print.plim_result}
\title{Run a Simulation Study}
\description{
  Runs or resumes a study, writes its result files, and returns its tables as data frames. Only the replications that
  the store lacks are computed, so an interrupted call can be repeated.
}
\usage{
run_study(spec, ..., name = NULL, progress = TRUE)
}
\arguments{
  \item{spec}{The path of a YAML file, or the same spec as a named list, in which a function stands for
    \code{FILE#FUNCTION}.}
  \item{...}{The options of \command{plim run}: \code{out}, \code{workers}, \code{seed}, \code{replications},
    \code{time_limit}, \code{format} (such as \code{c("png", "pdf")}), \code{report}, \code{overwrite}, \code{fresh},
    \code{dry_run} and \code{shard} (such as \code{"1/4"}).}
  \item{name}{The study's name if \code{spec} is a list. The default is \code{"study"}. The results are written to
    \file{OUT/NAME}, where \code{out} defaults to \code{"results"}.}
  \item{progress}{\code{FALSE} hides the progress.}
}
\details{
  In a list, a vector is a sweep over its elements, \code{list(c(1, 2))} passes one vector, a named list is a map, and
  a data frame is a list of its rows.

  Each function is captured with the variables, helpers and S3 methods that it uses, and with the attached packages. It
  runs in new processes of this R, with this session's libraries. A connection, an external pointer or an S4 class of
  the session cannot be captured.

  An invalid spec or option signals an error of class \code{plim_input_error}, and a value that cannot be captured one
  of class \code{plim_capture_error}. A failed replication or a contradicted claim is no error: it makes \code{ok} false.
}
\value{
  A list of class \code{plim_result}. Printing it shows the table and the verdicts, and in \pkg{knitr} and Jupyter also
  the figures. A shard and a dry run have no tables.
  \item{summary}{One row for each cell and measure, with its Monte Carlo standard error.}
  \item{replications}{One row for each replication and measure. The value of a failed replication is \code{NA}.}
  \item{analysis}{The claims, slopes, contrasts and crossings.}
  \item{failures}{Each cause of failure in each cell, with the \code{cell} and \code{replication} for
    \code{\link{load_replication}}.}
  \item{warnings}{Each warning in each cell.}
  \item{ok}{\code{TRUE} if the run is complete, every failure is allowed, and no claim is contradicted.}
  \item{complete}{\code{TRUE} if every replication has run.}
  \item{computed}{The number of values that the run computed. The others were in the store.}
  \item{name, directory, report, figures, spec_file}{The study's name, and the paths of its directory, its
    \file{report.html}, its SVG figures and its spec.}
}
\seealso{\code{\link{read_results}}, \code{\link{check_study}}, \code{\link{load_replication}}}
\examples{
generate <- function(n, df) data.frame(y = rt(n, df))
trimmed <- function(data, trim) list(estimate = mean(data$y, trim = trim))
spec <- list(
  replications = 100,
  n = c(20, 80),
  data = list(generate = generate, df = 5),
  truth = 0,
  methods = list(list(estimate = trimmed, trim = c(0, 0.2))),
  measures = c("bias", "rmse")
)
result <- run_study(spec, out = tempfile(), workers = 1, report = FALSE)
result$summary[c("n", "trim", "measure", "mean", "mcse")]
}
