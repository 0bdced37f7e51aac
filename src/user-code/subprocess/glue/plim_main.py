"""Serves plim's requests until its input ends."""

import sys

import plim_events
import plim_random
import plim_scripts
import plim_state
from plim_calls import call_functions
from plim_load import load_scripts
from plim_saving import save_call, save_value
from plim_transfer import export_values, import_values, load_shared_value, store_value
from plim_values import export_portable
from plim_wire import receive_message, send_message

HANDLERS = {
    "load": load_scripts,
    "call": call_functions,
    "portable": export_portable,
    "export": export_values,
    "import": import_values,
    "store": store_value,
    "share": load_shared_value,
    "save": save_value,
    "save-call": save_call,
}


def serve_requests() -> None:
    # multiprocessing would otherwise run this file again in each process that it starts.
    del sys.modules["__main__"].__file__
    for module in (plim_events, plim_random, plim_state, plim_scripts):
        module.install_hooks()
    while True:
        try:
            request = receive_message()
        except EOFError:
            return
        reply = HANDLERS[request["job"]](request)
        send_message({**reply, "events": plim_events.take_events()})


serve_requests()
