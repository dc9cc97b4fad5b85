"""Reductions and running totals that pass over NaN."""

from __future__ import annotations

from typing import SupportsIndex

from ._arguments import call_one, call_reduction
from ._native import Array
from ._reductions import lost_degrees
from ._types import ArrayLike, Axes, DTypeLike

__all__ = [
    "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmin", "nanprod",
    "nanstd", "nansum", "nanvar",
]  # fmt: skip


def nansum(
    a: ArrayLike,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Array:
    """The sum, with NaN as 0."""
    return call_reduction("nansum", a, axis, dtype=dtype, keepdims=keepdims, out=out)


def nanprod(
    a: ArrayLike,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Array:
    """The product, with NaN as 1."""
    return call_reduction("nanprod", a, axis, dtype=dtype, keepdims=keepdims, out=out)


def nanmean(
    a: ArrayLike,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Array:
    """The mean of the values that are not NaN."""
    return call_reduction("nanmean", a, axis, dtype=dtype, keepdims=keepdims, out=out)


def nanmin(
    a: ArrayLike, axis: Axes | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The least value that is not NaN, or NaN if there is none."""
    return call_reduction("nanmin", a, axis, keepdims=keepdims, out=out)


def nanmax(
    a: ArrayLike, axis: Axes | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The greatest value that is not NaN, or NaN if there is none."""
    return call_reduction("nanmax", a, axis, keepdims=keepdims, out=out)


def nanargmin(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    out: Array | None = None,
    *,
    keepdims: bool = False,
) -> Array:
    """The position of the first least value that is not NaN."""
    return call_one("nanargmin", a, axis, keepdims=keepdims, out=out)


def nanargmax(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    out: Array | None = None,
    *,
    keepdims: bool = False,
) -> Array:
    """The position of the first greatest value that is not NaN."""
    return call_one("nanargmax", a, axis, keepdims=keepdims, out=out)


def nanvar(
    a: ArrayLike,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
) -> Array:
    """The variance of the values that are not NaN."""
    ddof = lost_degrees(ddof, correction)
    return call_reduction("nanvar", a, axis, dtype=dtype, ddof=ddof, keepdims=keepdims, out=out)


def nanstd(
    a: ArrayLike,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
) -> Array:
    """The standard deviation of the values that are not NaN."""
    ddof = lost_degrees(ddof, correction)
    return call_one("nanstd", a, axis, dtype, ddof=ddof, keepdims=keepdims, out=out)


def nancumsum(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The running sum, with NaN as 0."""
    return call_reduction("nancumsum", a, axis, dtype=dtype, out=out)


def nancumprod(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The running product, with NaN as 1."""
    return call_reduction("nancumprod", a, axis, dtype=dtype, out=out)
