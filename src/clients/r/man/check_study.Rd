\name{check_study}
\alias{check_study}
\alias{print.plim_check}
\title{Compare a Study with Its Baseline}
\description{
  Recomputes a study, never from the store, and compares it with its baseline. With \code{update = TRUE} it writes the
  baseline.
}
\usage{
check_study(spec, ..., name = NULL, progress = TRUE)
}
\arguments{
  \item{spec, name, progress}{As for \code{\link{run_study}}.}
  \item{...}{The options of \command{plim check}: \code{update}, \code{quick}, \code{statistical}, \code{baselines},
    \code{overwrite}, \code{junit}, \code{summary}, \code{out}, \code{workers}, \code{seed}, \code{replications} and
    \code{time_limit}.}
}
\value{
  A list of class \code{plim_check}. A failed check is no error.
  \item{ok}{\code{TRUE} if the check passed.}
  \item{comparisons}{One row for each compared value, with its \code{baseline}, \code{value}, \code{verdict} and
    \code{passed}.}
  \item{problems}{The other reasons for a failure, such as a missing baseline.}
  \item{updated}{\code{TRUE} if the baseline was written.}
  \item{baseline, name}{The baseline's file, and the study's name.}
}
\examples{
\dontrun{
check_study("trial.yaml", update = TRUE)
stopifnot(check_study("trial.yaml")$ok)
}
}
