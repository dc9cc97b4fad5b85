"""Runs a function of a test's file in a new interpreter, where it may fork, hang or crash."""

import os
import signal
import subprocess
import sys

# Far beyond what any test needs: reaching it means a hang.
PATIENCE = 120


def run_alone(function, *arguments, **variables):
    """Calls `function` there with these environment variables, and asserts a clean exit."""
    module = function.__module__
    program = f"import {module}; {module}.{function.__name__}(*{arguments!r})"
    with subprocess.Popen(
        [sys.executable, "-X", "faulthandler", "-c", program],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as child:
        try:
            output, _ = child.communicate(timeout=PATIENCE)
        except BaseException:
            os.killpg(child.pid, signal.SIGKILL)
            raise
    assert child.returncode == 0, f"exit status {child.returncode}\n{output}"
