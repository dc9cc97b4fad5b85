"""Sorting, searching and distinct values."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, SupportsIndex

from ._arguments import call_many, call_one, require
from ._native import Array, call, create
from ._types import ArrayLike

__all__ = [
    "argsort", "isin", "searchsorted", "sort", "top_k", "unique", "unique_all", "unique_counts",
    "unique_inverse", "unique_values",
]  # fmt: skip

_KINDS = (None, "quicksort", "mergesort", "heapsort", "stable")


class TopKResult(NamedTuple):
    """The extreme values in order, and their positions."""

    values: Array
    indices: Array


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


def sort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """The values in order along an axis, NaN being the greatest. Every kind of sort is stable."""
    require("kind", kind, *_KINDS)
    return create("sort", a, axis, descending=descending)


def argsort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """The positions that would sort the values. Equal ones always keep their order."""
    require("kind", kind, *_KINDS)
    return create("argsort", a, axis, descending=descending)


def top_k(
    a: ArrayLike, k: SupportsIndex, /, *, axis: SupportsIndex | None = -1, largest: bool = True
) -> TopKResult:
    """The `k` largest or smallest values along an axis, and their positions."""
    return TopKResult(*call_many("top_k", a, k, axis=axis, largest=largest))


def searchsorted(
    a: ArrayLike,
    v: ArrayLike,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Array:
    """Where values would go in a sorted vector, on the given side of those equal to them."""
    return call_one("searchsorted", a, v, side, sorter)


def isin(
    element: ArrayLike, test_elements: ArrayLike, assume_unique: bool = False, invert: bool = False
) -> Array:
    """Whether each element is among `test_elements`, or with `invert` whether it is not."""
    return create("isin", element, test_elements, invert=invert)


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
