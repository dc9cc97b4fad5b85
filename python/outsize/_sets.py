"""Distinct values, and arrays as sets of them."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, SupportsIndex, overload

from ._arguments import call_many, call_one
from ._native import Array, call, create
from ._types import ArrayLike

__all__ = [
    "UniqueAllResult", "UniqueCountsResult", "UniqueInverseResult", "intersect1d", "isin",
    "setdiff1d", "union1d", "unique", "unique_all", "unique_counts", "unique_inverse",
    "unique_values",
]  # fmt: skip


class UniqueAllResult(NamedTuple):
    """The distinct values, where each first occurs, which each element is, and their counts."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    """The distinct values, and how often each occurs."""

    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    """The distinct values, and which of them each element is."""

    values: Array
    inverse_indices: Array


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct values, or slices along an axis, in order.

    If more is asked for, it follows them in a tuple: where each first occurs, which of them each
    element is, and how often each occurs.
    """
    wanted = (return_index, return_inverse, return_counts)
    return call("unique", ar, *wanted, axis, equal_nan=equal_nan)


def unique_values(x: ArrayLike, /) -> Array:
    """The distinct values in order. Every NaN is distinct."""
    return create("unique_values", x)


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """`unique_values`, and how often each occurs."""
    return UniqueCountsResult(*call_many("unique_counts", x))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """`unique_values`, and which of them each element is."""
    return UniqueInverseResult(*call_many("unique_inverse", x))


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """`unique_values`, where each first occurs, which each element is, and their counts."""
    return UniqueAllResult(*call_many("unique_all", x))


def isin(
    element: ArrayLike, test_elements: ArrayLike, assume_unique: bool = False, invert: bool = False
) -> Array:
    """Whether each element is among `test_elements`, or with `invert` whether it is not."""
    return create("isin", element, test_elements, invert=invert)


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
