"""Medians and quantiles. The input is never changed, whatever `overwrite_input` allows."""

from __future__ import annotations

from typing import Literal, TypeAlias

from ._arguments import call_one, call_reduction
from ._native import Array
from ._types import ArrayLike, Axes

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

Method: TypeAlias = Literal["linear", "lower", "higher", "nearest", "midpoint"]


def median(
    a: ArrayLike,
    axis: Axes | None = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """The middle value, or the mean of the two in the middle."""
    return call_reduction("median", a, axis, keepdims=keepdims, out=out)


def nanmedian(
    a: ArrayLike,
    axis: Axes | None = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """The median of the values that are not NaN."""
    return call_reduction("nanmedian", a, axis, keepdims=keepdims, out=out)


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes | None = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
) -> Array:
    """The value below which a share `q` of the values lies, for `q` from 0 to 1."""
    return call_one("quantile", a, q, axis, method=method, keepdims=keepdims, out=out)


def percentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes | None = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
) -> Array:
    """The value below which `q` percent of the values lie."""
    return call_one("percentile", a, q, axis, method=method, keepdims=keepdims, out=out)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes | None = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
) -> Array:
    """`quantile` of the values that are not NaN."""
    return call_reduction("nanquantile", a, q, axis, method=method, keepdims=keepdims, out=out)


def nanpercentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes | None = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
) -> Array:
    """`percentile` of the values that are not NaN."""
    return call_reduction("nanpercentile", a, q, axis, method=method, keepdims=keepdims, out=out)
