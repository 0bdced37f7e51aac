"""The console script: the command `plim`, with this interpreter for Python functions."""

import os
import sys

from ._process import get_command


def main() -> None:
    """Replaces this process by the command, which then receives the terminal's signals itself."""
    command = get_command(*sys.argv[1:])
    os.execve(command[0], command, {"PLIM_PYTHON": sys.executable, **os.environ})


if __name__ == "__main__":
    main()
