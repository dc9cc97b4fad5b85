"""Differences, slopes, integrals and interpolation of sampled functions."""

from __future__ import annotations

from typing import Any, Literal, SupportsIndex

from ._arguments import call_one
from ._intake import asarray
from ._native import Array, call, create
from ._types import ArrayLike, Axes

__all__ = ["diff", "ediff1d", "gradient", "interp", "trapezoid"]


def diff(
    a: ArrayLike,
    n: SupportsIndex = 1,
    axis: SupportsIndex = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """The differences of neighbours along an axis, taken `n` times, after extending its ends."""
    return create("diff", a, n, axis, prepend, append)


def ediff1d(
    ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None
) -> Array:
    """The differences between neighbours in the flattened array, with more values at its ends."""
    return call_one("ediff1d", ary, to_end, to_begin)


def gradient(
    f: ArrayLike, *varargs: ArrayLike, axis: Axes | None = None, edge_order: Literal[1, 2] = 1
) -> Any:
    """The slope by central differences, over spacings or coordinates; a tuple for several axes."""
    spacings = (x if isinstance(x, int | float) else asarray(x) for x in varargs)
    return call("gradient", f, *spacings, axis=axis, edge_order=edge_order)


def trapezoid(
    y: ArrayLike, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: SupportsIndex = -1
) -> Array:
    """The integral by the trapezoidal rule, of samples at the points `x` or else `dx` apart."""
    return call_one("trapezoid", y, x, dx, axis)


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: complex | None = None,
    right: complex | None = None,
    period: float | None = None,
) -> Array:
    """The values at `x` of the straight lines between points whose `xp` increase."""
    return call_one("interp", x, xp, fp, left, right, period)
