"""Settings."""

import operator
import os
import threading
from typing import Self, SupportsIndex

from . import _native

__all__ = ["config"]

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.after_fork)


class config:
    """Changes settings from now on or, in a `with` statement, until the block ends.

    What is left out stays as it was, and begins as its `OUTSIZE_...` variable says. Each thread has
    its own settings, and follows the main thread's until it changes them.

    device: "auto", "cpu", "cuda[:N]" or "opencl[:N]". Arrays made meanwhile remember it.
    memory, device_memory: the budgets of RAM and of each GPU, as bytes or such as "512MiB".
    spill_dir: the folder for what fits in neither.
    tile_limit: for testing, the most bytes in a tile.

    Budgets apply when values are computed, so `eval` or read them inside the block.
    """

    __module__ = "outsize"

    def __init__(
        self,
        *,
        device: str | None = None,
        memory: SupportsIndex | float | str | None = None,
        device_memory: SupportsIndex | float | str | None = None,
        spill_dir: str | os.PathLike[str] | None = None,
        tile_limit: SupportsIndex | float | str | None = None,
    ) -> None:
        sizes = [_size(size) for size in (memory, device_memory, tile_limit)]
        self._own = _native.configure(device, sizes, spill_dir)
        self._before = {threading.get_ident(): _swap(self._own)}
        self._outer: dict[int, list[_native.Settings | None]] = {}

    def __enter__(self) -> Self:
        thread = threading.get_ident()
        # The thread that made it has had it in force since then.
        outer = self._before.pop(thread) if thread in self._before else _swap(self._own)
        self._outer.setdefault(thread, []).append(outer)
        return self

    def __exit__(self, *exception: object) -> None:
        _swap(self._outer[threading.get_ident()].pop())


def _swap(settings: _native.Settings | None) -> _native.Settings | None:
    return _native.restore(settings, threading.current_thread() is threading.main_thread())


def _size(size: SupportsIndex | float | str | None) -> str | None:
    if size is None or isinstance(size, str):
        return size
    return f"{size:.0f}" if isinstance(size, float) else str(operator.index(size))
