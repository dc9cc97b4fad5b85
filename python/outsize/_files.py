"""Arrays from files and to them."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
from collections.abc import Iterator
from typing import IO, Literal, TypeAlias

import numpy as np

from . import _native
from ._arguments import host_value
from ._intake import asarray
from ._native import Array
from ._types import ArrayLike

__all__ = ["load", "save"]

File: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes] | IO[bytes]

# These are left for the engine to write or refuse. Any other suffix is part of a name.
_FORMATS = (".npy", ".npz", ".mat", ".h5", ".hdf5", ".csv", ".tsv", ".txt")


def load(
    path: File,
    name: str | None = None,
    *,
    mmap_mode: Literal["r", "c"] | None = None,
    allow_pickle: bool = False,
) -> Array:
    """The array in a `.npy` file. Only the parts that are used are read, when they are used.

    The file must not be changed meanwhile, though `save` may replace it. An open file is read at
    once. Writes to the array never reach the file, and no pickle is ever loaded.
    """
    if name is not None:
        raise ValueError(f"only .npy files can be read, and their one array has no name: {name!r}")
    if mmap_mode not in (None, "r", "c"):
        raise ValueError(f"writes never reach a loaded file, so mmap_mode cannot be {mmap_mode!r}")
    if not isinstance(path, str | bytes | os.PathLike):
        return asarray(np.lib.format.read_array(path))
    path = os.fsdecode(path)
    with diagnosing(path, os.R_OK):
        return _native.load(path)


def save(path: File, x: ArrayLike, allow_pickle: bool = True) -> None:
    """Writes a `.npy` file, and adds that suffix to a name that has no format's.

    A pending array goes to the file as it is computed, and stays pending. The file appears only
    once it is whole. For an open file, all the values are brought into memory first.
    """
    x = asarray(x)
    if not isinstance(path, str | bytes | os.PathLike):
        np.save(path, host_value(x))
        return
    path = os.fsdecode(path)
    if not path.lower().endswith(_FORMATS):
        path += ".npy"
    with diagnosing(path, os.W_OK):
        _native.save(path, x)


@contextlib.contextmanager
def diagnosing(path: str, access: int) -> Iterator[None]:
    """Turns the engine's plain OSError into the one that `open` would raise, if it would."""
    try:
        yield
    except OSError:
        if code := _obstacle(path, access):
            raise OSError(code, os.strerror(code), path) from None
        raise


def _obstacle(path: str, access: int) -> int | None:
    """An errno. `open` itself cannot be asked, since it would wait on a pipe or empty a file."""
    try:
        is_folder = stat.S_ISDIR(os.stat(path).st_mode)
    except OSError as failure:
        folder = os.path.dirname(path) or os.curdir
        if access == os.W_OK and failure.errno == errno.ENOENT and os.path.isdir(folder):
            return None if os.access(folder, access) else errno.EACCES
        return failure.errno
    if is_folder:
        return errno.EISDIR
    return None if os.access(path, access) else errno.EACCES
