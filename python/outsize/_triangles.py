"""Diagonals and triangles of matrices."""

from __future__ import annotations

from typing import SupportsIndex

from ._arguments import call_many, call_reduction
from ._intake import asarray
from ._native import Array, create, view
from ._types import ArrayLike, DTypeLike
from ._views import ravel, shape

__all__ = [
    "diag", "diag_indices", "diag_indices_from", "diagflat", "diagonal", "fill_diagonal", "trace",
    "tri", "tril", "tril_indices", "tril_indices_from", "triu", "triu_indices", "triu_indices_from",
]  # fmt: skip


def diagonal(
    a: ArrayLike, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1
) -> Array:
    """A read-only view of a diagonal in the plane of two axes, which becomes the last axis."""
    return view("diagonal", a, offset, axis1, axis2)


def trace(
    a: ArrayLike,
    offset: SupportsIndex = 0,
    axis1: SupportsIndex = 0,
    axis2: SupportsIndex = 1,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The sum of a diagonal in the plane of two axes."""
    return call_reduction("trace", a, offset, axis1, axis2, dtype=dtype, out=out)


def diag(v: ArrayLike, k: SupportsIndex = 0) -> Array:
    """Diagonal `k` of a matrix, or the matrix that has a vector there."""
    v = asarray(v)
    return diagonal(v, k) if v.ndim == 2 else create("diag", v, k)


def diagflat(v: ArrayLike, k: SupportsIndex = 0) -> Array:
    """The matrix that has all the elements of `v` on diagonal `k`."""
    return diag(ravel(v), k)


def tril(m: ArrayLike, k: SupportsIndex = 0) -> Array:
    """The matrices with zeros above diagonal `k`."""
    return create("tril", m, k)


def triu(m: ArrayLike, k: SupportsIndex = 0) -> Array:
    """The matrices with zeros below diagonal `k`."""
    return create("triu", m, k)


def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = float) -> Array:
    """An `N` by `M` matrix with ones up to diagonal `k` and zeros above."""
    return tril(create("ones", (N, N if M is None else M), dtype), k)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The rows and columns of an `n` by `m` matrix's elements up to diagonal `k`."""
    return call_many("nonzero", tri(n, m, k, bool))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The rows and columns of an `n` by `m` matrix's elements from diagonal `k` up."""
    return call_many("nonzero", ~tri(n, m, k - 1, bool))


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """The indices of the main diagonal of an array whose extents are all `n`."""
    return (create("arange", n),) * ndim


def tril_indices_from(arr: ArrayLike, k: int = 0) -> tuple[Array, ...]:
    """`tril_indices` for the shape of a matrix."""
    rows, columns = shape(arr)
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: ArrayLike, k: int = 0) -> tuple[Array, ...]:
    """`triu_indices` for the shape of a matrix."""
    rows, columns = shape(arr)
    return triu_indices(rows, k, columns)


def diag_indices_from(arr: ArrayLike) -> tuple[Array, ...]:
    """`diag_indices` for the shape of an array."""
    extents = shape(arr)
    if len(extents) < 2 or len(set(extents)) > 1:
        raise ValueError(f"a main diagonal needs two or more equal extents, not {extents}")
    return diag_indices(extents[0], len(extents))


def fill_diagonal(a: Array, val: ArrayLike, wrap: bool = False) -> None:
    """Writes the main diagonal. With `wrap`, a tall matrix's starts again after a blank row."""
    if a.ndim != 2:
        diag_indices_from(a)  # Raises unless the extents are equal.
    step = sum(a.shape[1] ** power for power in range(a.ndim))
    a.flat[: None if wrap else a.shape[1] ** a.ndim : step] = val
