"""Long jobs of several kinds, each run in a process of its own and stopped by Ctrl-C."""

from __future__ import annotations

import multiprocessing
import os
import signal
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import outsize as oz

# Far beyond what any step needs: reaching it means a hang.
PATIENCE = 120


class Job(NamedTuple):
    """What to interrupt, and whether it was then cut short with no harm done."""

    run: Callable[[], object]
    was_stopped: Callable[[], bool]


def stored(*shape: int, dtype: str = "float64") -> oz.Array:
    x: oz.Array = oz.random.default_rng(0).random(shape, dtype=dtype)
    return oz.eval(x)


def endless(size: int) -> oz.Array:
    """Elements that together would take days."""
    return oz.sin(oz.arange(size)[:, None] + oz.arange(2**50 // size)).sum(axis=1)


def evaluation(x: oz.Array) -> Job:
    return Job(lambda: oz.eval(x), lambda: x._is_pending)


def product() -> Job:
    x = stored(8192, 8192, dtype="float32")
    return evaluation(x @ x @ x)


def sorts() -> Job:
    x = stored(2**26, dtype="float32")
    for _ in range(8):
        x = oz.argsort(x)
    return evaluation(x)


def factorisation() -> Job:
    """It runs when called, so there is nothing pending to show how far it got."""
    x = stored(6000, 6000)
    results: list[object] = []

    def was_stopped() -> bool:
        x[0, 0] = 7  # This must not wait for the work that was given up.
        return not results and float(x[0, 0]) == 7

    return Job(lambda: results.append(oz.linalg.eigh(x)), was_stopped)


def assignment() -> Job:
    x = stored(2**20)
    earlier, want = x[:9] + 1, np.array(x[:9]) + 1

    def assign() -> None:
        x[1:] = endless(x.size - 1)

    return Job(assign, lambda: np.array_equal(earlier, want))


def saving() -> Job:
    path = Path("x.npy")
    np.save(path, [1, 2, 3])
    return Job(
        lambda: oz.save(path, endless(2**20)),
        lambda: np.load(path).tolist() == [1, 2, 3] and list(Path().iterdir()) == [path],
    )


ENDLESS: dict[str, Callable[[], Job]] = {
    "sum": lambda: evaluation(oz.sin(oz.arange(2**50)).sum()),
    "assignment": assignment,
    "save": saving,
}
# These take seconds on a CPU. A GPU may end them before the signal.
JOBS = ENDLESS | {
    "matmul": product,
    "sort": sorts,
    "fft": lambda: evaluation(oz.fft.fft(stored(2**23 + 9))),
    "eigh": factorisation,
}


def serve(name: str, device: str, folder: str, parent: Connection) -> None:
    # A process that a shell starts in the background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(folder)
    oz.config(device=device)
    job = JOBS[name]()
    try:
        parent.send("started")
        job.run()
        time.sleep(PATIENCE)
    except KeyboardInterrupt:
        parent.send("interrupted")
    was_stopped = job.was_stopped()
    a = np.arange(100_000)
    parent.send((was_stopped, np.array_equal(oz.sort(-oz.asarray(a)), -a[::-1])))


class Interruption(NamedTuple):
    """Seconds from the signal until KeyboardInterrupt and until a new result, and the verdicts."""

    delay: float
    recovery: float
    was_stopped: bool
    computes_on: bool


def interrupt(name: str, device: str, after: float) -> Interruption:
    """Sends SIGINT to a job once it has run for `after` seconds."""

    def receive(what: str) -> Any:
        if not reader.poll(PATIENCE):
            raise TimeoutError(f"{name} gave no {what} in {PATIENCE} s")
        return reader.recv()

    context = multiprocessing.get_context("spawn")
    reader, writer = context.Pipe(duplex=False)
    with reader, tempfile.TemporaryDirectory() as folder:
        child = context.Process(target=serve, args=(name, device, folder, writer))
        with writer:
            child.start()
        assert child.pid is not None
        try:
            receive("sign of starting")
            time.sleep(after)
            sent = time.perf_counter()
            os.kill(child.pid, signal.SIGINT)
            receive("KeyboardInterrupt")
            delay = time.perf_counter() - sent
            verdicts = receive("further result")
            return Interruption(delay, time.perf_counter() - sent, *verdicts)
        finally:
            child.kill()
            child.join()
