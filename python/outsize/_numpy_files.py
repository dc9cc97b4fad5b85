"""Files that NumPy reads and writes for us, whose arrays must therefore fit in memory."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._intake import asarray
from ._native import Array
from ._types import ArrayLike

__all__ = ["fromfile", "genfromtxt", "loadtxt", "savetxt", "savez", "savez_compressed"]


def fromfile(file: Any, *args: Any, **kwargs: Any) -> Array:
    """Reads raw values with `numpy.fromfile`, whose parameters it takes."""
    return asarray(np.fromfile(file, *args, **kwargs))


def loadtxt(fname: Any, *args: Any, **kwargs: Any) -> Array:
    """Reads a table of numbers with `numpy.loadtxt`, whose parameters it takes."""
    return asarray(np.loadtxt(fname, *args, **kwargs))


def genfromtxt(fname: Any, *args: Any, **kwargs: Any) -> Array:
    """Reads a table of numbers with gaps with `numpy.genfromtxt`, whose parameters it takes."""
    return asarray(np.genfromtxt(fname, *args, **kwargs))


def savetxt(fname: Any, X: ArrayLike, *args: Any, **kwargs: Any) -> None:
    """Writes a table of numbers with `numpy.savetxt`, whose parameters it takes."""
    np.savetxt(fname, np.asarray(X), *args, **kwargs)


def savez(file: Any, *args: Any, **kwds: Any) -> None:
    """Writes arrays to one .npz file with `numpy.savez`, whose parameters it takes."""
    np.savez(file, *args, **kwds)


def savez_compressed(file: Any, *args: Any, **kwds: Any) -> None:
    """The same as `savez`, compressed."""
    np.savez_compressed(file, *args, **kwds)
