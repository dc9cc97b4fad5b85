"""Arrays to other libraries and devices. DLPack carries them all, NumPy's too."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt

from . import _native
from ._errors import DeviceError
from ._intake import CPU, CUDA
from ._native import Array
from ._types import DTypeLike


class _Offer:
    """A capsule, in the form that NumPy takes."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __dlpack__(self, **options: object) -> Any:
        return self._capsule


def to_numpy(
    x: Array, dtype: DTypeLike | None = None, copy: bool | None = None
) -> npt.NDArray[Any]:
    """The array's own memory if that is in RAM, and otherwise a copy."""
    converts = dtype is not None and np.dtype(dtype) != x.dtype
    if copy is False and (converts or x.device not in ("auto", "cpu")):
        raise ValueError(f"{x.dtype} on {x.device} cannot become this NumPy array without a copy")
    copies = copy is not False and (bool(copy) or converts or not _can_share_ram(x))
    host = np.from_dlpack(_Offer(_native.lend(x, "cpu", copies, True)))
    return host.astype(dtype) if converts else host


def _can_share_ram(x: Array) -> bool:
    """An array that belongs to a GPU is copied even while it happens to be in RAM."""
    return not x._is_scalar and x.device in ("auto", "cpu") and _native.is_lendable_in_ram(x)


def _export_device(x: Array) -> str:
    """Where DLPack finds the array. Under "auto" that is wherever it was computed."""
    if x.device.startswith("cuda"):
        return x.device
    if x.device == "auto":
        _native.evaluate(x)
        home = _native.home(x)
        return home if home and home.startswith("cuda") else "cpu"
    return "cpu"


def dlpack_device(x: Array) -> tuple[int, int]:
    """DLPack's type and number of the device that an export would be on."""
    _, is_cuda, ordinal = _export_device(x).partition("cuda:")
    return (CUDA, int(ordinal)) if is_cuda else (CPU, 0)


def to_dlpack(
    x: Array,
    *,
    stream: int | None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    """A capsule of the values, which are finished by then, and so ready for any stream."""
    own = dlpack_device(x)
    kind, ordinal = own if dl_device is None else dl_device
    if kind != CUDA and (kind, ordinal) != (CPU, 0):
        raise BufferError(f"arrays are shared on the CPU and CUDA, not on DLPack's {dl_device}")
    if stream is not None and (kind == own[0] == CPU or stream == 0):
        raise ValueError(f"{stream!r} is no stream for DLPack's device type {kind}")
    device = f"cuda:{ordinal}" if kind == CUDA else "cpu"
    is_elsewhere = (kind, ordinal) != own or x.device.startswith("opencl")
    if copy is False and is_elsewhere:
        raise BufferError(f"an array on {x.device} cannot be shared on {device} without a copy")
    is_versioned = max_version is not None and max_version[0] >= 1
    must_not_change = x._is_scalar or not (is_versioned or x._is_writeable)
    copies = bool(copy) or is_elsewhere or (must_not_change and copy is None)
    try:
        return _native.lend(x, device, copies, is_versioned)
    except (ValueError, DeviceError) as cause:
        raise BufferError(str(cause)) from cause


def to_device(x: Array, device: str, /, *, stream: object = None) -> Array:
    """The array itself if it is on `device`, and otherwise a copy that is."""
    if stream is not None:
        raise ValueError(f"outsize orders its own transfers, and takes no stream: {stream!r}")
    return x if _native.device_name(device) == x.device else _native.to_device(x, device)
