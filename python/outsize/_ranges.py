"""Numbers that are evenly spaced, on a linear or a logarithmic scale."""

from __future__ import annotations

import operator
from typing import Literal, SupportsIndex, overload

from ._arguments import call_one
from ._dtypes import in_common_dtype
from ._native import Array, create
from ._types import ArrayLike, DTypeLike

__all__ = ["arange", "geomspace", "linspace", "logspace"]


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


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
) -> Array:
    """`base` to evenly spaced powers, from `start` to `stop`."""
    return call_one("logspace", start, stop, num, endpoint, base, dtype=dtype, axis=axis)


def geomspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
) -> Array:
    """Numbers from `start` to `stop`, with one ratio between neighbours."""
    return call_one("geomspace", start, stop, num, endpoint, dtype=dtype, axis=axis)
