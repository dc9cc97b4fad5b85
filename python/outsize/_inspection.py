"""The standard's inspection API."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _native, _tools

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

_STANDARD_DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float32", "float64", "complex64", "complex128"),
)


class __array_namespace_info__:
    """What this namespace supports."""

    def capabilities(self) -> dict[str, bool | int]:
        """The optional features of the standard that are present."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> str:
        """The device of new arrays under the current settings."""
        return _native.default_device()

    def devices(self) -> tuple[str, ...]:
        """The devices that can be named here, after "auto", which chooses among them."""
        return ("auto", *(device.id for device in _tools.devices() if device.problem is None))

    def default_dtypes(self, *, device: str | None = None) -> dict[str, np.dtype[Any]]:
        """The dtypes that are used when none is given. They are the same on every device."""
        dtypes = self.dtypes(device=device)
        return {
            "real floating": dtypes["float64"],
            "complex floating": dtypes["complex128"],
            "integral": dtypes["int64"],
            "indexing": dtypes["int64"],
        }

    def dtypes(self, *, device: str | None = None, kind: Any = None) -> dict[str, np.dtype[Any]]:
        """The standard's dtypes by name: all of them, or those of a kind as `isdtype` takes it."""
        _native.create("zeros", (), device=device)  # Raises if there is no such device.
        dtypes = map(np.dtype, _STANDARD_DTYPES)
        return {dtype.name: dtype for dtype in dtypes if kind is None or np.isdtype(dtype, kind)}
