"""Arrays of coordinates and of indices."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

import numpy as np

from ._arguments import call_many, call_one, host_value, require
from ._dtypes import in_common_dtype
from ._intake import asarray
from ._native import Array, create
from ._public import Named
from ._types import ArrayLike, DTypeLike, Shape
from ._views import broadcast_arrays

__all__ = [
    "c_", "fromfunction", "indices", "ix_", "meshgrid", "mgrid", "ogrid", "r_", "ravel_multi_index",
    "unravel_index",
]  # fmt: skip

_Result = TypeVar("_Result")


def meshgrid(
    *xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: Literal["xy", "ij"] = "xy"
) -> tuple[Array, ...]:
    """Each vector spread over the grid that all of them span. The copies take no memory."""
    return call_many("meshgrid", *map(asarray, xi), sparse=sparse, indexing=indexing)


def ix_(*args: ArrayLike) -> tuple[Array, ...]:
    """Indices that pick every combination of the given positions, or masks, of each axis."""
    vectors = []
    for vector in map(asarray, args):
        if vector.ndim != 1:
            raise ValueError(f"ix_ takes vectors, not an array of shape {vector.shape}")
        picks_by_mask = vector.dtype == bool or vector.size == 0
        vectors.append(call_one("flatnonzero", vector) if picks_by_mask else vector)
    return meshgrid(*vectors, sparse=True, indexing="ij")


def indices(dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False) -> Any:
    """Every element's position along each axis: stacked, or with `sparse` as a tuple of lines."""
    lines = [asarray(create("arange", extent), dtype) for extent in dimensions]
    grids = meshgrid(*lines, sparse=sparse, indexing="ij")
    if sparse:
        return grids
    return create("stack", grids) if grids else create("zeros", 0, dtype)


def fromfunction(
    function: Callable[..., _Result],
    shape: Sequence[int],
    *,
    dtype: DTypeLike = float,
    **kwargs: Any,
) -> _Result:
    """Calls `function` once, with an array of positions for each axis."""
    return function(*meshgrid(*indices(shape, dtype, sparse=True), indexing="ij"), **kwargs)


def _numeric(key: slice) -> slice:
    """The slice with NumPy's scalars for ours, such as `x.min()`."""
    return slice(*map(host_value, (key.start, key.stop, key.step)))


class _Grid(Named):
    def __init__(self, name: str, doc: str, *, sparse: bool) -> None:
        super().__init__(name, doc)
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice):
            return asarray(np.ogrid[_numeric(key)])
        lines = tuple(map(asarray, np.ogrid[tuple(map(_numeric, key))]))
        return lines if self._sparse else create("stack", broadcast_arrays(*lines))


mgrid = _Grid(
    "mgrid", "Stacked coordinates from slices. A step of `5j` means 5 points.", sparse=False
)
ogrid = _Grid(
    "ogrid", "The same as `mgrid`, as a tuple of lines that broadcast together.", sparse=True
)


class _Joiner(Named):
    def __init__(self, name: str, doc: str, *, ndim: int, axis: int) -> None:
        super().__init__(name, doc)
        self._ndim, self._axis = ndim, axis

    def __getitem__(self, key: ArrayLike | slice | tuple[ArrayLike | slice, ...]) -> Array:
        items = in_common_dtype(*map(self._item, key if isinstance(key, tuple) else (key,)))
        parts = [x[(..., *[None] * (self._ndim - x.ndim))] for x in items]
        return create("concat", parts, self._axis)

    @staticmethod
    def _item(item: ArrayLike | slice) -> ArrayLike:
        if isinstance(item, str):
            raise TypeError(f"directives such as {item!r} are not supported; use concatenate")
        return asarray(np.r_[_numeric(item)]) if isinstance(item, slice) else item


r_ = _Joiner("r_", "Joins numbers, slices and arrays along the first axis.", ndim=1, axis=0)
c_ = _Joiner("c_", "Joins arrays along the last axis, vectors being columns.", ndim=2, axis=-1)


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
