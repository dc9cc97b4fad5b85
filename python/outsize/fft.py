"""Discrete Fourier transforms, computed lazily.

`norm` says which direction is divided by the number of points: "backward" (the default),
"forward", or "ortho" for both by its square root.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, SupportsIndex, TypeAlias

from ._native import Array, create
from ._types import ArrayLike, Axes, DTypeLike

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift",
    "ihfft", "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip

_Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
_PerAxis: TypeAlias = Sequence[SupportsIndex] | None


def fft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Array | None = None
) -> Array:
    """The discrete Fourier transform along `axis`, which is first cut or padded to `n`."""
    return create("fft", a, n, axis, norm, out=out)


def ifft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `fft`."""
    return create("ifft", a, n, axis, norm, out=out)


def rfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Array | None = None
) -> Array:
    """The transform of a real signal, without the negative frequencies that mirror the rest."""
    return create("rfft", a, n, axis, norm, out=out)


def irfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `rfft`. Give the signal's length `n`, or it is taken to be even."""
    return create("irfft", a, n, axis, norm, out=out)


def hfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Array | None = None
) -> Array:
    """The real transform, of length `n`, of a Hermitian signal given by its first half."""
    return create("hfft", a, n, axis, norm, out=out)


def ihfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: _Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `hfft`."""
    return create("ihfft", a, n, axis, norm, out=out)


def fftn(
    a: ArrayLike,
    s: _PerAxis = None,
    axes: _PerAxis = None,
    norm: _Norm = None,
    out: Array | None = None,
) -> Array:
    """`fft` along `axes`, which are cut or padded to the lengths `s`. By default, all of them."""
    return create("fftn", a, s, axes, norm, out=out)


def ifftn(
    a: ArrayLike,
    s: _PerAxis = None,
    axes: _PerAxis = None,
    norm: _Norm = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `fftn`."""
    return create("ifftn", a, s, axes, norm, out=out)


def rfftn(
    a: ArrayLike,
    s: _PerAxis = None,
    axes: _PerAxis = None,
    norm: _Norm = None,
    out: Array | None = None,
) -> Array:
    """`fftn` of a real signal, halved along the last of `axes` as by `rfft`."""
    return create("rfftn", a, s, axes, norm, out=out)


def irfftn(
    a: ArrayLike,
    s: _PerAxis = None,
    axes: _PerAxis = None,
    norm: _Norm = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `rfftn`, whose result has the lengths `s`."""
    return create("irfftn", a, s, axes, norm, out=out)


def fft2(
    a: ArrayLike,
    s: _PerAxis = None,
    axes: _PerAxis = (-2, -1),
    norm: _Norm = None,
    out: Array | None = None,
) -> Array:
    """`fftn`, by default along the last two axes."""
    return create("fft2", a, s, axes, norm, out=out)


def ifft2(
    a: ArrayLike,
    s: _PerAxis = None,
    axes: _PerAxis = (-2, -1),
    norm: _Norm = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `fft2`."""
    return create("ifft2", a, s, axes, norm, out=out)


def rfft2(
    a: ArrayLike,
    s: _PerAxis = None,
    axes: _PerAxis = (-2, -1),
    norm: _Norm = None,
    out: Array | None = None,
) -> Array:
    """`rfftn`, by default along the last two axes."""
    return create("rfft2", a, s, axes, norm, out=out)


def irfft2(
    a: ArrayLike,
    s: _PerAxis = None,
    axes: _PerAxis = (-2, -1),
    norm: _Norm = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `rfft2`."""
    return create("irfft2", a, s, axes, norm, out=out)


def fftfreq(
    n: int, d: float | Array = 1.0, device: str | None = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequency of each element of the `fft` of `n` samples that are `d` apart."""
    return create("fftfreq", n, d, dtype=dtype, device=device)


def rfftfreq(
    n: int, d: float | Array = 1.0, device: str | None = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequency of each element of the `rfft` of `n` samples that are `d` apart."""
    return create("rfftfreq", n, d, dtype=dtype, device=device)


def fftshift(x: ArrayLike, axes: Axes | None = None) -> Array:
    """A spectrum rolled so that frequency zero is in the middle of `axes`, by default all."""
    return create("fftshift", x, axes)


def ifftshift(x: ArrayLike, axes: Axes | None = None) -> Array:
    """The inverse of `fftshift`, from which it differs for odd lengths."""
    return create("ifftshift", x, axes)
