"""Element-wise functions as objects, with the parameters and methods of NumPy's ufuncs.

One line defines a function from its name in the native table:

    sqrt = Unary("sqrt", "The square root.")
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache
from typing import ClassVar, SupportsIndex, TypeAlias

import numpy as np

from . import _folds
from ._arguments import Casting, call_one, cast, store
from ._intake import asarray, target
from ._native import Array, add_at, create
from ._public import Named
from ._types import ArrayLike, Axes, DTypeLike, Index

Out: TypeAlias = Array | tuple[Array | None] | None


class Ufunc(Named):
    """What element-wise functions of any number of operands have in common."""

    nin: ClassVar[int]
    nout: ClassVar[int] = 1

    def __init__(self, name: str, doc: str, *, module: str = "outsize") -> None:
        # `help` shows the signature of functions alone.
        super().__init__(name, f"{name}{_signature(type(self).__call__)}\n\n{doc}", module=module)

    def __repr__(self) -> str:
        return f"<ufunc {self.__name__!r}>"

    def _apply(
        self,
        operands: tuple[ArrayLike, ...],
        out: Out,
        where: ArrayLike,
        casting: Casting,
        dtype: DTypeLike | None,
    ) -> Array:
        out = _only(out)
        if dtype is not None:
            operands = self._cast(operands, dtype, casting)
        if where is True and casting == "same_kind":
            return call_one(self.__name__, *operands, out=out)
        result = call_one(self.__name__, *operands)
        if out is not None:
            return store(result, out, casting, where)
        return result if where is True else call_one("where", where, result, False)

    def _cast(
        self, operands: tuple[ArrayLike, ...], dtype: DTypeLike, casting: Casting
    ) -> tuple[Array, ...]:
        """The operands in the dtypes that NumPy would compute a result of `dtype` from."""
        # A function that NumPy lacks goes from floats to floats, as these two do.
        model = getattr(np, self.__name__, np.cbrt if self.nin == 1 else np.hypot)
        given = [
            type(x) if type(x) in (int, float, complex) else asarray(x).dtype for x in operands
        ]
        signature = (None,) * self.nin + (np.dtype(dtype),)
        chosen = model.resolve_dtypes((*given, None), signature=signature, casting=casting)
        return tuple(cast(x, own, "unsafe") for x, own in zip(operands, chosen, strict=False))


class Unary(Ufunc):
    """An element-wise function of one operand."""

    nin = 1

    def __call__(
        self,
        x: ArrayLike,
        /,
        out: Out = None,
        *,
        where: ArrayLike = True,
        casting: Casting = "same_kind",
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Applies the function. Where `where` is false, `out` is kept, or the result is zero."""
        return self._apply((x,), out, where, casting, dtype)


class Binary(Ufunc):
    """An element-wise function of two operands, which are broadcast together."""

    nin = 2

    def __call__(
        self,
        x1: ArrayLike,
        x2: ArrayLike,
        /,
        out: Out = None,
        *,
        where: ArrayLike = True,
        casting: Casting = "same_kind",
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Applies the function. Where `where` is false, `out` is kept, or the result is zero."""
        return self._apply((x1, x2), out, where, casting, dtype)

    def outer(
        self, a: ArrayLike, b: ArrayLike, /, *, out: Out = None, dtype: DTypeLike | None = None
    ) -> Array:
        """The function of every pair of elements, with the axes of `a` and then those of `b`."""
        a, b = asarray(a), asarray(b)
        return self(a[(..., *[None] * b.ndim)], b, out, dtype=dtype)

    def reduce(
        self,
        array: ArrayLike,
        /,
        axis: Axes | None = 0,
        dtype: DTypeLike | None = None,
        out: Out = None,
        keepdims: bool = False,
        initial: ArrayLike | None = None,
        where: ArrayLike = True,
    ) -> Array:
        """Combines the elements along some axes. The function must be associative."""
        return _folds.reduce(
            self.__name__, array, axis, dtype, _only(out), keepdims, initial, where
        )

    def accumulate(
        self,
        array: ArrayLike,
        /,
        axis: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        out: Out = None,
    ) -> Array:
        """The running result along an axis. The function must be associative."""
        return _folds.accumulate(self.__name__, array, axis, dtype, _only(out))

    def at(self, a: Array, indices: Index, b: ArrayLike, /) -> None:
        """Combines `b` into `a` in place, as often as each position is named."""
        if self.__name__ in ("maximum", "minimum"):
            return _keep_extremes(self.__name__, target(a), indices, b)
        if self.__name__ not in ("add", "subtract"):
            raise TypeError(f"at() is for add, subtract, maximum and minimum, not {self.__name__}")
        if self.__name__ == "subtract":
            # Negated in the common dtype, since a narrow unsigned `b` would wrap too soon.
            b = call_one("subtract", asarray(0, a.dtype), b)
        add_at(target(a), indices, b)


def _keep_extremes(pairwise: str, a: Array, indices: Index, b: ArrayLike) -> None:
    """Writes the candidates from worst to best, and NaN after them, since the last write stays."""
    places = create("arange", a.size).reshape(a.shape)[indices]
    candidates = call_one(pairwise, a[indices], b)
    if candidates.shape != places.shape:
        raise ValueError(f"b does not broadcast to the shape {places.shape} of the positions")
    keys = candidates = candidates.ravel()
    if pairwise == "minimum":
        keys = -keys if keys.dtype.kind in "fc" else ~keys
    order = call_one("argsort", keys)
    a.flat[places.ravel()[order]] = candidates[order]


@cache
def _signature(method: Callable[..., object]) -> inspect.Signature:
    """The parameters after `self`, without their annotations."""
    _, *parameters = inspect.signature(method).parameters.values()
    return inspect.Signature([one.replace(annotation=one.empty) for one in parameters])


def _only(out: Out) -> Array | None:
    if isinstance(out, tuple):
        (out,) = out
    return out
