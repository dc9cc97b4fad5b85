"""NumPy's sets, partial and keyed sorts, flat indices and vector products."""

from __future__ import annotations

import operator
from typing import Any, Literal, SupportsIndex, overload

import numpy as np

from ._arguments import call_many, call_one, require
from ._exchange import asarray
from ._native import Array, call, view
from ._types import ArrayLike, Axes, Shape

__all__ = [
    "argpartition", "cross", "inner", "intersect1d", "lexsort", "partition", "ravel_multi_index",
    "setdiff1d", "union1d", "unravel_index", "vdot",
]  # fmt: skip


def lexsort(keys: ArrayLike, axis: SupportsIndex = -1) -> Array:
    """The indices that sort by the last of `keys`, its ties by the one before, and so on."""
    return call_one("lexsort", keys, axis)


def partition(
    a: ArrayLike, kth: Axes | Array, axis: SupportsIndex | None = -1, kind: str = "introselect"
) -> Array:
    """A copy with the sorted values at the places `kth`, none greater before and none less after."""
    return call_one("partition", a, kth, axis, kind)


def argpartition(
    a: ArrayLike, kth: Axes | Array, axis: SupportsIndex | None = -1, kind: str = "introselect"
) -> Array:
    """The indices that would `partition` an array."""
    return call_one("argpartition", a, kth, axis, kind)


def union1d(ar1: ArrayLike, ar2: ArrayLike) -> Array:
    """The distinct values that are in either array, in rising order."""
    return call_one("union1d", ar1, ar2)


@overload
def intersect1d(
    ar1: ArrayLike,
    ar2: ArrayLike,
    assume_unique: bool = False,
    return_indices: Literal[False] = False,
) -> Array: ...
@overload
def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, *, return_indices: Literal[True]
) -> tuple[Array, Array, Array]: ...
def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The distinct values that are in both arrays, and if asked where each first has them."""
    return call("intersect1d", ar1, ar2, assume_unique, return_indices)


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """The distinct values of `ar1` that are not in `ar2`, sorted unless `assume_unique`."""
    return call_one("setdiff1d", ar1, ar2, assume_unique)


def unravel_index(
    indices: ArrayLike, shape: Shape, order: Literal["C", "F"] = "C"
) -> tuple[Array, ...]:
    """For each axis of `shape`, the indices that these flat positions stand for."""
    slowest_first = _slowest_first(order)
    return call_many("unravel_index", indices, _extents(shape)[slowest_first])[slowest_first]


def ravel_multi_index(
    multi_index: ArrayLike,
    dims: Shape,
    mode: Literal["raise"] = "raise",
    order: Literal["C", "F"] = "C",
) -> Array:
    """The flat positions of these indices along each axis of the shape `dims`."""
    require("mode", mode, "raise")
    slowest_first = _slowest_first(order)
    along = multi_index if isinstance(multi_index, list | tuple) else asarray(multi_index)
    return call_one("ravel_multi_index", along[slowest_first], _extents(dims)[slowest_first])


def _slowest_first(order: str) -> slice:
    require("order", order, "C", "F")
    return slice(None, None, 1 if order == "C" else -1)


def _extents(shape: Shape) -> list[int]:
    return [operator.index(extent) for extent in np.ravel(np.asarray(shape))]


def inner(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The sums of products over the last axis of each array."""
    return call_one("inner", a, b)


def vdot(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The dot product of the flattened arrays, the first conjugated."""
    return call_one("vdot", a, b)


def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: SupportsIndex = -1,
    axisb: SupportsIndex = -1,
    axisc: SupportsIndex = -1,
    axis: SupportsIndex | None = None,
) -> Array:
    """The cross products of vectors of 3, which lie along an axis of `a`, `b` and the result."""
    if axis is not None:
        axisa = axisb = axisc = axis
    product = call_one("cross", view("moveaxis", a, axisa, -1), view("moveaxis", b, axisb, -1))
    return view("moveaxis", product, -1, axisc)
