"""Conversion between dtypes, and questions about them."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._arguments import Casting, described
from ._intake import asarray
from ._native import Array, call, create
from ._types import ArrayLike, DTypeLike

__all__ = [
    "astype", "can_cast", "finfo", "iinfo", "iscomplexobj", "isrealobj", "isscalar", "result_type",
]  # fmt: skip


def _dtype_of(value: Any) -> Any:
    """An array's dtype, so that NumPy does not compute the array to find it."""
    return value.dtype if isinstance(value, Array | np.ndarray) else value


def astype(
    x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: str | None = None
) -> Array:
    """The values in another dtype. With `copy=False`, `x` itself if nothing has to change."""
    x = x if isinstance(x, Array) else asarray(x)
    if not copy and x.dtype == np.dtype(dtype) and device in (None, x.device):
        return x
    converted: Array = (call if x._is_scalar else create)(
        "astype", x, np.dtype(dtype), device=device
    )
    return converted


def can_cast(from_: Array | DTypeLike, to: DTypeLike, casting: Casting = "safe") -> bool:
    """Whether the rule allows the conversion. By default it must keep every value."""
    return np.can_cast(_dtype_of(from_), to, casting)


def result_type(*arrays_and_dtypes: ArrayLike | DTypeLike) -> np.dtype[Any]:
    """The dtype in which these would be combined."""
    return np.result_type(*map(_dtype_of, arrays_and_dtypes))


def in_common_dtype(*values: ArrayLike) -> list[Array]:
    """The values as arrays of one dtype, on which a Python number's width has no say."""
    operands = [x if isinstance(x, int | float | complex) else asarray(x) for x in values]
    dtype = result_type(*operands)
    return [asarray(x, dtype) for x in operands]


class finfo:
    """The limits of a floating dtype: NumPy's attributes, as Python numbers."""

    def __init__(self, dtype: Array | DTypeLike) -> None:
        limits = np.finfo(_dtype_of(dtype))
        self.dtype = limits.dtype
        self.bits, self.precision = limits.bits, limits.precision
        self.nmant, self.nexp = limits.nmant, limits.nexp
        self.minexp, self.maxexp = limits.minexp, limits.maxexp
        self.min, self.max = float(limits.min), float(limits.max)
        self.eps, self.epsneg = float(limits.eps), float(limits.epsneg)
        self.resolution = float(limits.resolution)
        self.smallest_normal = self.tiny = float(limits.smallest_normal)
        self.smallest_subnormal = float(limits.smallest_subnormal)

    def __repr__(self) -> str:
        return repr(np.finfo(self.dtype))


def iinfo(int_type: Array | DTypeLike) -> np.iinfo[Any]:
    """The limits of an integer dtype."""
    return np.iinfo(_dtype_of(int_type))


def isscalar(element: object) -> bool:
    """Whether this is a number, such as a full reduction gives, rather than an array."""
    return element._is_scalar if isinstance(element, Array) else np.isscalar(element)


def iscomplexobj(x: ArrayLike) -> bool:
    """Whether the dtype is complex, whatever the values."""
    return described(x).dtype.kind == "c"


def isrealobj(x: ArrayLike) -> bool:
    """Whether the dtype is not complex, whatever the values."""
    return not iscomplexobj(x)
