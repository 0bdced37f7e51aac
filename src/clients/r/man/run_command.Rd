\name{run_command}
\alias{run_command}
\title{Run the plim Command}
\description{
  Runs the bundled \command{plim} command, with this R and its libraries for R functions. It gives access to the
  commands that have no function of their own, such as \command{init}, \command{submit} and \command{prune}.
}
\usage{
run_command(...)
}
\arguments{
  \item{...}{The command's arguments, as strings.}
}
\value{The exit status, invisibly.}
\examples{
run_command("--version")
}
