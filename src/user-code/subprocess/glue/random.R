# Seeds R's generators for each call. plim sets the six numbers of L'Ecuyer-CMRG's state directly, because set.seed()
# would pass on only 32 bits.

random <- new.env()
random$is_parallel_patched <- FALSE

# The first element of .Random.seed for L'Ecuyer-CMRG, with this R's default kinds for normals and for sampling.
find_kind_code <- function() {
  set.seed(1L, "default", "default", "default")
  globalenv()[[".Random.seed"]][1L] %/% 100L * 100L + 7L
}

seed_dqrng <- function() random$seed_dqrng(random$start[2:3])

# mclapply() derives its children's streams from the parent's state, which it does not advance, so two calls in a row
# would repeat each other. With this patch the second continues where the first stopped.
patch_parallel <- function() {
  namespace <- asNamespace("parallel")
  streams <- namespace$RNGenv
  reset_stream <- namespace$mc.reset.stream
  advance_stream <- namespace$mc.advance.stream
  reset_if_moved <- function() {
    seed <- globalenv()[[".Random.seed"]]
    if (identical(seed, random$fork_origin)) return()
    random$fork_origin <- seed
    reset_stream()
    # The streams that follow a child's own belong to its siblings.
    if (Sys.getpid() != main_process_id && RNGkind()[1L] == "L'Ecuyer-CMRG") {
      streams[["LEcuyer.seed"]] <- parallel::nextRNGSubStream(seed)
    }
  }
  replace_binding("mc.reset.stream", reset_if_moved, namespace)
  replace_binding("mc.advance.stream", function() {
    if (is.null(random$fork_origin)) reset_if_moved()
    advance_stream()
  }, namespace)
  random$is_parallel_patched <- TRUE
}

# Takes charge of the generators of packages that have been loaded since the last call.
adopt_generators <- function() {
  if (!random$is_parallel_patched && isNamespaceLoaded("parallel")) patch_parallel()
  if (is.null(random$seed_dqrng) && isNamespaceLoaded("dqrng")) {
    random$seed_dqrng <- getExportedValue("dqrng", "dqset.seed")
    if (state$is_in_call) seed_dqrng()
  }
}

# Identifies the state in which a call left the generators that it drew from. Empty if it drew from none.
describe_end_state <- function() {
  seed <- globalenv()[[".Random.seed"]]
  parts <- if (!identical(seed, random$start)) seed[2:7]
  if (!is.null(random$seed_dqrng)) {
    draw <- getExportedValue("dqrng", "dqrunif")
    following <- draw(1L)
    seed_dqrng()
    if (following != draw(1L)) parts <- c(parts, following)
  }
  paste(parts, collapse = " ")
}
