"""The line of progress, in a terminal, in a notebook and elsewhere."""

import contextlib
import io
import os
import signal
import subprocess
import sys
from types import SimpleNamespace
from unittest import mock

import pytest
from outsize import _progress

ENDLESS = """import outsize as oz
try:
    float(oz.sin(oz.arange(2**50)).sum())
except KeyboardInterrupt:
    pass
"""


def show_twice():
    _progress.show(0.0, "0.0 MB/s", "cpu", None)
    _progress.show(0.5, "1.5 GB/s", "cuda:0", 600.0)
    _progress.clear()


def test_a_long_job_draws_one_line_in_a_terminal_and_wipes_it():
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 50))
    with subprocess.Popen([sys.executable, "-c", ENDLESS], stderr=terminal) as child:
        os.close(terminal)
        try:
            shown = os.read(screen, 4096)
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == 0
        finally:
            child.kill()
    with contextlib.suppress(OSError):  # On Linux, that is how a terminal ends.
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    *drawn, last = filter(None, shown.decode().split("\r"))
    assert all(line.startswith("  0% [---") and len(line) < 50 for line in drawn)
    assert last == " " * len(drawn[-1])


def test_a_notebook_gets_one_output_that_ends_empty(monkeypatch):
    shell, display = SimpleNamespace(kernel=None), mock.Mock()
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    show_twice()
    assert display.DisplayHandle().method_calls == [
        mock.call.display({"text/plain": "  0% [--------------------] on cpu"}, raw=True),
        mock.call.update(
            {"text/plain": " 50% [##########----------] 1.5 GB/s on cuda:0, 10 min left"}, raw=True
        ),
        mock.call.update({}, raw=True),
    ]


def test_nothing_is_written_to_a_file(capfd):
    show_twice()
    assert capfd.readouterr() == ("", "")


def test_a_broken_stderr_raises_nothing(monkeypatch):
    closed = io.StringIO()
    closed.close()
    for stream in (None, closed):
        monkeypatch.setattr(sys, "stderr", stream)
        show_twice()
    assert not _progress._lines
