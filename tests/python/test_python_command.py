"""`python -m outsize`, which is also the command that the wheel installs."""

import os
import signal
import subprocess
import sys

import outsize as oz
import pytest

COMMAND = [sys.executable, "-m", "outsize"]


@pytest.mark.parametrize(
    ("arguments", "code", "printed"),
    [
        (["eval", "sum(arange(10))"], 0, "45\n"),
        (["--version"], 0, f"outsize {oz.__version__}\n"),
        (["eval", "nonesuch(1)"], 2, ""),
        (["nonesuch"], 2, ""),
    ],
)
def test_output_and_exit_codes(arguments, code, printed):
    done = subprocess.run([*COMMAND, *arguments], check=False, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (code, printed)
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_ctrl_c_ends_it_quietly(tmp_path):
    pipe = tmp_path / "x.npy"
    os.mkfifo(pipe)
    # Opening the pipe waits until the command is reading it.
    with (
        subprocess.Popen([*COMMAND, "eval", "x", f"x={pipe}"], stderr=subprocess.PIPE) as child,
        pipe.open("wb"),
    ):
        child.send_signal(signal.SIGINT)
        assert (child.wait(60), child.stderr.read()) == (130, b"")
