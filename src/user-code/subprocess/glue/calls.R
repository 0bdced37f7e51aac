# Runs a chain of users' functions on a batch of replications. Each step after the first gets the result before it.

# Returns a function that gives an argument's value in call i.
create_reader <- function(input) {
  slots <- input$slots
  values <- input$values
  switch(input$kind,
    slots = function(i) get_kept_value(slots[i]),
    values = function(i) decode_portable(values[[i]]),
    shared = shared_readers[[input$key]],
    previous = function(i) state$previous_result
  )
}

# The user's function with its settings filled in, as a function of the call's index.
bind_arguments <- function(step, script) {
  symbols <- sapply(names(step$inputs), as.name, simplify = FALSE)
  create_assignment <- function(symbol, input) call("<-", symbol, as.call(list(create_reader(input), quote(.index))))
  assignments <- unname(Map(create_assignment, symbols, step$inputs))
  call <- as.call(c(as.name(step$name), symbols, step$settings))
  as.function(c(alist(.index = ), as.call(c(as.name("{"), assignments, call))), script$home) # nolint
}

prepare_step <- function(step, number, count) {
  script <- get_script(step$script)
  seeds <- rbind(random$kind_code, matrix(step$seeds, ncol = count))
  list(number = number, script = script, seeds = seeds, call_stage = bind_arguments(step, script))
}

call_step <- function(step, i) {
  if (length(state$undo_steps) > 0L || !identical(.Options, state$expected_options)) restore_call_state()
  state$step <- step$number
  scripts$current <- step$script
  global <- globalenv()
  global[[".Random.seed"]] <- random$start <- step$seeds[, i]
  random$fork_origin <- NULL
  if (!is.null(random$seed_dqrng)) seed_dqrng()
  step$call_stage(i)
}

call_functions <- function(request) {
  steps <- Map(prepare_step, request$steps, seq_along(request$steps), request$count)
  first_step <- steps[[1L]]
  later_steps <- steps[-1L]
  end_states <- character(request$endStateCount)
  convert <- switch(request$form,
    kept = pack_value, `data-and-truth` = split_data_and_truth,
    outputs = to_outputs, numbers = to_predictions, portable = to_portable_result
  )
  work <- function(i) {
    result <- call_step(first_step, i)
    for (step in later_steps) {
      state$previous_result <- result
      result <- call_step(step, i)
    }
    if (i <= length(end_states)) end_states[i] <<- describe_end_state()
    convert(result)
  }
  state$is_in_call <- TRUE
  scripts$current <- first_step$script
  # As in plain R, a function sees the packages that earlier stages have attached.
  for (package in request$attached) suppressMessages(library(package, character.only = TRUE))
  attempt <- attempt_each(request$count, work)
  state$is_in_call <- FALSE
  state$previous_result <- NULL
  attached <- if (length(search()) != length(state$search_path)) list_attached_packages()
  restore_request_state()
  delivered <- deliver_results(attempt$results, request)
  c(attempt$notes, list(endStates = end_states, attached = as.character(attached)), delivered)
}

deliver_results <- function(results, request) {
  if (request$form == "portable") return(list(portable = results))
  if (request$form %in% c("outputs", "numbers")) return(flatten_numbers(results))
  if (request$form == "data-and-truth") results <- c(lapply(results, `[[`, 1L), lapply(results, `[[`, 2L))
  kept$slots[request$slots + 1L] <- results
  list()
}
