\name{load_replication}
\alias{load_replication}
\title{Load One Replication for Debugging}
\description{
  Generates the data of one replication of one cell, and sets this session's random number generator to the state in
  which the method found it. Calling the method then gives the study's value, or the same error. The method is not run.
}
\usage{
load_replication(spec, cell, replication, ..., stage = "method")
}
\arguments{
  \item{spec}{As for \code{\link{run_study}}.}
  \item{cell}{The cell's id, or the start of it, as in the column \code{cell} of a result's \code{failures}.}
  \item{replication}{The replication's number, counted from 1.}
  \item{...}{The option \code{seed}, if the run overrode the spec's seed.}
  \item{stage}{The function whose call is loaded: \code{"setup"}, \code{"generate"}, \code{"truth"},
    \code{"preprocess"} or \code{"method"}.}
}
\details{
  The generator's kind becomes \code{"L'Ecuyer-CMRG"}. \code{RNGkind("default")} restores R's default.
}
\value{
  A list.
  \item{data}{The data set as the method receives it, after any \code{preprocess}.}
  \item{truth, setup}{The truth and the result of \code{setup}, or \code{NULL} if the study has none.}
  \item{settings}{The method's other arguments.}
  \item{arguments}{Every argument that the method receives, for \code{\link{do.call}}.}
}
\examples{
\dontrun{
failure <- result$failures[1, ]
replication <- load_replication(spec, failure$cell, failure$replication)
debugonce(trimmed)
do.call(trimmed, replication$arguments)
}
}
