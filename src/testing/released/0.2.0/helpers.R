standard_error <- function(y) sd(y) / sqrt(length(y))
