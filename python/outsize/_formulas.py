"""NumPy's element-wise functions beyond those of the standard."""

from __future__ import annotations

from ._arguments import call_many, call_one
from ._elementwise import trunc
from ._native import Array
from ._types import ArrayLike
from ._ufunc import Binary, Unary

__all__ = [
    "angle", "cbrt", "deg2rad", "degrees", "divmod", "exp2", "fabs", "fix", "float_power", "fmax",
    "fmin", "heaviside", "iscomplex", "isneginf", "isposinf", "isreal", "modf", "rad2deg",
    "radians", "rint", "sinc",
]  # fmt: skip

cbrt = Unary("cbrt", "The real cube root.")
deg2rad = radians = Unary("deg2rad", "Degrees as radians.")
rad2deg = degrees = Unary("rad2deg", "Radians as degrees.")
exp2 = Unary("exp2", "2 to the power of `x`.")
fabs = Unary("fabs", "The absolute value of real numbers, always as floats.")
fix = trunc
rint = Unary("rint", "The nearest whole number as a float, ties going to the even one.")
float_power = Binary("float_power", "`x1 ** x2` in float64 or complex128.")
fmax = Binary("fmax", "The greater of the two, or NaN only if both are.")
fmin = Binary("fmin", "The lesser of the two, or NaN only if both are.")
heaviside = Binary("heaviside", "0 where `x1` is negative, `x2` where it is zero, and 1 above.")


def angle(z: ArrayLike, deg: bool = False) -> Array:
    """The angle from the positive real axis, in radians or else degrees."""
    return call_one("angle", z, deg)


def sinc(x: ArrayLike) -> Array:
    """`sin(pi * x) / (pi * x)`, which is 1 at 0."""
    return call_one("sinc", x)


def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[Array, Array]:
    """`x1 // x2` and `x1 % x2`."""
    quotient, remainder = call_many("divmod", x1, x2)
    return quotient, remainder


def modf(x: ArrayLike, /) -> tuple[Array, Array]:
    """The fractional part and the whole part, both with the sign of `x`."""
    fraction, whole = call_many("modf", x)
    return fraction, whole


def isposinf(x: ArrayLike, out: Array | None = None) -> Array:
    """Whether each real number is plus infinity."""
    return call_one("isposinf", x, out=out)


def isneginf(x: ArrayLike, out: Array | None = None) -> Array:
    """Whether each real number is minus infinity."""
    return call_one("isneginf", x, out=out)


def isreal(x: ArrayLike) -> Array:
    """Whether each imaginary part is zero."""
    return call_one("isreal", x)


def iscomplex(x: ArrayLike) -> Array:
    """Whether each imaginary part is not zero."""
    return call_one("iscomplex", x)
