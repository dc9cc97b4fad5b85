"""Special functions, under the names that they have in `scipy.special`."""

from __future__ import annotations

from typing import Literal, overload

from ._native import Array, call
from ._types import ArrayLike, Axes
from ._ufunc import Unary

__all__ = ["erf", "erfc", "expit", "gammaln", "logsumexp"]

erf = Unary("erf", "The error function of real numbers.", module=__name__)
erfc = Unary("erfc", "`1 - erf(x)`, accurate where that is tiny.", module=__name__)
expit = Unary("expit", "The logistic sigmoid, `1 / (1 + exp(-x))`.", module=__name__)
gammaln = Unary("gammaln", "The logarithm of the gamma function's magnitude.", module=__name__)


@overload
def logsumexp(
    a: ArrayLike,
    axis: Axes | None = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: Literal[False] = False,
) -> Array: ...
@overload
def logsumexp(
    a: ArrayLike,
    axis: Axes | None = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    *,
    return_sign: Literal[True],
) -> tuple[Array, Array]: ...
def logsumexp(
    a: ArrayLike,
    axis: Axes | None = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Array | tuple[Array, Array]:
    """`log(sum(b * exp(a)))` without overflow. `return_sign` gives the sum's sign apart."""
    found: Array | tuple[Array, Array] = call("logsumexp", a, axis, b, keepdims, return_sign)
    return found
