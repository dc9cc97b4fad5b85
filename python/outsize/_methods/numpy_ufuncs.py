"""What happens when one of NumPy's ufuncs, or operators, is given an outsize array."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from .._arguments import host_value
from .._native import Array


class NumPyUfuncs:
    """The method through which NumPy hands its ufuncs over."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """Gives a lazy array for a plain call that outsize has too, and else asks NumPy."""
        name = ufunc.__name__
        own = getattr(sys.modules["outsize"], name, None)
        is_plain = method == "__call__" and getattr(np, name, None) is ufunc
        if own is None or not is_plain or not all(map(_is_numeric, inputs)):
            return _run_in_numpy(ufunc, method, inputs, options)
        match options:
            case {"out": (Array() as out,), **others} if not others:
                return own(*inputs, out=out)
        return _run_in_numpy(ufunc, method, inputs, options) if options else own(*inputs)


def _is_numeric(operand: object) -> bool:
    """Whether nothing is lost by taking it as an outsize array, as a mask or a unit would be."""
    if isinstance(operand, np.generic) or type(operand) in (np.ndarray, np.memmap):
        dtype = np.asarray(operand).dtype
        return dtype.kind in "biufc" and dtype.type not in (np.longdouble, np.clongdouble)
    return isinstance(operand, Array | int | float | complex | list | tuple)


def _run_in_numpy(
    ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    """Runs the ufunc on copies, and writes back those that it changes."""
    targets = inputs[:1] if method == "at" else options.pop("out", ())
    copies = tuple(map(host_value, targets))
    operands = [*map(host_value, inputs)]
    options = {key: host_value(value) for key, value in options.items()}
    if method == "at":
        operands[:1] = copies
    elif copies:
        options["out"] = copies
    results = getattr(ufunc, method)(*operands, **options)

    originals = {}
    for target, copy in zip(targets, copies, strict=True):
        if isinstance(target, Array):
            target[...] = copy
            originals[id(copy)] = target
    if isinstance(results, tuple):
        return tuple(originals.get(id(result), result) for result in results)
    return originals.get(id(results), results)
