"""Ctrl-C stops a job and leaves the interpreter usable. bench/python_overhead.py times it."""

import sys

import pytest
from backends import quick
from long_jobs import ENDLESS, JOBS, interrupt

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT to a process")

GENEROUS_SECONDS = 15
GPUS = [one.device for one in quick() if not (one.is_in_ram or one.is_tiled)]


@pytest.mark.parametrize(
    ("name", "device"),
    [(name, "cpu") for name in JOBS] + [(name, gpu) for name in ENDLESS for gpu in GPUS],
)
def test_ctrl_c_stops_a_job(name, device):
    outcome = interrupt(name, device, after=0.2 if device == "cpu" else 2)
    # A job that ran to its end would raise KeyboardInterrupt too, but only then.
    assert outcome.recovery < GENEROUS_SECONDS
    assert outcome.was_stopped
    assert outcome.computes_on
