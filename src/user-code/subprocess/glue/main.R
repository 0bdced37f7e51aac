# Serves plim's requests until its input ends. The glue sees only base R, and users' scripts do not see the glue.
local(envir = new.env(parent = baseenv()), {
  parts <- c(
    "wire", "events", "definitions", "state", "random", "scripts", "describe", "hash-0.2",
    "attempts", "values", "shared", "portable", "results", "calls", "saving"
  )
  for (part in parts) sys.source(file.path(Sys.getenv("PLIM_GLUE"), paste0(part, ".R")), environment())
  use_utf8_characters()
  install_event_hooks()
  install_state_hooks()
  install_source_hook()
  options(device = function(...) grDevices::pdf(NULL))

  handlers <- list(
    load = load_scripts, call = call_functions, portable = export_portable, export = export_values,
    import = import_values, store = store_value, share = load_shared_value, save = save_value,
    `save-call` = save_call
  )
  repeat {
    request <- receive_message()
    reply <- handlers[[request$job]](request)
    send_message(c(reply, list(events = take_events())))
  }
})
