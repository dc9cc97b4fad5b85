"""Handling of the parameters that many of NumPy's functions share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from ._export import to_numpy
from ._intake import asarray, target
from ._native import Array, call, view
from ._types import ArrayLike, DTypeLike

Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]

# The native `call`, typed for the functions that give one array and for those that give several.
call_one: Callable[..., Array] = call
call_many: Callable[..., tuple[Array, ...]] = call


def require(name: str, value: object, *allowed: object) -> None:
    """Refuses a value of one of NumPy's parameters that cannot be honoured."""
    if value not in allowed:
        choices = " or ".join(repr(choice) for choice in allowed)
        raise ValueError(f"{name}={value!r} is not supported; use {choices}")


def cast(x: ArrayLike, dtype: DTypeLike | None, casting: Casting) -> Array:
    """`x` in `dtype`, if one is given and the rule allows it. A Python number takes any width."""
    if dtype is None:
        return asarray(x)
    if isinstance(x, int | float | complex) and np.result_type(x, dtype) == np.dtype(dtype):
        return asarray(x, dtype)
    x = asarray(x)
    if not np.can_cast(x.dtype, dtype, casting):
        raise TypeError(f"cannot cast {x.dtype} to {np.dtype(dtype)} by the rule {casting!r}")
    return asarray(x, dtype)


def store(
    values: ArrayLike, out: Array, casting: Casting = "same_kind", where: ArrayLike = True
) -> Array:
    """Writes `values` to `out` wherever `where` is true, and returns `out`."""
    values = cast(values, out.dtype, casting)
    if where is not True:
        values = call("where", view("broadcast_to", where, out.shape), values, out)
    out[...] = values
    return out


def deliver(result: Array, out: Array | None) -> Array:
    """The result itself, or `out` with the result written to it, whatever its dtype loses."""
    if out is None:
        return result
    if (into := target(out)).shape != result.shape:
        raise ValueError(f"out has shape {into.shape}, but the result has shape {result.shape}")
    store(result, into, "unsafe")
    return out


def call_reduction(
    name: str, x: ArrayLike, *args: object, out: Array | None, **options: object
) -> Array:
    """`call_one` with the rules for `out` that NumPy has for reductions and running totals."""
    if options.get("dtype") is None:
        x = widened(x, out)
    return deliver(call_one(name, x, *args, **options), out)


def widened(x: ArrayLike, out: Array | None) -> ArrayLike:
    """`x` in a dtype that is as wide as that of `out` too, so that a total loses nothing early."""
    if out is None:
        return x
    x = asarray(x)
    return asarray(x, np.promote_types(x.dtype, target(out).dtype))


def described(x: ArrayLike) -> Array | np.ndarray[Any, Any]:
    """Something with the shape and dtype of `x`, for which no array is copied or computed."""
    return x if isinstance(x, Array | np.ndarray) else asarray(x)


def host_value(x: object) -> Any:
    """An array of ours as NumPy's scalar, or as its array in new memory. Anything else as it is."""
    if not isinstance(x, Array):
        return x
    return x.dtype.type(x._item()) if x._is_scalar else to_numpy(x, copy=True)
