"""The `portent` command."""

import signal
import sys

from ._native import run_command


def main() -> int:
    # The command answers Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
