"""Runs cells in a Jupyter kernel, and prints each cell's outputs as JSON.

The arguments are a JSON file of the cells' code, and the kernel's command, in which {connection_file} stands for that
file. A cell that contains "# interrupt" is interrupted once it has reported some finished replications.
"""

import json
import os
import re
import sys

from jupyter_client import KernelManager

TIMEOUT_SECONDS = 200


def start_kernel(command):
    os.makedirs("jupyter/kernels/test", exist_ok=True)
    with open("jupyter/kernels/test/kernel.json", "w") as file:
        json.dump({"argv": command, "display_name": "test", "language": "test"}, file)
    os.environ["JUPYTER_PATH"] = os.path.abspath("jupyter")
    manager = KernelManager(kernel_name="test", transport="ipc")
    manager.start_kernel(stdout=sys.stderr)
    return manager


def run_cell(manager, client, code):
    outputs = []
    awaits_interrupt = "# interrupt" in code

    def record_output(message):
        nonlocal awaits_interrupt
        if message["msg_type"] in ("status", "execute_input"):
            return
        outputs.append({"type": message["msg_type"], **message["content"]})
        if awaits_interrupt and re.search(r" [1-9]\d*/\d+ replications", str(message["content"])):
            awaits_interrupt = False
            manager.interrupt_kernel()

    client.execute_interactive(code, timeout=TIMEOUT_SECONDS, output_hook=record_output, stop_on_error=False)
    return outputs


def run_notebook(cell_file, *command):
    manager = start_kernel(command)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(TIMEOUT_SECONDS)
        with open(cell_file) as file:
            print(json.dumps([run_cell(manager, client, code) for code in json.load(file)]))
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


run_notebook(*sys.argv[1:])
