"""An array's elements by their place in C order, whatever its layout."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._export import to_numpy
from .._indexing import cycled, put
from .._intake import asarray
from .._native import Array, create
from .._types import ArrayLike, DTypeLike, Index


class Flat:
    """What `x.flat` gives: an iterator over the elements, which can be indexed and assigned to."""

    def __init__(self, base: Array) -> None:
        self.base = base
        self._rest: Iterator[Array] | None = None

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Flat:
        return self

    def __next__(self) -> Array:
        if self._rest is None:
            self._rest = iter(self.base.reshape(-1))
        return next(self._rest)

    def __getitem__(self, key: Index, /) -> Array:
        if (index := self._index_of_one(key)) is not None:
            return self.base[index]
        return self.base.reshape(-1)[key].copy()

    def __setitem__(self, key: Index, values: ArrayLike, /) -> None:
        """Unlike an array, it repeats or cuts `values` to fill the places."""
        values = asarray(values, self.base.dtype)
        if values.size == 0:
            return
        if (index := self._index_of_one(key)) is not None:
            self.base[index] = cycled(values, (), values.dtype)
            return
        places = create("arange", len(self))[key]
        if self.base.flags.c_contiguous:
            self.base.reshape(-1)[key] = cycled(values, places.shape, values.dtype)
        else:
            put(self.base, places, values)

    def _index_of_one(self, key: Index) -> tuple[int, ...] | None:
        """Where an integer `key` is along each axis, which spares flattening a whole view."""
        if not isinstance(key, int | np.integer | Array) or isinstance(key, bool):
            return None
        if isinstance(key, Array) and (key.ndim or key.dtype.kind not in "iu"):
            return None
        place, size = int(key), len(self)
        if not -size <= place < size:
            raise IndexError(f"index {place} is out of bounds for size {size}")
        return tuple(map(int, np.unravel_index(place % size, self.base.shape)))

    def __eq__(self, other: object, /) -> Array:  # type: ignore[override]
        return self.copy() == other

    def __ne__(self, other: object, /) -> Array:  # type: ignore[override]
        return self.copy() != other

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return to_numpy(self.copy(), dtype, copy)

    def copy(self) -> Array:
        """The elements as a new vector."""
        return self.base.flatten()
