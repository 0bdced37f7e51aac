\name{read_results}
\alias{read_results}
\title{Read the Results of a Study}
\description{
  Reads the result files of a study that has run. It needs neither the spec nor the functions.
}
\usage{
read_results(directory)
}
\arguments{
  \item{directory}{The directory of one study, such as \code{"results/study"}.}
}
\value{
  A list of class \code{plim_result}, as from \code{\link{run_study}}. \code{replications} is \code{NULL} if the
  directory has no \file{replications.csv}.
}
\examples{
spec <- list(
  replications = 5, n = 50, data = list(model = "binary", f0 = "sine"),
  methods = list(list(method = "nested-tree", k = 3))
)
directory <- run_study(spec, out = tempfile(), workers = 1, report = FALSE)$directory
head(read_results(directory)$replications)
}
