"""Times whole programs in outsize and its peers, and checks every result against NumPy's.

    python bench/programs.py cpu                   # beside NumPy and JAX jit, at the "cpu" size
    python bench/programs.py cuda                  # beside CuPy, PyTorch, torch.compile and JAX jit
    python bench/programs.py cuda --tables first   # what compiling adds to a first call
    python bench/programs.py cuda --tables auto    # `auto` beside each device, from NumPy to NumPy

Times are medians of warmed calls by the wall clock, waiting for the device, with one library at
work at a time. Peers take turns, since a machine's speed drifts, and each keeps its best round. One
that fails, is wrong or takes too long to compile gets a dash and a note. The exit status is 1 if
outsize does.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from multiprocessing.pool import AsyncResult, Pool
from pathlib import Path

import trials
from more_workloads import MORE_WORKLOADS
from workloads import WORKLOADS, Size

# Seconds, by program and then by column. What failed is missing.
Table = dict[str, dict[str, float]]

EAGER = {"cpu": ["numpy"], "cuda": ["cupy", "torch"]}
COMPILERS = {"cpu": ["jax on cpu"], "cuda": ["torch.compile", "jax on cuda"]}
OURS = "outsize"
# For any one measurement.
PATIENCE = 120.0


def new_worker(processes: int | None = 1) -> Pool:
    return multiprocessing.get_context("spawn").Pool(processes)


class Run:
    """The measurements of some programs on one machine."""

    def __init__(self, folder: Path, programs: list[str], device: str, size: Size) -> None:
        self.folder, self.programs, self.device = folder, programs, device
        self.has_failed = False
        self._pool = new_worker(None)
        self._pool.starmap(trials.store_inputs, [(folder, name, size) for name in programs], 1)
        jobs = [(folder, name) for name in programs]
        self.answers = self._pool.starmap_async(trials.store_answers, jobs, 1)
        self._pool.close()

    def peers(self, compile_seconds: float, rounds: int) -> Table:
        """With inputs on the device. The compilers all compile at once, before anything is timed."""
        compilers = [(name, peer) for name in self.programs for peer in COMPILERS[self.device]]
        workers = {pair: new_worker() for pair in compilers}
        compiling = {
            pair: worker.apply_async(trials.attempt, (trials.compile_ahead, self.folder, *pair))
            for pair, worker in workers.items()
        }
        deadline = time.monotonic() + compile_seconds
        for pair, job in compiling.items():
            if not self._outcome(job, max(0.0, deadline - time.monotonic()), *pair):
                workers.pop(pair).terminate()

        shared = {library: new_worker() for library in [self.device, *EAGER[self.device]]}
        workers |= {(name, one): shared[one] for name in self.programs for one in shared}
        titles = {pair: worker.apply(trials.title, pair[1:]) for pair, worker in workers.items()}
        table: Table = {name: {} for name in self.programs}
        for name in self.programs:
            for library in [*shared, *COMPILERS[self.device]] * rounds:
                if worker := workers.get((name, library)):
                    title, row = titles[name, library], table[name]
                    for seconds in self._measure(worker, trials.resident, name, library):
                        row[title] = min(seconds, row.get(title, seconds))
        for worker in workers.values():
            worker.terminate()
        return table

    def first_calls(self) -> Table:
        """Each in a new process. The first leaves the cache that the second finds."""
        table: Table = {name: {} for name in self.programs}
        for name in self.programs:
            shutil.rmtree(trials.cache_of(self.folder, name), ignore_errors=True)
            for column in ("Empty caches", "Disk cache"):
                with new_worker() as worker:
                    for seconds in self._measure(worker, trials.first_call, name, self.device):
                        table[name][column] = seconds
        return table

    def placements(self) -> Table:
        """In one process, so that the GPU is running for `auto` as it is when it is named."""
        table: Table = {name: {} for name in self.programs}
        with new_worker() as worker:
            for name in self.programs:
                for device in dict.fromkeys([self.device, "cpu", "auto"]):
                    for seconds in self._measure(worker, trials.host_to_host, name, device):
                        table[name][device] = seconds
        return table

    def _measure(
        self, worker: Pool, trial: Callable[[Path, str, str], float], program: str, library: str
    ) -> list[float]:
        self.answers.get()
        job = worker.apply_async(trials.attempt, (trial, self.folder, program, library))
        # To go on after a time-out would be to time the others beside this job.
        job.get(PATIENCE)
        return self._outcome(job, 0.0, program, library)

    def _outcome(
        self, job: AsyncResult[float | str], patience: float, program: str, library: str
    ) -> list[float]:
        """One time, or none and a note."""
        job.wait(patience)
        outcome = job.get() if job.ready() else "it took too long"
        if not isinstance(outcome, str):
            return [outcome]
        self.has_failed |= library in ("cpu", "cuda", "auto")
        print(f"{program}, {library}: {outcome}", flush=True)
        return []


def speed_up(row: dict[str, float], ours: str, others: Iterable[str]) -> float | None:
    """How many times as fast one column is as the fastest of some others."""
    rivals = [row[other] for other in others if other in row and other != ours]
    return min(rivals) / row[ours] if rivals and ours in row else None


def columns_of(table: Table) -> list[str]:
    return list(dict.fromkeys(column for row in table.values() for column in row))


def show(table: Table, ours: str | None, rivals: dict[str, list[str]]) -> None:
    """Prints milliseconds, and the speed-ups of `ours` over each group of `rivals`."""
    columns = columns_of(table)
    print("\n| ms | " + " | ".join([*columns, *rivals]) + " |")
    print("|---" + "|--:" * (len(columns) + len(rivals)) + "|")
    ratios: dict[str, list[float]] = {title: [] for title in rivals}
    for name, row in table.items():
        cells = [f"{float(f'{row[one] * 1e3:.3g}'):g}" if one in row else "-" for one in columns]
        for title, others in rivals.items():
            ratio = speed_up(row, ours or "", others)
            ratios[title] += [ratio] if ratio else []
            cells.append(f"{ratio:.2f}" if ratio else "-")
        print(f"| `{name}` | " + " | ".join(cells) + " |")
    if rivals:
        means = [
            f"{statistics.geometric_mean(each):.2f}" if each else "-" for each in ratios.values()
        ]
        print("| Geometric mean |" + " |" * len(columns) + " " + " | ".join(means) + " |")
    sys.stdout.flush()


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument(
        "--tables", nargs="*", choices=["peers", "first", "auto"], default=["peers"]
    )
    parser.add_argument("--size", choices=["tiny", "cpu", "gpu"], help="by default, the device's")
    parser.add_argument("--more", action="store_true", help="the programs of more_workloads.py")
    parser.add_argument("--only", nargs="+", choices=trials.PROGRAMS, metavar="PROGRAM")
    parser.add_argument("--compile-seconds", type=float, default=240, help="for all the compilers")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each peer takes")
    parser.add_argument("--json", type=Path, help="also write the peers' table there, for chart.py")
    parser.add_argument("--keep", type=Path, help="a folder in which runs share inputs and answers")
    options = parser.parse_args()
    programs = options.only or list(MORE_WORKLOADS if options.more else WORKLOADS)
    size: Size = options.size or ("cpu" if options.device == "cpu" else "gpu")

    with tempfile.TemporaryDirectory() as folder:
        run = Run(Path(options.keep or folder, size), programs, options.device, size)
        if "peers" in options.tables:
            table = run.peers(options.compile_seconds, options.rounds)
            columns = columns_of(table)
            eager = [one for one in columns if one.startswith(("NumPy", "PyTorch"))]
            show(
                table,
                OURS,
                {f"Over {one.split()[0]}": [one] for one in eager} | {"Over the fastest": columns},
            )
            if options.json:
                options.json.write_text(json.dumps(table))
        if "first" in options.tables:
            show(run.first_calls(), None, {})
        if "auto" in options.tables:
            show(run.placements(), "auto", {"Over the faster": ["cpu", "cuda"]})
        run.answers.get()
    return int(run.has_failed)


if __name__ == "__main__":
    sys.exit(main())
