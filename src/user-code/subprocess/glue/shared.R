# Holds the results of `setup` and of truth functions, which many calls read. R copies a plain value when a call
# assigns to it, so only the parts that can be changed in place are copied for each call.

shared_readers <- new.env()

# The paths of the parts that hold an environment or a pointer, or that data.table could change.
find_mutable_paths <- function(value, has_data_table, path = integer()) {
  if (is.atomic(value) && !is.object(value)) return(list())
  if (has_data_table && is.list(value) && (is.object(value) || is_rectangular(value))) return(list(path))
  if (typeof(value) == "list" && !is.object(value)) {
    return(do.call(c, lapply(seq_along(value), function(i) find_mutable_paths(value[[i]], has_data_table, c(path, i)))))
  }
  packed <- pack_value(value)
  if (packed$has_environment || length(packed$references) > 0L) list(path) else list()
}

create_copier <- function(value, has_data_table) {
  paths <- find_mutable_paths(value, has_data_table)
  if (length(paths) == 0L) return(function() value)
  wrapped <- list(value)
  packed_parts <- pack_value(lapply(paths, function(path) wrapped[[c(1L, path)]]))
  function() {
    parts <- unpack_value(packed_parts)
    for (k in seq_along(paths)) wrapped[[c(1L, paths[[k]])]] <- parts[[k]]
    wrapped[[1L]]
  }
}

# The call that first loads data.table may have changed the value, which is then loaded again.
create_shared_reader <- function(load_value) {
  copy_value <- has_data_table <- NULL
  reload <- function() {
    value <- load_value()
    has_data_table <<- isNamespaceLoaded("data.table")
    copy_value <<- create_copier(value, has_data_table)
  }
  reload()
  function(i) {
    if (!has_data_table && isNamespaceLoaded("data.table")) reload()
    copy_value()
  }
}

create_loader <- function(source) {
  if (source$kind != "file") {
    packed <- pack_value(create_reader(source)(1L))
    return(function() unpack_value(packed))
  }
  references <- meet_requirements(source$requirements)
  function() {
    input <- open_file(source$path, "rb", raw = TRUE)
    on.exit(close(input))
    unpack_value(list(bytes = input, references = references))
  }
}

load_shared_value <- function(request) {
  rm(list = intersect(as.character(request$evictedKeys), names(shared_readers)), envir = shared_readers)
  attempt <- attempt_each(1L, function(i) {
    shared_readers[[request$key]] <- create_shared_reader(create_loader(request$source))
  })
  if (request$source$kind == "slots") kept$slots[request$source$slots + 1L] <- list(NULL)
  attempt$notes
}

# Writes a kept value to a file, and frees its slot, unless it cannot leave this process.
store_value <- function(request) {
  attempt <- attempt_each(1L, function(i) {
    exported <- serialize_for_export(kept$slots[[request$slot + 1L]])
    if (is.null(exported)) return(NULL)
    output <- open_file(request$path, "wb", raw = TRUE)
    on.exit(close(output))
    writeBin(exported$bytes, output)
    kept$slots[request$slot + 1L] <- list(NULL)
    exported["requirements"]
  })
  c(attempt$notes, attempt$results[[1L]])
}
