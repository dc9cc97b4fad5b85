"""Histograms, weighted means, covariances and comparisons of whole arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from ._arguments import call_many, call_one
from ._native import Array, call, create
from ._types import ArrayLike, Axes, DTypeLike
from ._views import broadcast_arrays

__all__ = [
    "allclose", "array_equal", "array_equiv", "average", "bincount", "corrcoef", "cov", "histogram",
    "histogram2d", "histogram_bin_edges", "isclose",
]  # fmt: skip


def bincount(
    x: ArrayLike, /, weights: ArrayLike | None = None, minlength: SupportsIndex = 0
) -> Array:
    """How often each integer from 0 up occurs, or the sum of its weights."""
    return create("bincount", x, weights, minlength)


def histogram(
    a: ArrayLike,
    bins: ArrayLike | str = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, ...]:
    """The counts in each bin, and the bins' edges.

    `bins` is a number of equal bins, their edges, or the name of one of NumPy's rules for choosing
    that number. NumPy applies the rule, so it needs the whole array in memory.
    """
    if isinstance(bins, str):
        if weights is not None:
            raise TypeError(f"the rule {bins!r} cannot choose bins for weighted values")
        rule: Any = bins
        bins = np.histogram_bin_edges(np.asarray(a), rule, range).size - 1
    return call_many("histogram", a, bins, range, density, weights)


def histogram_bin_edges(
    a: ArrayLike,
    bins: ArrayLike | str = 10,
    range: tuple[float, float] | None = None,
    weights: ArrayLike | None = None,
) -> Array:
    """The edges that `histogram` gives."""
    return histogram(a, bins, range, weights=weights)[1]


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: ArrayLike = 10,
    range: Sequence[Sequence[float] | None] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, ...]:
    """The counts of points in each cell of a grid, and its edges along `x` and along `y`."""
    return call_many("histogram2d", x, y, bins, range, density, weights)


def average(
    a: ArrayLike,
    axis: Axes | None = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean. With `returned`, a pair of it and the sum of the weights."""
    return call("average", a, axis, weights, returned, keepdims=keepdims)


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """The covariance of each pair of rows of `m` and `y`, or of columns if not `rowvar`."""
    return create("cov", m, y, rowvar, bias, ddof, dtype=dtype)


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> Array:
    """Pearson's correlation of each pair of rows of `x` and `y`, or of columns if not `rowvar`."""
    return call_one("corrcoef", x, y, rowvar, dtype=dtype)


def isclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-5,
    atol: ArrayLike = 1e-8,
    equal_nan: bool = False,
) -> Array:
    """Whether each element of `a` is within `atol + rtol * abs(b)` of that of `b`."""
    return call_one("isclose", a, b, rtol, atol, equal_nan)


def allclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-5,
    atol: ArrayLike = 1e-8,
    equal_nan: bool = False,
) -> bool:
    """Whether `isclose` is true everywhere."""
    return bool(call_one("allclose", a, b, rtol, atol, equal_nan))


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Whether two arrays have the same shape and the same values."""
    return bool(call_one("array_equal", a1, a2, equal_nan))


def array_equiv(a1: ArrayLike, a2: ArrayLike) -> bool:
    """Whether two arrays can be broadcast together, and then have the same values."""
    try:
        a1, a2 = broadcast_arrays(a1, a2)
    except ValueError:
        return False
    return array_equal(a1, a2)
