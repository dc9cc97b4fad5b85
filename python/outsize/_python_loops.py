"""Loops in Python over elements or lines. Nothing here is fused or fast."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ._arguments import host_value
from ._intake import asarray
from ._joining import stack
from ._native import Array
from ._types import ArrayLike
from ._views import moveaxis, reshape

__all__ = ["apply_along_axis", "ndenumerate", "vectorize"]


def ndenumerate(arr: ArrayLike) -> np.ndenumerate[Any]:
    """An iterator over pairs of an index and the element there."""
    return np.ndenumerate(np.asarray(arr))


def vectorize(
    pyfunc: Callable[..., Any] | None = None, *args: Any, **kwargs: Any
) -> Callable[..., Any]:
    """`numpy.vectorize`, returning arrays. It is a Python loop: nothing is lazy, fused or fast."""
    if pyfunc is None:
        return functools.partial(vectorize, **kwargs)
    loop = np.vectorize(pyfunc, *args, **kwargs)

    @functools.wraps(pyfunc)
    def vectorized(*operands: Any, **keywords: Any) -> Array | tuple[Array, ...]:
        keywords = {name: host_value(x) for name, x in keywords.items()}
        result = loop(*map(host_value, operands), **keywords)
        return tuple(map(asarray, result)) if isinstance(result, tuple) else asarray(result)

    return vectorized


def apply_along_axis(
    func1d: Callable[..., ArrayLike], axis: int, arr: ArrayLike, *args: Any, **kwargs: Any
) -> Array:
    """Calls a function on each line along an axis, in a Python loop. Its axes replace that one."""
    lines = moveaxis(arr, axis, -1)
    axis, others = normalize_axis_index(axis, lines.ndim), lines.shape[:-1]
    results = [asarray(func1d(lines[at], *args, **kwargs)) for at in np.ndindex(others)]
    if not results:
        raise ValueError(f"there is no line to apply the function to: the other axes are {others}")
    first = results[0]
    joined = reshape(stack(results, dtype=first.dtype, casting="unsafe"), others + first.shape)
    return moveaxis(joined, range(len(others), joined.ndim), range(axis, axis + first.ndim))
