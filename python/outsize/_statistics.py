"""Bins and histograms, weighted means and covariances."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from ._arguments import call_many, call_one
from ._native import Array, call, create
from ._types import ArrayLike, Axes, DTypeLike

__all__ = [
    "average", "bincount", "corrcoef", "cov", "digitize", "histogram", "histogram2d",
    "histogram_bin_edges",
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


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Array:
    """The number of each value's bin, counting from 0 before the first of the edges `bins`."""
    return call_one("digitize", x, bins, right)
