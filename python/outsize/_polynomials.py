"""Polynomials, as vectors of their coefficients."""

from __future__ import annotations

from typing import Literal, SupportsIndex, overload

from ._arguments import call_one
from ._native import Array, call
from ._types import ArrayLike

__all__ = ["polyder", "polyfit", "polyint", "polyval", "roots", "vander"]


def polyval(p: ArrayLike, x: ArrayLike) -> Array:
    """At each `x`, the polynomial with the coefficients `p`, from the highest power down."""
    return call_one("polyval", p, x)


def polyder(p: ArrayLike, m: SupportsIndex = 1) -> Array:
    """The coefficients of the `m`th derivative."""
    return call_one("polyder", p, m)


def polyint(p: ArrayLike, m: SupportsIndex = 1, k: ArrayLike | None = None) -> Array:
    """The coefficients of the `m`th integral. `k` is the constant of every step, or of each."""
    return call_one("polyint", p, m, k)


def roots(p: ArrayLike) -> Array:
    """The roots, in no promised order. They are real if all of them and the coefficients are."""
    return call_one("roots", p)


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
