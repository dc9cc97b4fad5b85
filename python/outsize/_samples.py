"""Polynomials, windows, and other functions of sampled data."""

from __future__ import annotations

import math
import operator
from typing import Literal, SupportsIndex, overload

from ._arguments import call_one
from ._native import Array, call
from ._types import ArrayLike, DTypeLike

__all__ = [
    "blackman", "digitize", "ediff1d", "geomspace", "hamming", "hanning", "logspace", "polyfit",
    "polyval", "trapezoid", "unwrap", "vander",
]  # fmt: skip


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
) -> Array:
    """`base` to evenly spaced powers, from `start` to `stop`."""
    return call_one("logspace", start, stop, num, endpoint, base, dtype=dtype, axis=axis)


def geomspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
) -> Array:
    """Numbers from `start` to `stop`, with one ratio between neighbours."""
    return call_one("geomspace", start, stop, num, endpoint, dtype=dtype, axis=axis)


def polyval(p: ArrayLike, x: ArrayLike) -> Array:
    """At each `x`, the polynomial with the coefficients `p`, from the highest power down."""
    return call_one("polyval", p, x)


@overload
def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: SupportsIndex,
    rcond: float | None = None,
    full: Literal[False] = False,
    w: ArrayLike | None = None,
    cov: Literal[False] = False,
) -> Array: ...
@overload
def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: SupportsIndex,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | Literal["unscaled"] = False,
) -> tuple[Array, ...]: ...
def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: SupportsIndex,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | Literal["unscaled"] = False,
) -> Array | tuple[Array, ...]:
    """The coefficients of the least-squares polynomial, from the highest power down.

    `w` weights each error. `full` adds the residuals, the rank, the singular values and `rcond`;
    otherwise `cov` adds the covariance of the coefficients.
    """
    fit: Array | tuple[Array, ...] = call("polyfit", x, y, deg, rcond, full, w, cov)
    return fit


def vander(x: ArrayLike, N: SupportsIndex | None = None, increasing: bool = False) -> Array:
    """A row for each element of a vector, with its powers from `N - 1` down to 0."""
    return call_one("vander", x, N, increasing)


def trapezoid(
    y: ArrayLike, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: SupportsIndex = -1
) -> Array:
    """The integral by the trapezoidal rule, of samples at the points `x` or else `dx` apart."""
    return call_one("trapezoid", y, x, dx, axis)


def ediff1d(
    ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None
) -> Array:
    """The differences between neighbours in the flattened array, with more values at its ends."""
    return call_one("ediff1d", ary, to_end, to_begin)


def unwrap(
    p: ArrayLike,
    discont: float | None = None,
    axis: SupportsIndex = -1,
    *,
    period: float = math.tau,
) -> Array:
    """Adds whole periods to shorten each jump of more than half a period and at least `discont`."""
    return call_one("unwrap", p, discont, axis, period=period)


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Array:
    """The number of each value's bin, counting from 0 before the first of the edges `bins`."""
    return call_one("digitize", x, bins, right)


def hanning(M: SupportsIndex) -> Array:
    """The Hann window of `M` points."""
    return _window("hanning", M)


def hamming(M: SupportsIndex) -> Array:
    """The Hamming window of `M` points."""
    return _window("hamming", M)


def blackman(M: SupportsIndex) -> Array:
    """The Blackman window of `M` points."""
    return _window("blackman", M)


def _window(name: str, points: SupportsIndex) -> Array:
    return call_one(name, max(operator.index(points), 0))
