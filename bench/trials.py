"""What a worker process does for programs.py. Each hosts one library, so none disturbs another."""

from __future__ import annotations

import gc
import os
import statistics
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import contenders
import numpy as np
from contenders import Contender, Program
from more_workloads import MORE_WORKLOADS
from workloads import WORKLOADS, Array, Size

PROGRAMS = WORKLOADS | MORE_WORKLOADS
MAKERS: dict[str, Callable[[], Contender]] = {
    "cpu": partial(contenders.outsize, "cpu"),
    "cuda": partial(contenders.outsize, "cuda"),
    "auto": partial(contenders.outsize, "auto"),
    "numpy": contenders.numpy,
    "cupy": contenders.cupy,
    "torch": partial(contenders.pytorch, compiled=False),
    "torch.compile": partial(contenders.pytorch, compiled=True),
    "jax on cpu": partial(contenders.jax_jit, "cpu"),
    "jax on cuda": partial(contenders.jax_jit, "cuda"),
}


class WrongResult(Exception):
    """A library does not agree with NumPy."""


def attempt(trial: Callable[[Path, str, str], float], *arguments: Any) -> float | str:
    """Its seconds, or why it failed. Not every library's exceptions can be sent to a process."""
    try:
        return trial(*arguments)
    except Exception as failure:  # noqa: BLE001
        return f"{type(failure).__name__}: {str(failure).strip().partition(chr(10))[0][:100]}"


def store_inputs(folder: Path, program: str, size: Size) -> None:
    _save_once(folder / program / "inputs", lambda: PROGRAMS[program].inputs(size))


def store_answers(folder: Path, program: str) -> None:
    run = PROGRAMS[program].run
    _save_once(folder / program / "answers", lambda: run(np, *_inputs(folder, program)))


def cache_of(folder: Path, program: str) -> Path:
    return folder / program / "cache"


def title(library: str) -> str:
    return _contender(library).title


def compile_ahead(folder: Path, program: str, library: str) -> float:
    """The seconds of a compiler's first call, which may share the machine with others."""
    return _timed(_resident_call(folder, program, library))[0]


def resident(folder: Path, program: str, library: str) -> float:
    """The seconds of a warmed call, with inputs and results on the library's device."""
    contender = _contender(library)
    seconds, results = _median(_resident_call(folder, program, library))
    _check(folder, program, [contender.to_host(result) for result in results])
    del results
    gc.collect()
    contender.release()
    return seconds


def host_to_host(folder: Path, program: str, library: str) -> float:
    """The seconds of a warmed call from NumPy's arrays to NumPy's arrays."""
    contender, inputs = _contender(library), _inputs(folder, program)

    def call() -> tuple[Array, ...]:
        results = _prepared(program, library)(*map(contender.from_host, inputs))
        contender.finish(results)
        return tuple(map(contender.to_host, results))

    seconds, results = _median(call)
    _check(folder, program, list(results))
    return seconds


def first_call(folder: Path, program: str, library: str) -> float:
    """How many seconds longer than a warmed call this process's first one takes."""
    # The driver has a cache of its own.
    os.environ.update(OUTSIZE_CACHE_DIR=str(cache_of(folder, program)), CUDA_CACHE_DISABLE="1")
    contender = _contender(library)
    # This starts the device, the compiler and cuBLAS, which loads its code when it is first used.
    # No program has these kernels.
    for dtype in (np.float32, np.float64):
        square = contender.from_host(np.eye(512, dtype=dtype))
        contender.finish((-square @ square,))
    call = _resident_call(folder, program, library)
    first, results = _timed(call)
    _check(folder, program, [contender.to_host(result) for result in results])
    del results
    return first - _median(call)[0]


@cache
def _contender(library: str) -> Contender:
    return MAKERS[library]()


@cache
def _prepared(program: str, library: str) -> Program:
    return _contender(library).prepare(PROGRAMS[program].run)


def _resident_call(folder: Path, program: str, library: str) -> Callable[[], tuple[Array, ...]]:
    contender = _contender(library)
    inputs = tuple(map(contender.from_host, _inputs(folder, program)))
    contender.finish(inputs)

    def call() -> tuple[Array, ...]:
        results = _prepared(program, library)(*inputs)
        contender.finish(results)
        return results

    return call


def _timed(call: Callable[[], tuple[Array, ...]]) -> tuple[float, tuple[Array, ...]]:
    start = time.perf_counter()
    results = call()
    return time.perf_counter() - start, results


def _median(call: Callable[[], tuple[Array, ...]]) -> tuple[float, tuple[Array, ...]]:
    """After one call to warm up: seven or more that fill 0.2 s, or fewer that fill 2 s."""
    results = call()
    times: list[float] = []
    while sum(times) < (2.0 if len(times) < 7 else 0.2):
        del results
        seconds, results = _timed(call)
        times.append(seconds)
    return statistics.median(times), results


def _check(folder: Path, program: str, results: list[Any]) -> None:
    if not PROGRAMS[program].matches(results, _load(folder / program / "answers")):
        raise WrongResult("its result is not NumPy's")


def _inputs(folder: Path, program: str) -> list[Any]:
    return _load(folder / program / "inputs")


def _save_once(folder: Path, make: Callable[[], tuple[Any, ...]]) -> None:
    if folder.exists():
        return
    unfinished = folder.with_suffix(".part")
    unfinished.mkdir(parents=True, exist_ok=True)
    for number, array in enumerate(make()):
        np.save(unfinished / f"{number}.npy", array)
    unfinished.rename(folder)


def _load(folder: Path) -> list[Any]:
    return [np.load(path) for path in sorted(folder.iterdir())]
