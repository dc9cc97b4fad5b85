"""Functions of each element. Where a line has several names, the standard's comes first."""

from __future__ import annotations

from typing import SupportsIndex

import numpy as np

from ._arguments import call_many, call_one
from ._dtypes import isscalar
from ._intake import asarray
from ._native import Array, view
from ._types import ArrayLike
from ._ufunc import Binary, Unary

__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "angle", "arccos", "arccosh", "arcsin", "arcsinh",
    "arctan", "arctan2", "arctanh", "around", "asin", "asinh", "atan", "atan2", "atanh",
    "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_not", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "cbrt", "ceil", "clip", "conj", "conjugate", "copysign",
    "cos", "cosh", "deg2rad", "degrees", "divide", "divmod", "equal", "exp", "exp2", "expm1",
    "fabs", "fix", "float_power", "floor", "floor_divide", "fmax", "fmin", "fmod", "gcd", "greater",
    "greater_equal", "heaviside", "hypot", "imag", "invert", "iscomplex", "isfinite", "isinf",
    "isnan", "isneginf", "isposinf", "isreal", "lcm", "left_shift", "less", "less_equal", "log",
    "log1p", "log2", "log10", "logaddexp", "logical_and", "logical_not", "logical_or",
    "logical_xor", "maximum", "minimum", "mod", "modf", "multiply", "nan_to_num", "negative",
    "nextafter", "not_equal", "positive", "pow", "power", "rad2deg", "radians", "real",
    "real_if_close", "reciprocal", "remainder", "right_shift", "rint", "round", "sign", "signbit",
    "sin", "sinc", "sinh", "sqrt", "square", "subtract", "tan", "tanh", "true_divide", "trunc",
]  # fmt: skip

abs = absolute = Unary("abs", "The absolute value, or a complex number's magnitude.")
acos = arccos = Unary("acos", "The inverse cosine.")
acosh = arccosh = Unary("acosh", "The inverse hyperbolic cosine.")
add = Binary("add", "The sum. Integers wrap.")
asin = arcsin = Unary("asin", "The inverse sine.")
asinh = arcsinh = Unary("asinh", "The inverse hyperbolic sine.")
atan = arctan = Unary("atan", "The inverse tangent.")
atan2 = arctan2 = Binary(
    "atan2", "The angle of the point whose y is the first operand and whose x is the second."
)
atanh = arctanh = Unary("atanh", "The inverse hyperbolic tangent.")
bitwise_and = Binary("bitwise_and", "The bits set in both.")
bitwise_invert = invert = bitwise_not = Unary("bitwise_invert", "Every bit flipped.")
bitwise_left_shift = left_shift = Binary(
    "bitwise_left_shift",
    "The bits moved up. A count that is negative or past the width moves them all out.",
)
bitwise_or = Binary("bitwise_or", "The bits set in either.")
bitwise_right_shift = right_shift = Binary(
    "bitwise_right_shift", "The bits moved down, keeping the sign."
)
bitwise_xor = Binary("bitwise_xor", "The bits set in exactly one.")
cbrt = Unary("cbrt", "The real cube root.")
ceil = Unary("ceil", "The least whole number that is not less.")
conj = conjugate = Unary("conj", "The complex conjugate.")
copysign = Binary("copysign", "The magnitude of the first with the sign of the second.")
cos = Unary("cos", "The cosine.")
cosh = Unary("cosh", "The hyperbolic cosine.")
deg2rad = radians = Unary("deg2rad", "Degrees as radians.")
divide = true_divide = Binary("divide", "The true quotient. Integers give float64.")
equal = Binary("equal", "Whether the two are equal.")
exp = Unary("exp", "The exponential, e to the power of the value.")
exp2 = Unary("exp2", "2 to the power of `x`.")
expm1 = Unary("expm1", "`exp(x) - 1`, accurate near 0.")
fabs = Unary("fabs", "The absolute value of real numbers, always as floats.")
float_power = Binary("float_power", "`x1 ** x2` in float64 or complex128.")
floor = Unary("floor", "The greatest whole number that is not greater.")
floor_divide = Binary(
    "floor_divide", "The quotient rounded down. An integer divided by zero gives 0."
)
fmax = Binary("fmax", "The greater of the two, or NaN only if both are.")
fmin = Binary("fmin", "The lesser of the two, or NaN only if both are.")
fmod = Binary("fmod", "The remainder with the sign of the dividend, as in C.")
gcd = Binary("gcd", "The greatest common divisor of integers, computed at once.")
greater = Binary("greater", "Whether the first is greater.")
greater_equal = Binary("greater_equal", "Whether the first is greater or equal.")
heaviside = Binary("heaviside", "0 where `x1` is negative, `x2` where it is zero, and 1 above.")
hypot = Binary("hypot", "`sqrt(a² + b²)` without overflow on the way.")
isfinite = Unary("isfinite", "Whether the value is neither infinite nor NaN.")
isinf = Unary("isinf", "Whether the value, or either part of it, is infinite.")
isnan = Unary("isnan", "Whether the value, or either part of it, is NaN.")
lcm = Binary("lcm", "The least common multiple of integers, computed at once.")
less = Binary("less", "Whether the first is less.")
less_equal = Binary("less_equal", "Whether the first is less or equal.")
log = Unary("log", "The natural logarithm.")
log10 = Unary("log10", "The logarithm to base 10.")
log1p = Unary("log1p", "`log(1 + x)`, accurate near 0.")
log2 = Unary("log2", "The logarithm to base 2.")
logaddexp = Binary("logaddexp", "`log(exp(a) + exp(b))` without overflow on the way.")
logical_and = Binary("logical_and", "Whether both are nonzero.")
logical_not = Unary("logical_not", "Whether the value is zero.")
logical_or = Binary("logical_or", "Whether either is nonzero.")
logical_xor = Binary("logical_xor", "Whether exactly one is nonzero.")
maximum = Binary("maximum", "The greater of the two, or NaN if either is.")
minimum = Binary("minimum", "The lesser of the two, or NaN if either is.")
multiply = Binary("multiply", "The product. Integers wrap.")
negative = Unary("negative", "The value with its sign changed.")
nextafter = Binary("nextafter", "The float next to the first, in the direction of the second.")
not_equal = Binary("not_equal", "Whether the two differ.")
positive = Unary("positive", "The value itself.")
pow = power = Binary("pow", "The first to the power of the second. Integers wrap.")
rad2deg = degrees = Unary("rad2deg", "Radians as degrees.")
reciprocal = Unary("reciprocal", "One over the value, in the same dtype.")
remainder = mod = Binary(
    "remainder",
    "The remainder with the sign of the divisor, as in Python. An integer over zero gives 0.",
)
rint = Unary("rint", "The nearest whole number as a float, ties going to the even one.")
sign = Unary("sign", "-1, 0 or 1 by the sign, or a complex number over its magnitude.")
signbit = Unary("signbit", "Whether the sign bit is set.")
sin = Unary("sin", "The sine.")
sinh = Unary("sinh", "The hyperbolic sine.")
sqrt = Unary("sqrt", "The square root.")
square = Unary("square", "The value times itself.")
subtract = Binary("subtract", "The difference. Integers wrap.")
tan = Unary("tan", "The tangent.")
tanh = Unary("tanh", "The hyperbolic tangent.")
trunc = fix = Unary("trunc", "The whole part.")


def real(val: ArrayLike) -> Array:
    """The real part, as a view."""
    return view("real", val)


def imag(val: ArrayLike) -> Array:
    """The imaginary part, as a view if the array is complex."""
    return view("imag", val)


def real_if_close(a: ArrayLike, tol: float = 100) -> Array:
    """The real part if every imaginary one is below `tol`, which counts epsilons if over 1."""
    a = asarray(a)
    if a.dtype.kind != "c":
        return a
    limit = tol * np.finfo(a.dtype).eps if tol > 1 else tol
    return a.real if (abs(a.imag) < limit).all() else a


def round(a: ArrayLike, decimals: SupportsIndex = 0, out: Array | None = None) -> Array:
    """Rounds to a number of decimals, ties going to the even digit."""
    return call_one("round", a, decimals, out=out)


around = round


def clip(
    a: ArrayLike,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    out: Array | None = None,
    *,
    a_min: ArrayLike | None = None,
    a_max: ArrayLike | None = None,
) -> Array:
    """Moves values that lie outside the bounds onto them. `a_min` and `a_max` are synonyms."""
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise TypeError("a bound of clip is given under both of its names")
    return call_one(
        "clip", a, a_min if min is None else min, a_max if max is None else max, out=out
    )


def nan_to_num(
    x: ArrayLike,
    copy: bool = True,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
) -> Array:
    """Replaces NaN, and infinities by the extreme finite values. `copy=False` works in place."""
    out = x if not copy and isinstance(x, Array | np.ndarray) and not isscalar(x) else None
    return call_one("nan_to_num", x, nan=nan, posinf=posinf, neginf=neginf, out=out)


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
