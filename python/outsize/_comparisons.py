"""Whether two arrays are equal, or nearly so."""

from __future__ import annotations

from ._arguments import call_one
from ._native import Array
from ._types import ArrayLike
from ._views import broadcast_arrays

__all__ = ["allclose", "array_equal", "array_equiv", "isclose"]


def isclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-5,
    atol: ArrayLike = 1e-8,
    equal_nan: bool = False,
) -> Array:
    """Whether each element of `a` is within `atol + rtol * abs(b)` of that of `b`."""
    return call_one("isclose", a, b, rtol, atol, equal_nan)


def allclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-5,
    atol: ArrayLike = 1e-8,
    equal_nan: bool = False,
) -> bool:
    """Whether `isclose` is true everywhere."""
    return bool(call_one("allclose", a, b, rtol, atol, equal_nan))


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Whether two arrays have the same shape and the same values."""
    return bool(call_one("array_equal", a1, a2, equal_nan))


def array_equiv(a1: ArrayLike, a2: ArrayLike) -> bool:
    """Whether two arrays can be broadcast together, and then have the same values."""
    try:
        a1, a2 = broadcast_arrays(a1, a2)
    except ValueError:
        return False
    return array_equal(a1, a2)
