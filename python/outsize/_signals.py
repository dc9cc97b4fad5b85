"""Functions of samples on a grid."""

from __future__ import annotations

from typing import Any, Literal, SupportsIndex, TypeAlias

from ._arguments import call_one
from ._exchange import asarray
from ._native import Array, call, create
from ._types import ArrayLike, Axes

__all__ = ["convolve", "correlate", "diff", "gradient", "interp", "pad"]

Overlap: TypeAlias = Literal["full", "same", "valid"]


def diff(
    a: ArrayLike,
    n: SupportsIndex = 1,
    axis: SupportsIndex = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """The differences of neighbours along an axis, taken `n` times, after extending its ends."""
    return create("diff", a, n, axis, prepend, append)


def gradient(
    f: ArrayLike, *varargs: ArrayLike, axis: Axes | None = None, edge_order: Literal[1, 2] = 1
) -> Any:
    """The slope by central differences, over spacings or coordinates; a tuple for several axes."""
    spacings = (x if isinstance(x, int | float) else asarray(x) for x in varargs)
    return call("gradient", f, *spacings, axis=axis, edge_order=edge_order)


def pad(
    array: ArrayLike,
    pad_width: ArrayLike,
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = "constant",
    *,
    constant_values: ArrayLike | None = None,
) -> Array:
    """The array extended by a width, a pair (before, after), or a pair for each axis."""
    values = {} if constant_values is None else {"constant_values": constant_values}
    return create("pad", array, pad_width, mode, **values)


def convolve(a: ArrayLike, v: ArrayLike, mode: Overlap = "full") -> Array:
    """The convolution of two vectors."""
    return create("convolve", a, v, mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: Overlap = "valid") -> Array:
    """The cross-correlation of two vectors, with `v` conjugated."""
    return create("correlate", a, v, mode)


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
