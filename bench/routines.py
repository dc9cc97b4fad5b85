"""Times sorts, look-ups, transforms and factorisations beside the peers, on the same random data.

    python bench/routines.py cpu     # beside NumPy
    python bench/routines.py cuda    # beside CuPy and PyTorch

Every time is the median of warmed calls, by the wall clock, waiting for the device. The libraries
take turns, and each keeps its best round. outsize's results are checked against the first peer's,
or by their residuals; the exit status is 1 if one is wrong.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from single_ops import Peer, peers_for

OPERATIONS: dict[str, Callable[..., Any]] = {
    "sort": lambda xp, a: xp.sort(a),
    "argsort": lambda xp, a: xp.argsort(a),
    "median": lambda xp, a: xp.median(a),
    "index": lambda xp, a, b: a[b],
    "fft": lambda xp, a: xp.fft.fft(a),
    "rfft": lambda xp, a: xp.fft.rfft(a),
    "fft2": lambda xp, a: xp.fft.fft2(a),
    "solve": lambda xp, a, b: xp.linalg.solve(a, b),
    "cholesky": lambda xp, a: xp.linalg.cholesky(a),
    "svd": lambda xp, a: xp.linalg.svd(a, full_matrices=False),
    "eigh": lambda xp, a: xp.linalg.eigh(a),
}


def cases(xp: Any, is_gpu: bool) -> Iterator[tuple[str, str, Callable[[], list[Any]]]]:
    """The title and operation of each, and what makes its inputs in the first peer."""
    rng = xp.random.default_rng(0)
    long, signal, side = (28, 26, 4096) if is_gpu else (24, 22, 2000)
    n, half = 1 << long, side // 2

    def real(*shape: int, dtype: str = "float32") -> Any:
        return rng.random(shape, dtype=dtype)

    def wave(*shape: int, dtype: str = "float32") -> Any:
        return real(*shape, 2, dtype=dtype).view("F" if dtype == "float32" else "D")[..., 0]

    def definite(side: int, dtype: str) -> Any:
        a = real(side, side, dtype=dtype) - 0.5
        return a @ a.T + xp.eye(side, dtype=dtype)

    yield f"`sort`, 2^{long}", "sort", lambda: [real(n)]
    yield f"`sort`, 2^{long - 1} float64", "sort", lambda: [real(n // 2, dtype="float64")]
    yield f"`sort`, 2^{long - 8} rows of 60", "sort", lambda: [real(n >> 8, 60)]
    yield f"`argsort`, 2^{long - 2}", "argsort", lambda: [real(n // 4)]
    yield f"`median`, 2^{long}", "median", lambda: [real(n)]
    yield f"`a[mask]`, half of 2^{long}", "index", lambda: [real(n), real(n) < 0.5]
    yield f"`a[indices]`, 2^{long}", "index", lambda: [real(n), rng.integers(0, n, n)]
    rows = n >> 8
    yield "The same, rows of 64", "index", lambda: [real(rows, 64), rng.integers(0, rows, rows)]
    yield f"`fft`, 2^{signal} complex64", "fft", lambda: [wave(1 << signal)]
    yield "The same, complex128", "fft", lambda: [wave(1 << signal, dtype="float64")]
    yield "The same, rows of 1024", "fft", lambda: [wave(1 << signal - 10, 1024)]
    yield f"`rfft`, 2^{signal}", "rfft", lambda: [real(1 << signal)]
    square = 1 << signal // 2
    yield f"`fft2`, {square} square", "fft2", lambda: [wave(square, square)]
    for dtype in ("float32", "float64"):
        matrices: dict[str, tuple[int, Callable[[int, str], list[Any]]]] = {
            "solve": (side, lambda n, t: [real(n, n, dtype=t) - 0.5, real(n, dtype=t)]),
            "cholesky": (side, lambda n, t: [definite(n, t)]),
            "svd": (half, lambda n, t: [real(n, n, dtype=t)]),
            "eigh": (half, lambda n, t: [definite(n, t)]),
        }
        for name, (size, make) in matrices.items():
            yield f"`{name}`, {size} {dtype}", name, partial(make, size, dtype)


def is_right(xp: Any, operation: str, inputs: list[Any], got: list[Any]) -> bool:
    a, first = inputs[0], got[0]
    if operation in ("sort", "median", "index"):
        return bool(xp.array_equal(first, OPERATIONS[operation](xp, *inputs)))
    if operation == "argsort":
        return bool(xp.array_equal(first, xp.argsort(a, kind="stable")))
    if operation == "solve":
        error, size = a @ first - inputs[1], abs(a) @ abs(first)
    elif operation == "cholesky":
        error, size = first @ first.T - a, a
    elif operation == "svd":
        error, size = (first * got[1]) @ got[2] - a, got[1]
    elif operation == "eigh":
        error, size = (got[1] * first) @ got[1].T - a, first
    else:
        error, size = first - OPERATIONS[operation](xp, a), first
    return bool(abs(error).max() <= 100 * np.finfo(a.dtype).eps * abs(size).max())


def seconds(peer: Peer, operation: str, inputs: list[Any]) -> float:
    times: list[float] = []
    while len(times) < 5 or sum(times[2:]) < 0.2:
        start = time.perf_counter()
        peer.wait(OPERATIONS[operation](peer.xp, *inputs))
        times.append(time.perf_counter() - start)
    return statistics.median(times[2:])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("device", choices=["cpu", "cuda", "opencl"])
    parser.add_argument("--binary", help="benches/routines.rs, if it is already built")
    parser.add_argument("--folder", help="where the inputs go; a tmpfs is quickest")
    parser.add_argument("--rounds", type=int, default=2, help="turns that each library takes")
    parser.add_argument("--only", nargs="+", default=OPERATIONS, choices=OPERATIONS)
    options = parser.parse_args()

    peers, all_right = peers_for(options.device), True
    xp, by_cargo = peers[0].xp, ["cargo", "bench", "-q", "-p", "outsize", "--bench", "routines"]
    ours = subprocess.Popen(
        [options.binary] if options.binary else by_cargo,
        env=os.environ | {"OUTSIZE_DEVICE": options.device},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    titles = ["ms", "outsize", *(peer.title for peer in peers), "result"]
    print("| " + " | ".join(titles) + " |\n|---" + "|--:" * (len(titles) - 1) + "|")
    with ours, tempfile.TemporaryDirectory(dir=options.folder) as folder:
        assert ours.stdin and ours.stdout
        for title, operation, make in cases(xp, options.device != "cpu"):
            if operation not in options.only:
                continue
            inputs = make()
            paths = [f"{folder}/input{number}.npy" for number in range(len(inputs))]
            for path, values in zip(paths, inputs, strict=True):
                xp.save(path, values)
            rounds = []
            for _ in range(options.rounds):
                print(operation, *paths, sep="\t", file=ours.stdin, flush=True)
                times = [float(ours.stdout.readline())]
                times += [seconds(one, operation, [*map(one.from_host, inputs)]) for one in peers]
                rounds.append(times)
            results = sorted(Path(folder).glob("?.npy"))
            right = is_right(xp, operation, inputs, [xp.load(str(path)) for path in results])
            for result in results:
                result.unlink()
            all_right &= right
            cells = [title, *(f"{1e3 * best:.2f}" for best in np.min(rounds, axis=0))]
            print("| " + " | ".join([*cells, "right" if right else "WRONG"]) + " |", flush=True)
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
