"""Methods that change an array's elements in place."""

# mypy: disable-error-code="misc"

from __future__ import annotations

import operator
from typing import SupportsIndex

from .. import _indexing, _sorting
from .._arguments import require
from .._intake import asarray
from .._native import Array
from .._types import ArrayLike, Axes


class Updates:
    """Each returns nothing, and shows through views."""

    put = _indexing.put

    def fill(self: Array, value: ArrayLike) -> None:
        """Sets every element to one number."""
        number = asarray(value, self.dtype)
        if number.ndim != 0:
            raise ValueError(f"fill takes one number, not an array of shape {number.shape}")
        self[...] = number

    def sort(
        self: Array,
        axis: SupportsIndex = -1,
        kind: str | None = None,
        order: None = None,
        *,
        descending: bool = False,
        stable: bool | None = None,
    ) -> None:
        """Sorts along an axis, in place. Every kind of sort is stable."""
        require("order", order, None)
        self[...] = _sorting.sort(self, operator.index(axis), kind, descending=descending)

    def partition(
        self: Array,
        kth: Axes | Array,
        axis: SupportsIndex = -1,
        kind: str = "introselect",
        order: None = None,
    ) -> None:
        """Puts the sorted values at the places `kth`, none greater before and none less after."""
        require("order", order, None)
        self[...] = _sorting.partition(self, kth, operator.index(axis), kind)
