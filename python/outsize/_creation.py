"""New arrays. Those from a shape take no memory until they are stored."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np

from ._arguments import described
from ._intake import array, asarray
from ._native import Array, create
from ._types import ArrayLike, DTypeLike, Order, Shape

__all__ = [
    "asanyarray", "ascontiguousarray", "asfortranarray", "copy", "empty", "empty_like", "eye",
    "frombuffer", "fromiter", "full", "full_like", "identity", "ones", "ones_like", "zeros",
    "zeros_like",
]  # fmt: skip


def full(
    shape: Shape,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: str | None = None,
) -> Array:
    """An array of one value, or of an array that is broadcast."""
    return asarray(create("full", shape, fill_value, dtype, device=device), order=order)


def zeros(
    shape: Shape, dtype: DTypeLike | None = None, order: Order = "C", *, device: str | None = None
) -> Array:
    """An array of zeros, float64 by default."""
    return asarray(create("zeros", shape, dtype, device=device), order=order)


def ones(
    shape: Shape, dtype: DTypeLike | None = None, order: Order = "C", *, device: str | None = None
) -> Array:
    """An array of ones, float64 by default."""
    return asarray(create("ones", shape, dtype, device=device), order=order)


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
    return asarray(create("eye", N, M, k, dtype, device=device), order=order)


def identity(n: SupportsIndex, dtype: DTypeLike | None = None) -> Array:
    """The identity matrix."""
    return create("identity", n, dtype)


def copy(a: ArrayLike, order: Order = "K", subok: bool = False) -> Array:
    """An array of the same values that later writes to `a` do not change."""
    return array(a, order=order)


def asanyarray(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
) -> Array:
    """The same as `asarray`, since arrays have no subclasses."""
    return asarray(a, dtype, order, device=device, copy=copy)


def ascontiguousarray(a: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """An array of at least one axis in row-major order, copied only if need be."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """An array of at least one axis in column-major order, copied only if need be."""
    return array(a, dtype, copy=None, order="F", ndmin=1)


def fromiter(iter: Iterable[Any], dtype: DTypeLike, count: int = -1) -> Array:
    """A vector of the items of an iterable, or of the first `count`."""
    return asarray(np.fromiter(iter, dtype, count))


def frombuffer(buffer: Any, dtype: DTypeLike = float, count: int = -1, offset: int = 0) -> Array:
    """A vector that shares a buffer's bytes, unless they are misaligned or byte-swapped."""
    values = np.frombuffer(buffer, dtype, count, offset)
    return asarray(values, copy=False if values.flags.aligned and values.dtype.isnative else None)
