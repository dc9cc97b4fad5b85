"""Signal processing: convolutions, phases and windows."""

from __future__ import annotations

import math
import operator
from typing import Literal, SupportsIndex, TypeAlias

from ._arguments import call_one
from ._native import Array, create
from ._types import ArrayLike

__all__ = [
    "bartlett",
    "blackman",
    "convolve",
    "correlate",
    "hamming",
    "hanning",
    "kaiser",
    "unwrap",
]

Overlap: TypeAlias = Literal["full", "same", "valid"]


def convolve(a: ArrayLike, v: ArrayLike, mode: Overlap = "full") -> Array:
    """The convolution of two vectors."""
    return create("convolve", a, v, mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: Overlap = "valid") -> Array:
    """The cross-correlation of two vectors, with `v` conjugated."""
    return create("correlate", a, v, mode)


def unwrap(
    p: ArrayLike,
    discont: float | None = None,
    axis: SupportsIndex = -1,
    *,
    period: float = math.tau,
) -> Array:
    """Adds whole periods to shorten each jump of more than half a period and at least `discont`."""
    return call_one("unwrap", p, discont, axis, period=period)


def hanning(M: SupportsIndex) -> Array:
    """The Hann window of `M` points."""
    return _window("hanning", M)


def hamming(M: SupportsIndex) -> Array:
    """The Hamming window of `M` points."""
    return _window("hamming", M)


def blackman(M: SupportsIndex) -> Array:
    """The Blackman window of `M` points."""
    return _window("blackman", M)


def bartlett(M: SupportsIndex) -> Array:
    """The triangular window of `M` points."""
    return _window("bartlett", M)


def kaiser(M: SupportsIndex, beta: float) -> Array:
    """The Kaiser window of `M` points, which narrows as `beta` grows."""
    return _window("kaiser", M, beta)


def _window(name: str, points: SupportsIndex, *parameters: float) -> Array:
    return call_one(name, max(operator.index(points), 0), *parameters)
