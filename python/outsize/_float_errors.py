"""NumPy's settings for floating-point errors. Our own arrays neither warn of those nor raise."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np

__all__ = ["errstate", "seterr"]

Handling: TypeAlias = Literal["ignore", "warn", "print"] | None


def seterr(
    all: Handling = None,
    divide: Handling = None,
    over: Handling = None,
    under: Handling = None,
    invalid: Handling = None,
) -> Any:
    """`numpy.seterr`, which affects only NumPy's arrays. It returns the old settings."""
    _refuse_traps(all, divide, over, under, invalid)
    return np.seterr(all, divide, over, under, invalid)


def errstate(**handlings: Handling) -> np.errstate:
    """`numpy.errstate`: the settings of `seterr`, for one block or one function."""
    _refuse_traps(*handlings.values())
    return np.errstate(**handlings)  # type: ignore[arg-type]


def _refuse_traps(*handlings: object) -> None:
    """A program that counts on being interrupted would go on with wrong numbers."""
    for handling in handlings:
        if handling in ("raise", "call", "log"):
            raise ValueError(
                f"{handling!r} is not supported, since outsize detects no floating-point errors; "
                "test the result with isfinite, or use numpy.errstate for NumPy's own arrays"
            )
