"""Names for what arguments may be."""

from __future__ import annotations

from collections.abc import Sequence
from types import EllipsisType
from typing import TYPE_CHECKING, Literal, SupportsIndex, TypeAlias

import numpy.typing as npt

if TYPE_CHECKING:
    from ._native import Array

Number: TypeAlias = bool | int | float | complex
ArrayLike: TypeAlias = "Array | npt.ArrayLike | Sequence[ArrayLike]"
DTypeLike: TypeAlias = npt.DTypeLike
Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Order: TypeAlias = Literal["C", "F", "A", "K"] | None
OneIndex: TypeAlias = "SupportsIndex | slice | EllipsisType | None | ArrayLike"
Index: TypeAlias = "OneIndex | tuple[OneIndex, ...]"

__all__ = ["ArrayLike", "Axes", "DTypeLike", "EllipsisType", "Index", "Number", "Order", "Shape"]
