"""One line for whatever takes long, in a terminal or a notebook. The native module calls this."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from typing import Any

_BAR_WIDTH = 20


class _Terminal:
    """A line on stderr, drawn with no escape codes so that any console can show it."""

    def __init__(self) -> None:
        self._stream = sys.stderr
        self._width = 0

    def draw(self, text: str) -> None:
        # A line that wrapped could not be drawn over.
        columns = os.get_terminal_size(self._stream.fileno()).columns or 80
        self._width = min(max(self._width, len(text)), columns - 1)
        self._write(text.ljust(self._width)[: self._width])

    def remove(self) -> None:
        self._write(" " * self._width)

    def _write(self, text: str) -> None:
        self._stream.write(f"\r{text}\r")
        self._stream.flush()


class _Notebook:
    """An output of the running cell. Jupyter cannot delete one alone, so it ends up empty."""

    def __init__(self) -> None:
        self._output = sys.modules["IPython.display"].DisplayHandle()
        self._send = self._output.display

    def draw(self, text: str) -> None:
        self._send({"text/plain": text}, raw=True)
        self._send = self._output.update

    def remove(self) -> None:
        self._output.update({}, raw=True)


# The line of each thread that has one.
_lines: dict[int, _Terminal | _Notebook] = {}


def _new_line() -> _Terminal | _Notebook | None:
    ipython: Any = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return _Notebook()
    return _Terminal() if sys.stderr.isatty() else None


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"


def show(share: float, rate: str, device: str, seconds_left: float | None) -> None:
    """Draws this thread's line, or draws it anew."""
    # A display that fails must not stop the job. KeyboardInterrupt still does.
    with contextlib.suppress(Exception):
        line = _lines.get(threading.get_ident()) or _new_line()
        if line:
            _lines[threading.get_ident()] = line
            bar = ("#" * int(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "-")
            pace = f"on {device}"
            if seconds_left is not None:
                pace = f"{rate} {pace}, {_duration(seconds_left)} left"
            line.draw(f"{int(share * 100):3}% [{bar}] {pace}")


def clear() -> None:
    """Takes this thread's line away, if it has one."""
    with contextlib.suppress(Exception):
        if line := _lines.pop(threading.get_ident(), None):
            line.remove()
