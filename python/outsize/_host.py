"""Functions that hand their work to NumPy or to Python code, and so need all of it in memory."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ._exchange import asarray
from ._native import Array
from ._types import ArrayLike, DTypeLike

__all__ = [
    "array2string", "frombuffer", "fromfile", "fromiter", "genfromtxt", "loadtxt", "ndenumerate",
    "savetxt", "savez", "savez_compressed", "vectorize",
]  # fmt: skip


def _on_host(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, Array) else value


def _with_host_arrays(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return function(*map(_on_host, args), **{name: _on_host(x) for name, x in kwargs.items()})


def fromiter(iter: Iterable[Any], dtype: DTypeLike, count: int = -1) -> Array:
    """A vector of the items of an iterable, or of the first `count`."""
    return asarray(np.fromiter(iter, dtype, count))


def frombuffer(buffer: Any, dtype: DTypeLike = float, count: int = -1, offset: int = 0) -> Array:
    """A vector that shares a buffer's bytes, unless they are misaligned or byte-swapped."""
    values = np.frombuffer(buffer, dtype, count, offset)
    return asarray(values, copy=False if values.flags.aligned and values.dtype.isnative else None)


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
    np.savetxt(fname, _on_host(X), *args, **kwargs)


def savez(file: Any, *args: ArrayLike, **kwds: Any) -> None:
    """Writes arrays to one .npz file with `numpy.savez`, whose parameters it takes."""
    _with_host_arrays(np.savez, file, *args, **kwds)


def savez_compressed(file: Any, *args: ArrayLike, **kwds: Any) -> None:
    """The same as `savez`, compressed."""
    _with_host_arrays(np.savez_compressed, file, *args, **kwds)


def array2string(a: ArrayLike, *args: Any, **kwargs: Any) -> str:
    """The values as text from `numpy.array2string`, whose parameters it takes."""
    return np.array2string(np.asarray(a), *args, **kwargs)


def ndenumerate(arr: ArrayLike) -> np.ndenumerate[Any]:
    """An iterator over pairs of an index and the element there."""
    return np.ndenumerate(np.asarray(arr))


def vectorize(
    pyfunc: Callable[..., Any] | None = None, *args: Any, **kwargs: Any
) -> Callable[..., Any]:
    """`numpy.vectorize`, returning arrays. It is a Python loop: nothing is lazy, fused or fast."""
    if pyfunc is None:
        return functools.partial(vectorize, **kwargs)
    loop = np.vectorize(pyfunc, *args, **kwargs)

    @functools.wraps(pyfunc)
    def vectorized(*operands: Any, **keywords: Any) -> Array | tuple[Array, ...]:
        result = _with_host_arrays(loop, *operands, **keywords)
        return tuple(map(asarray, result)) if isinstance(result, tuple) else asarray(result)

    return vectorized
