"""Arrays from shapes and formulas. None takes memory until it is stored."""

from __future__ import annotations

import operator
import sys
from typing import Literal, SupportsIndex, TypeAlias, overload

from ._arguments import described, require
from ._dtypes import in_common_dtype
from ._exchange import array, asarray
from ._native import Array, create
from ._types import ArrayLike, DTypeLike, Shape

__all__ = [
    "arange", "asanyarray", "ascontiguousarray", "asfortranarray", "copy", "empty", "empty_like",
    "eye", "full", "full_like", "identity", "linspace", "ones", "ones_like", "zeros", "zeros_like",
]  # fmt: skip

Order: TypeAlias = Literal["C", "F", "A", "K"]


def full(
    shape: Shape,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: str | None = None,
) -> Array:
    """An array of one value, or of an array that is broadcast."""
    return _in_order(create("full", shape, fill_value, dtype, device=device), order)


def zeros(
    shape: Shape, dtype: DTypeLike | None = None, order: Order = "C", *, device: str | None = None
) -> Array:
    """An array of zeros, float64 by default."""
    return _in_order(create("zeros", shape, dtype, device=device), order)


def ones(
    shape: Shape, dtype: DTypeLike | None = None, order: Order = "C", *, device: str | None = None
) -> Array:
    """An array of ones, float64 by default."""
    return _in_order(create("ones", shape, dtype, device=device), order)


def empty(
    shape: Shape, dtype: DTypeLike | None = None, order: Order = "C", *, device: str | None = None
) -> Array:
    """An array that is yet to be filled, float64 by default."""
    return zeros(shape, dtype, order, device=device)


def full_like(
    a: ArrayLike,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: str | None = None,
) -> Array:
    """An array of one value, with the shape, dtype and device of `a` unless others are given."""
    model = described(a)
    if device is None and isinstance(model, Array):
        device = model.device
    shape, dtype = model.shape if shape is None else shape, model.dtype if dtype is None else dtype
    return full(shape, fill_value, dtype, order, device=device)


def zeros_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: str | None = None,
) -> Array:
    """Zeros, with the shape, dtype and device of `a` unless others are given."""
    return full_like(a, 0, dtype, order, subok, shape, device=device)


def ones_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: str | None = None,
) -> Array:
    """Ones, with the shape, dtype and device of `a` unless others are given."""
    return full_like(a, 1, dtype, order, subok, shape, device=device)


def empty_like(
    prototype: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: str | None = None,
) -> Array:
    """An array that is yet to be filled, otherwise as `zeros_like`."""
    return zeros_like(prototype, dtype, order, subok, shape, device=device)


def eye(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: str | None = None,
) -> Array:
    """An `N` by `M` matrix with ones on diagonal `k` and zeros elsewhere."""
    k = max(-sys.maxsize, min(operator.index(k), sys.maxsize))  # No matrix reaches further.
    return _in_order(create("eye", N, M, k, dtype, device=device), order)


def identity(n: SupportsIndex, dtype: DTypeLike | None = None) -> Array:
    """The identity matrix."""
    return create("identity", n, dtype)


def arange(
    start: ArrayLike | None = None,
    stop: ArrayLike | None = None,
    step: ArrayLike | None = 1,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
) -> Array:
    """Values a step apart, from `start` up to but not including `stop`. One bound is `stop`."""
    return create("arange", start, stop, step, dtype, device=device)


@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: Literal[False] = False,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
    *,
    device: str | None = None,
) -> Array: ...
@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    *,
    retstep: Literal[True],
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
    device: str | None = None,
) -> tuple[Array, Array]: ...
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
    *,
    device: str | None = None,
) -> Array | tuple[Array, Array]:
    """`num` evenly spaced values, and with `retstep` their spacing. The ends may be arrays."""
    points = create("linspace", start, stop, num, endpoint, dtype=dtype, axis=axis, device=device)
    return (points, _spacing(start, stop, operator.index(num) - endpoint)) if retstep else points


def _spacing(start: ArrayLike, stop: ArrayLike, gaps: int) -> Array:
    start, stop, _ = in_common_dtype(start, stop, 1.0)
    return (stop - start) / (gaps if gaps > 0 else float("nan"))


def copy(a: ArrayLike, order: Order = "K", subok: bool = False) -> Array:
    """An array of the same values that later writes to `a` do not change."""
    return _in_order(array(a), order)


def asanyarray(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
) -> Array:
    """The same as `asarray`, since arrays have no subclasses."""
    return asarray(a, dtype, order, device=device, copy=copy)


def ascontiguousarray(a: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """An array of at least one axis in row-major order, copied only if need be."""
    x = array(a, dtype, copy=None, ndmin=1)
    return x if x.flags.c_contiguous else array(x)


def asfortranarray(a: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """An array of at least one axis in column-major order, copied only if need be."""
    return ascontiguousarray(asarray(a, dtype).T).T


def _in_order(x: Array, order: Order) -> Array:
    require("order", order, "C", "F", "A", "K")
    return asfortranarray(x) if order == "F" and x.ndim > 1 else x
