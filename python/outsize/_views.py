"""Shapes, and the same elements in other arrangements. Writes to a view show in its source."""

from __future__ import annotations

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ._arguments import described, require
from ._intake import asarray
from ._native import Array, view
from ._types import ArrayLike, Axes, Shape

__all__ = [
    "atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "broadcast_to", "expand_dims",
    "flip", "fliplr", "flipud", "matrix_transpose", "may_share_memory", "moveaxis", "ndim",
    "permute_dims", "ravel", "reshape", "rollaxis", "rot90", "shape", "shares_memory", "size",
    "squeeze", "swapaxes", "transpose", "unstack",
]  # fmt: skip


def shape(a: ArrayLike) -> tuple[int, ...]:
    """The extent of each axis."""
    return described(a).shape


def ndim(a: ArrayLike) -> int:
    """The number of axes."""
    return described(a).ndim


def size(a: ArrayLike, axis: int | tuple[int, ...] | None = None) -> int:
    """The number of elements, in all or along some axes."""
    a = described(a)
    if axis is None:
        return a.size
    return math.prod(a.shape[own] for own in normalize_axis_tuple(axis, a.ndim))


def reshape(
    a: ArrayLike, /, shape: Shape, order: Literal["C", "F"] = "C", *, copy: bool | None = None
) -> Array:
    """The elements in another shape, in which one extent may be -1. A view where possible."""
    if order == "F":
        backwards = shape[::-1] if isinstance(shape, tuple | list) else np.flip(np.asarray(shape))
        return transpose(view("reshape", transpose(a), backwards, copy=copy))
    require("order", order, "C", "F")
    return view("reshape", a, shape, copy=copy)


def ravel(a: ArrayLike, order: Literal["C", "F", "A", "K"] = "C") -> Array:
    """The elements as a vector: a view if they are contiguous in that order.

    "A" and "K" go by the strides, and those of a computed result are always in C order.
    """
    require("order", order, "C", "F", "A", "K")
    if order in ("A", "K"):
        a = described(a)
        if order == "K":
            a = transpose(a, _by_falling_stride(a.shape, a.strides))
        elif a.flags.f_contiguous:
            order = "F"
    return view("ravel", transpose(a) if order == "F" else a)


def _by_falling_stride(shape: tuple[int, ...], strides: tuple[int, ...]) -> list[int]:
    """The axes in the order of memory. One that does not move through it keeps its place."""
    moving = [axis for axis, stride in enumerate(strides) if stride and shape[axis] > 1]
    ranked = iter(sorted(moving, key=lambda axis: -abs(strides[axis])))
    return [next(ranked) if axis in moving else axis for axis in range(len(shape))]


def transpose(a: ArrayLike, axes: Axes | None = None) -> Array:
    """A view with the axes in the given order, or reversed."""
    return view("transpose", a, axes)


permute_dims = transpose


def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes exchanged."""
    return view("matrix_transpose", x)


def swapaxes(a: ArrayLike, axis1: SupportsIndex, axis2: SupportsIndex) -> Array:
    """A view with two axes exchanged."""
    return view("swapaxes", a, axis1, axis2)


def moveaxis(a: ArrayLike, source: Axes, destination: Axes) -> Array:
    """A view with some axes in new places, and the others in their old order."""
    return view("moveaxis", a, source, destination)


def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> Array:
    """A view with one axis moved to just before the axis that is now at `start`."""
    a = asarray(a)
    axis = normalize_axis_index(axis, a.ndim)
    start = start if start == a.ndim else normalize_axis_index(start, a.ndim)
    return moveaxis(a, axis, start - (axis < start))


def expand_dims(a: ArrayLike, axis: Axes) -> Array:
    """A view with new axes of extent 1, at these places in the result."""
    return view("expand_dims", a, axis)


def squeeze(a: ArrayLike, axis: Axes | None = None) -> Array:
    """A view without these axes of extent 1, or without all such."""
    return view("squeeze", a, axis)


def broadcast_to(array: ArrayLike, shape: Shape, subok: bool = False) -> Array:
    """A read-only view that repeats the elements to fill a shape."""
    return view("broadcast_to", array, shape)


def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[Array, ...]:
    """Views of the arrays in their common shape."""
    arrays = [asarray(x) for x in args]
    common = np.broadcast_shapes(*(x.shape for x in arrays))
    return tuple(x if x.shape == common else broadcast_to(x, common) for x in arrays)


def flip(m: ArrayLike, axis: Axes | None = None) -> Array:
    """A view with the order reversed along these axes, or along all."""
    return view("flip", m, axis)


def flipud(m: ArrayLike) -> Array:
    """A view with the first axis reversed."""
    return view("flipud", m)


def fliplr(m: ArrayLike) -> Array:
    """A view with the second axis reversed."""
    return view("fliplr", m)


def rot90(m: ArrayLike, k: int = 1, axes: tuple[int, int] = (0, 1)) -> Array:
    """A view turned by `k` quarter turns, from the first of the axes towards the second."""
    m = asarray(m)
    first, second = normalize_axis_tuple(axes, m.ndim, "axes")
    flipped = flip(m, [[], [second], [first, second], [first]][k % 4])
    return swapaxes(flipped, first, second) if k % 2 else flipped


def unstack(x: ArrayLike, /, *, axis: SupportsIndex = 0) -> tuple[Array, ...]:
    """A view for each position along an axis, without that axis."""
    layers = moveaxis(x, axis, 0)
    return tuple(layers[at] for at in range(layers.shape[0]))


def _padded(arrays: tuple[ArrayLike, ...], *new_axes: tuple[int, ...]) -> Any:
    """Each array with the new axes that are listed for its number of axes. One comes alone."""
    padded = tuple(
        expand_dims(x, new_axes[x.ndim]) if x.ndim < len(new_axes) else x
        for x in map(asarray, arrays)
    )
    return padded[0] if len(padded) == 1 else padded


def atleast_1d(*arys: ArrayLike) -> Any:
    """Views with at least one axis. Several come as a tuple."""
    return _padded(arys, (0,))


def atleast_2d(*arys: ArrayLike) -> Any:
    """Views with at least two axes, a vector being a row. Several come as a tuple."""
    return _padded(arys, (0, 1), (0,))


def atleast_3d(*arys: ArrayLike) -> Any:
    """Views with at least three axes, the new last one being depth. Several come as a tuple."""
    return _padded(arys, (0, 1, 2), (0, 2), (2,))


def shares_memory(a: ArrayLike, b: ArrayLike, /) -> bool:
    """Whether a write to some element of one array would show in the other.

    Two of our arrays are compared without computing them, by what they are views of. So it is
    missed if they share through another library's memory, as `x` and `x.view(another_dtype)` do.
    """
    return _overlap(np.shares_memory, a, b)


def may_share_memory(a: ArrayLike, b: ArrayLike, /) -> bool:
    """Whether two arrays span overlapping stretches of memory, as `shares_memory` sees it."""
    return _overlap(np.may_share_memory, a, b)


def _overlap(test: Callable[[Any, Any], bool], a: ArrayLike, b: ArrayLike) -> bool:
    if isinstance(a, Array) and isinstance(b, Array):
        return a._layout[0] == b._layout[0] and test(_footprint(a), _footprint(b))
    return test(np.asarray(a), np.asarray(b))


def _footprint(x: Array) -> SimpleNamespace:
    """The layout of `x` at a made-up address, for NumPy to compare. It must never be read."""
    _, offset, strides = x._layout
    layout = {"shape": x.shape, "strides": strides, "typestr": x.dtype.str}
    return SimpleNamespace(__array_interface__={"data": (4096 + offset, True), **layout})
