"""The `outsize` command, also as `python -m outsize`."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command line, and returns its exit code."""
    # The command answers Ctrl-C itself. Python's handler would raise as well, once it had returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["outsize", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
