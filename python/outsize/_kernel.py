"""A user's own CUDA kernel."""

from __future__ import annotations

import operator
import os
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, SupportsIndex

from . import _native
from ._kernel_arguments import Arguments, Output
from ._os_errors import diagnosing
from ._tools import Report
from ._types import Shape

__all__ = ["Advice", "CheckReport", "Finding", "Kernel"]

_FILE_NAME = re.compile(r"[^\n{}]*\.(cu|cuh|ptx)")


@dataclass(frozen=True)
class Finding:
    """A fault, with all its repeats.

    kind: such as "race" or "out-of-bounds".
    file, line: the place at fault, if one is.
    related_lines: others of that file that have a part in it.
    message: all that is known of it, ending with `help`, the likely fix.
    """

    kind: str
    file: str | None
    line: int | None
    related_lines: list[int]
    message: str
    help: str


@dataclass(frozen=True)
class Advice:
    """A line that is right but slow: it takes `factor` times the least memory transactions."""

    kind: str
    file: str | None
    line: int | None
    factor: float
    message: str
    help: str


@dataclass(frozen=True, repr=False)
class CheckReport(Report):
    """All that a check found. It prints as `outsize check` does.

    findings: what is wrong, with the root cause first.
    gaps: why some of the launch was not checked.
    printed: what the kernel printed.
    """

    findings: list[Finding]
    advice: list[Advice]
    gaps: list[str]
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    printed: str
    _text: str

    @property
    def complete(self) -> bool:
        """Whether every thread was followed to its end."""
        return not self.gaps

    @property
    def clean(self) -> bool:
        """Whether it is complete and found nothing."""
        return self.complete and not self.findings


class Kernel:
    """A `__global__` function in CUDA C++, or an entry in PTX. It is compiled when first needed.

    source: the text, which may be a whole program, or the path of a file with it.
    name: which kernel, if there are several; a template with its arguments, as "sum<float, 256>".
    options: for NVRTC, such as "-DTILE=16" or "--use_fast_math".
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        name: str | None = None,
        *,
        options: str | Iterable[str] = (),
    ) -> None:
        options = options.split() if isinstance(options, str) else list(options)
        if isinstance(source, str) and not _FILE_NAME.fullmatch(source):
            self._compiled = _native.Kernel(source, name, options)
        else:
            with diagnosing(os.fspath(source), os.R_OK):
                self._compiled = _native.Kernel(Path(source), name, options)

    def __repr__(self) -> str:
        return repr(self._compiled)

    @staticmethod
    def output(array: object, /) -> Output:
        """Marks an argument that the kernel should fill, and whose old values it does not need.

        They are not copied, and what a launch leaves unwritten becomes zero. A check reports such
        elements, and reads of them.
        """
        return Output(array)

    def __call__(
        self,
        *args: object,
        grid: Shape | None = None,
        block: Shape | None = None,
        threads: Shape | None = None,
        shared: SupportsIndex = 0,
        budget: int | None = None,
    ) -> None:
        """Runs it on a CUDA GPU, or else in a simulator, and waits.

        args: one for each parameter. An array of any library reaches the kernel dense and in
            row-major order, and gets what the kernel writes. A number takes its parameter's type,
            None is a null pointer, and a struct is bytes or a structured NumPy scalar.
        grid, block: as in `kernel<<<grid, block>>>`, each of one to three extents.
        threads: instead, at least so many threads along each axis, in blocks chosen for you.
        shared: each block's bytes of dynamic shared memory.
        budget: how many instructions, each of a whole warp, the simulator runs before it gives up.

        If it goes wrong as it runs, `KernelFault` is raised and no array changes.
        """
        shape, arguments = _shape(grid, block, threads, shared), Arguments(args)
        passed = arguments.bind(self._compiled.roles(arguments.arrays, False))
        launched = self._compiled.launch(arguments.arrays, passed, shape, budget)
        _warn(launched["warnings"])
        print(end=launched["printed"])
        arguments.write_back(launched["results"], launched["parameters"])

    def check(
        self,
        *args: object,
        grid: Shape | None = None,
        block: Shape | None = None,
        threads: Shape | None = None,
        shared: SupportsIndex = 0,
        budget: int | None = None,
        quick: bool = False,
    ) -> CheckReport:
        """Simulates that same call, and reports what is wrong. It needs no GPU, and changes no array.

        quick: check only the first, last and edge blocks.
        """
        shape = _shape(grid, block, threads, shared)
        passed = Arguments(args).bind(self._compiled.roles([], True))
        found: dict[str, Any] = self._compiled.check(passed, shape, budget, quick)
        _warn(found.pop("warnings"))
        found["findings"] = [Finding(**finding) for finding in found["findings"]]
        found["advice"] = [Advice(**advice) for advice in found["advice"]]
        return CheckReport(**found)


def _shape(
    grid: Shape | None, block: Shape | None, threads: Shape | None, shared: SupportsIndex
) -> tuple[list[int], list[int] | None, int]:
    if operator.index(shared) < 0:
        raise ValueError(f"shared is a number of bytes, and cannot be {shared}")
    if threads is not None and grid is None and block is None:
        return _extents("threads", threads), None, operator.index(shared)
    if threads is None and grid is not None and block is not None:
        return _extents("grid", grid), _extents("block", block), operator.index(shared)
    raise TypeError(
        "give either grid and block, or threads, as in kernel(x, n, grid=4, block=256) or "
        "kernel(x, n, threads=n)"
    )


def _extents(name: str, given: Any) -> list[int]:
    has_several = isinstance(given, Iterable) and getattr(given, "ndim", 1) > 0
    extents = [operator.index(extent) for extent in (given if has_several else [given])]
    if not 1 <= len(extents) <= 3 or min(extents) < 0:
        raise ValueError(f"{name} is one to three extents, none negative, not {given!r}")
    return [*extents, 1, 1][:3]


def _warn(of_compiler: list[str]) -> None:
    for warning in of_compiler:
        warnings.warn(warning.rstrip(), RuntimeWarning, stacklevel=3)
