"""Arrays from files and to them."""

from __future__ import annotations

import errno
import os
from pathlib import Path
from typing import IO, Literal, TypeAlias

import numpy as np

from . import _native
from ._exchange import asarray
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
    try:
        return _native.load(path)
    except OSError as failure:
        raise _diagnosis(path, path, os.R_OK) or failure from None


def save(path: File, x: ArrayLike, allow_pickle: bool = True) -> None:
    """Writes a `.npy` file, and adds that suffix to a name that has no format's.

    A pending array goes to the file as it is computed, and stays pending. The file appears only
    once it is whole. For an open file, all the values are brought into memory first.
    """
    x = asarray(x)
    if not isinstance(path, str | bytes | os.PathLike):
        np.save(path, np.array(x))
        return
    path = os.fsdecode(path)
    if not path.lower().endswith(_FORMATS):
        path += ".npy"
    try:
        _native.save(path, x)
    except OSError as failure:
        needed = path if os.path.exists(path) else Path(path).parent
        raise _diagnosis(path, needed, os.W_OK) or failure from None


def _diagnosis(path: str, needed: str | Path, access: int) -> OSError | None:
    """What `open` would raise, if anything. It cannot be asked, since it waits on a pipe."""
    try:
        os.stat(needed)
    except OSError as failure:
        return OSError(failure.errno, failure.strerror, path)
    if os.path.isdir(path):
        return OSError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if not os.access(needed, access):
        return OSError(errno.EACCES, os.strerror(errno.EACCES), path)
    return None
