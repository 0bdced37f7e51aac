# Shows a result in the console, in a knitr document and in Jupyter.

print.plim_result <- function(x, ...) {
  writeLines(attr(x, "text"))
  invisible(x)
}

print.plim_check <- print.plim_result

escape_html <- function(text) {
  gsub("<", "&lt;", gsub("&", "&amp;", text, fixed = TRUE), fixed = TRUE)
}

# Each figure is an image of its own, so that the ids in two figures cannot collide.
format_html_figure <- function(svg) {
  percent_encoded <- paste0("%", charToRaw(svg), collapse = "")
  sprintf('<p><img src="data:image/svg+xml,%s" style="max-width: 100%%" alt="Figure"></p>', percent_encoded)
}

repr_html.plim_result <- function(obj, ...) { # nolint: object_name_linter.
  figures <- vapply(attr(obj, "svg"), format_html_figure, "")
  paste(c(sprintf("<pre>%s</pre>", escape_html(attr(obj, "text"))), figures), collapse = "\n")
}

# The fence is longer than any run of backticks in the text, which may quote the user's labels.
format_markdown_code <- function(text) {
  fence <- strrep("`", max(3L, attr(gregexpr("`+", text)[[1L]], "match.length") + 1L))
  paste(fence, text, fence, sep = "\n")
}

# Copies the figures to the chunk's figure directory, and returns their paths there.
write_chunk_figures <- function(result) {
  extension <- if (knitr::is_latex_output()) "pdf" else "svg"
  write_figure <- function(file, svg) {
    label <- paste(result$name, tools::file_path_sans_ext(basename(file)), sep = "-")
    path <- knitr::fig_path(extension, number = gsub("[^A-Za-z0-9_-]", "_", label))
    dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
    if (extension == "svg") {
      writeLines(svg, path, useBytes = TRUE)
    } else if (!file.copy(sub("svg$", "pdf", file), path, overwrite = TRUE)) {
      raise_error(sprintf('%s has no PDF version. Run the study with format = "pdf".', file))
    }
    path
  }
  as.character(Map(write_figure, result$figures, attr(result, "svg")))
}

knit_print.plim_result <- function(x, ...) { # nolint: object_name_linter.
  paths <- write_chunk_figures(x)
  blocks <- if (identical(knitr::opts_knit$get("out.format"), "latex")) {
    listing <- gsub("\\end{verbatim}", "\\end {verbatim}", attr(x, "text"), fixed = TRUE)
    images <- sprintf("\\includegraphics[width=\\maxwidth]{%s}", paths)
    c(sprintf("\\begin{verbatim}\n%s\n\\end{verbatim}", listing), images)
  } else {
    c(format_markdown_code(attr(x, "text")), sprintf("![](<%s>)", paths))
  }
  knitr::asis_output(paste0("\n\n", paste(blocks, collapse = "\n\n"), "\n\n"))
}
