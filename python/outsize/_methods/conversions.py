"""An array's values as Python's numbers, lists, text and bytes, and for other libraries."""

# mypy: disable-error-code="misc"

from __future__ import annotations

import cmath
import math
import operator
import os
import sys
from collections.abc import Callable
from types import GenericAlias, ModuleType
from typing import IO, Any, Literal, SupportsIndex

from .. import _export, _intake, _printing
from .._arguments import call_one, host_value, require
from .._inspection import API_VERSIONS
from .._native import Array


class Conversions:
    """The methods that compute an array in order to hand its values over."""

    to_numpy = __array__ = _export.to_numpy
    __dlpack__ = _export.to_dlpack
    __dlpack_device__ = _export.dlpack_device
    to_device = _export.to_device

    @classmethod
    def __class_getitem__(cls, parameters: Any, /) -> GenericAlias:
        """Lets annotations that were written for `numpy.ndarray` be evaluated."""
        return GenericAlias(cls, parameters)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        """The module `outsize`, which has what any version of the standard asks for."""
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"api_version is one of {API_VERSIONS}, not {api_version!r}")
        return sys.modules["outsize"]

    def __str__(self: Array) -> str:
        return _printing.to_str(self)

    def __repr__(self: Array) -> str:
        return _printing.to_repr(self)

    def __format__(self: Array, spec: str, /) -> str:
        if self.ndim == 0:
            return format(host_value(self), spec)
        if spec:
            raise TypeError(f"the format {spec!r} is for one number, not for shape {self.shape}")
        return str(self)

    def __bool__(self: Array) -> bool:
        if self.size != 1:
            raise ValueError(
                f"the truth value of an array of shape {self.shape} is ambiguous; "
                "use any(), all() or size"
            )
        return bool(self._item())

    def __int__(self: Array) -> int:
        return int(_number(self))

    def __float__(self: Array) -> float:
        return float(_number(self))

    def __complex__(self: Array) -> complex:
        return complex(_number(self))

    def __index__(self: Array) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(f"{self.dtype} cannot be interpreted as an integer")
        return int(_number(self))

    def __floor__(self: Array) -> int:
        number: float = _number(self)
        return math.floor(number)

    def __ceil__(self: Array) -> int:
        number: float = _number(self)
        return math.ceil(number)

    def __trunc__(self: Array) -> int:
        return int(_number(self))

    def __round__(self: Array, ndigits: SupportsIndex | None = None) -> Any:
        return round(_number(self)) if ndigits is None else call_one("round", self, ndigits)

    def is_integer(self: Array) -> bool:
        """Whether a scalar is finite and has no fraction."""
        return float(self).is_integer()

    def __hash__(self: Array) -> int:
        if not self._is_scalar:
            raise TypeError("unhashable type: 'outsize.Array'")
        number = self._item()
        # Python hashes a NaN by its address, and this one is new each time.
        return id(self) if cmath.isnan(number) else hash(number)

    def item(self: Array, *index: SupportsIndex | tuple[SupportsIndex, ...]) -> Any:
        """One element as a Python number: the only one, or that at a flat or a full index."""
        places: Any = index[0] if len(index) == 1 and isinstance(index[0], tuple) else index
        if len(places) == 1:
            return self.flat[places[0]]._item()
        if places and len(places) != self.ndim:
            raise ValueError(f"shape {self.shape} takes 1 or {self.ndim} indices, not {places}")
        if not places and self.size != 1:
            raise ValueError(f"an array of shape {self.shape} is not one number")
        return (self[places] if places else self)._item()

    def tolist(self: Array) -> Any:
        """The values as nested lists of Python numbers, or as one if there are no axes."""
        return self._item() if self.ndim == 0 else host_value(self).tolist()

    def tobytes(self: Array, order: Literal["C", "F", "A"] = "C") -> bytes:
        """The bytes of the elements, in the order of `ravel`."""
        require("order", order, "C", "F", "A")
        data: bytes = host_value(self.ravel(order)).tobytes()
        return data

    def __bytes__(self: Array) -> bytes:
        # To `bytes`, an integer is a length.
        return bytes(int(self)) if self.ndim == 0 and self.dtype.kind in "iu" else self.tobytes()

    def tofile(
        self: Array, fid: str | os.PathLike[str] | IO[Any], /, sep: str = "", format: str = "%s"
    ) -> None:
        """Writes the bare values, through RAM, as bytes or as text. `save` has no such limit."""
        host_value(self).tofile(fid, sep, format)

    def __reduce__(self: Array) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        if self._is_scalar:
            return operator.getitem, (_intake.array(self), ())
        return _intake.array, (host_value(self),)


def _number(x: Array) -> Any:
    if x.ndim != 0:
        raise TypeError(f"only an array with no axes is a number, not one of shape {x.shape}")
    return x._item()
