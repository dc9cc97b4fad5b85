"""Times single operations in outsize and its peers, on the same stored random data.

    python bench/single_ops.py cpu     # beside NumPy
    python bench/single_ops.py cuda    # beside CuPy, PyTorch and JAX jit
    python bench/single_ops.py opencl  # the same, for an NVIDIA GPU through OpenCL

Every time is the median of warmed calls, by the wall clock, waiting for the device. The libraries
take turns, since a machine's speed drifts, and each keeps its best round. outsize's result of each
operation is checked against a peer's in float64; the exit status is 1 if one is wrong.
"""

from __future__ import annotations

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import contenders
import numpy as np

Operation = Callable[[Any, SimpleNamespace], Any]

# Keyed by the names in `outsize bench --json`. `xp` is the library and `v` holds the inputs.
NUMPY_STYLE: dict[str, Operation] = {
    "copy": lambda xp, v: v.a.copy(),
    "add": lambda xp, v: v.a + v.b,
    "fused chain": lambda xp, v: v.a * v.b + v.c * v.d - 2 * xp.exp(-v.a * v.a),
    "sum": lambda xp, v: v.a.sum(),
    "squared distance": lambda xp, v: ((v.a - v.b) ** 2).sum(),
    "std": lambda xp, v: v.a.std(),
    "argmax": lambda xp, v: v.a.argmax(),
    "sum of columns": lambda xp, v: v.square.sum(0),
    "sum of rows": lambda xp, v: v.square.sum(1),
    "sum of short rows": lambda xp, v: v.rows.sum(1),
    "transposed copy": lambda xp, v: xp.ascontiguousarray(v.square.T),
    "cumsum": lambda xp, v: v.a.cumsum(0),
    "bincount": lambda xp, v: xp.bincount(v.levels, minlength=64),
    "histogram": lambda xp, v: xp.histogram(v.a, bins=256, range=(0, 1))[0],
    "matmul float32": lambda xp, v: v.p @ v.q,
    "matmul transposed": lambda xp, v: v.p.T @ v.q,
    "matmul float64": lambda xp, v: v.p64 @ v.q64,
}
TORCH_STYLE: dict[str, Operation] = NUMPY_STYLE | {
    "copy": lambda xp, v: v.a.clone(),
    "std": lambda xp, v: v.a.std(correction=0),
    "transposed copy": lambda xp, v: v.square.T.contiguous(),
    "histogram": lambda xp, v: xp.histc(v.a, bins=256, min=0, max=1),
}
JAX_STYLE: dict[str, Operation] = NUMPY_STYLE | {
    "transposed copy": lambda xp, v: v.square.T,
    "bincount": lambda xp, v: xp.bincount(v.levels, length=64),
}


@dataclass(frozen=True)
class Peer:
    """A library to compare with."""

    title: str
    xp: Any
    operations: dict[str, Operation]
    from_host: Callable[[Any], Any]
    to_host: Callable[[Any], Any]
    wait: Callable[[Any], object]

    def seconds(self, name: str, inputs: SimpleNamespace) -> float:
        """The median time of an operation, taken as `outsize bench` takes it."""

        def once() -> float:
            start = time.perf_counter()
            self.wait(self.operations[name](self.xp, inputs))
            return time.perf_counter() - start

        once()
        once()
        times: list[float] = []
        while len(times) < 5 or sum(times) < 0.2:
            times.append(once())
        return statistics.median(times)


def peers_for(device: str) -> list[Peer]:
    if device == "cpu":
        return [
            Peer(f"NumPy {np.__version__}", np, NUMPY_STYLE, np.asarray, np.asarray, lambda _: None)
        ]
    cupy, torch = importlib.import_module("cupy"), importlib.import_module("torch")

    def wait(_: Any) -> None:
        torch.cuda.synchronize()

    return [
        Peer(f"CuPy {cupy.__version__}", cupy, NUMPY_STYLE, cupy.asarray, cupy.asnumpy, wait),
        Peer(
            f"PyTorch {torch.__version__}",
            torch,
            TORCH_STYLE,
            partial(torch.as_tensor, device="cuda"),
            lambda tensor: tensor.cpu().numpy(),
            wait,
        ),
    ]


def jax_jit() -> Peer:
    jax = contenders.start_jax("cuda")

    def jitted(operation: Operation) -> Operation:
        compiled = jax.jit(lambda inputs: operation(jax.numpy, SimpleNamespace(**inputs)))
        return lambda _, v: compiled(vars(v))

    return Peer(
        f"JAX {jax.__version__} jit",
        jax.numpy,
        {name: jitted(operation) for name, operation in JAX_STYLE.items()},
        jax.numpy.asarray,
        np.asarray,
        jax.block_until_ready,
    )


def is_right(got: Any, want: Any) -> bool:
    """Integers must be equal, and floats right to float32's accuracy."""
    if got.shape != want.shape:
        return False
    if got.dtype.kind != "f":
        return bool(np.array_equal(got, want))
    return bool(np.abs(got - want).max() <= 1e-5 * np.abs(want).max())


def keep_least(least: dict[str, float], times: dict[str, float]) -> None:
    for name, seconds in times.items():
        least[name] = min(seconds, least.get(name, seconds))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("device", choices=["cpu", "cuda", "opencl"])
    parser.add_argument("--outsize", default="target/release/outsize", help="the binary to time")
    parser.add_argument("--elements", help="elements in each input")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each library takes")
    options = parser.parse_args()

    def outsize(*arguments: str) -> str:
        command = [options.outsize, "--device", options.device, *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def compute(program: str) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "result.npy")
            outsize("eval", program, "-o", str(path))
            return np.load(path)

    sizing = ["--elements", options.elements] if options.elements else []
    peers = peers_for(options.device) + ([] if options.device == "cpu" else [jax_jit()])
    host: dict[str, Any] = {}
    ours: dict[str, float] = {}
    times: list[dict[str, float]] = [{} for _ in peers]
    for _ in range(options.rounds):
        (report,) = json.loads(outsize("bench", "--json", *sizing))
        keep_least(ours, {row["name"]: row["seconds"] for row in report["operations"]})
        host = host or {name: compute(program) for name, program in report["inputs"].items()}
        for peer, least in zip(peers, times, strict=True):
            inputs = SimpleNamespace(**{name: peer.from_host(x) for name, x in host.items()})
            keep_least(least, {name: peer.seconds(name, inputs) for name in peer.operations})
    amounts = {row["name"]: row["rate"] * row["seconds"] for row in report["operations"]}

    judge = peers[0]
    exact = {name: judge.from_host(x) for name, x in host.items()}
    wide = SimpleNamespace(
        **{k: x.astype("f8") if x.dtype.kind == "f" else x for k, x in exact.items()}
    )
    setup = "; ".join(f"{name} = {program}" for name, program in report["inputs"].items())

    # The fastest copy by anyone is the measure of the memory.
    copy_rate = amounts["copy"] / min(least["copy"] for least in [ours, *times])
    print(
        f"{report['name']}, {report['elements']} elements; copy rate {copy_rate / 1e9:.0f} GB/s\n"
    )
    titles = [
        "ms",
        "outsize",
        "share of copy rate",
        *(peer.title for peer in peers),
        "best peer / outsize",
    ]
    print("| " + " | ".join([*titles, "result"]) + " |\n|---" + "|--:" * len(titles) + "|")
    all_right = True
    for operation in report["operations"]:
        name, seconds = operation["name"], ours[operation["name"]]
        want = judge.to_host(judge.operations[name](judge.xp, wide))
        right = is_right(compute(f"{setup}; {operation['program']}"), want)
        all_right &= right
        cells = [
            f"`{operation['program']}`",
            f"{seconds * 1e3:.3f}",
            f"{amounts[name] / seconds / copy_rate:.0%}" if operation["unit"] == "B/s" else "",
            *(f"{peer_times[name] * 1e3:.3f}" for peer_times in times),
            f"{min(peer_times[name] for peer_times in times) / seconds:.2f}",
            "right" if right else "WRONG",
        ]
        print("| " + " | ".join(cells) + " |", flush=True)
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
