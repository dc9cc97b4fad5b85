"""How a kernel's arguments reach it, and how its writes come back.

The engine gives a kernel buffers of its own, and returns those that may have been written.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arguments import call_one, host_value, store
from ._intake import asarray, from_dlpack
from ._native import Array
from ._views import may_share_memory


@dataclass(frozen=True, eq=False)
class Output:
    """What `Kernel.output` makes."""

    array: Any


class Buffer:
    """An array of any library, as an argument."""

    def __init__(self, given: Any) -> None:
        self.is_output = isinstance(given, Output)
        given = given.array if self.is_output else given
        self.target: Array | np.ndarray[Any, Any]
        if isinstance(given, np.ndarray):
            self.target, self.is_writable = given, given.flags.writeable
        elif hasattr(given, "__dlpack__"):
            self.target = given if isinstance(given, Array) else from_dlpack(given)
            self.is_writable = self.target._is_writeable and not self.target._is_scalar
        else:
            self.target, self.is_writable = asarray(given), False
        self.values = asarray(self.target)

    def is_number(self, role: str) -> bool:
        """Whether it is passed by value to a parameter with this role."""
        if self.is_output or self.values.ndim > 0:
            return False
        is_scalar = isinstance(self.target, Array) and self.target._is_scalar
        return role == "number" or (role == "unknown" and is_scalar)

    def direction(self, role: str) -> str:
        return "out" if self.is_output else "in" if role == "pointer to const" else "inout"

    def overlaps(self, other: Buffer) -> bool:
        a, b = self.target, other.target
        if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
            return bool(np.may_share_memory(a, b))
        return isinstance(a, Array) and isinstance(b, Array) and may_share_memory(a, b)

    def write(self, result: Array, where: Array | bool) -> None:
        if isinstance(self.target, Array):
            store(result, self.target, where=where)
        else:
            np.copyto(self.target, np.asarray(result), where=np.asarray(where))


class Arguments:
    """Those of one launch or check."""

    def __init__(self, given: Sequence[object]) -> None:
        self._given = [_classified(one) for one in given]
        self._written: dict[int, Buffer] = {}

    @property
    def arrays(self) -> list[Array]:
        """All that have a say in the choice of the device."""
        return [one.values for one in self._given if isinstance(one, Buffer)]

    def bind(self, roles: Sequence[str]) -> list[object]:
        """What the native module takes for parameters with these roles."""
        passed = []
        for position, one in enumerate(self._given):
            role = roles[position] if position < len(roles) else "unknown"
            if isinstance(one, Buffer) and one.is_number(role):
                one = host_value(one.values[()])
            if isinstance(one, Buffer):
                if one.direction(role) != "in":
                    self._written[position] = one
                one = (one.direction(role), one.values)
            elif isinstance(one, np.generic) and role == "number":
                one = one.item()  # It takes the parameter's type, as Python's numbers do.
            passed.append(one)
        return passed

    def write_back(self, results: Sequence[Array], names: Sequence[str]) -> None:
        """Makes a launch's results show in the arrays that were passed: all of them, or none."""
        writes = []
        for (position, buffer), result in zip(self._written.items(), results, strict=True):
            others = (other for other in self._written.values() if other is not buffer)
            if buffer.is_writable:
                # What the kernel left alone here must not undo what it wrote there.
                is_shared = any(map(buffer.overlaps, others)) and not buffer.is_output
                writes.append(
                    (buffer, result, _differ(result, buffer.values) if is_shared else True)
                )
            elif call_one("any", _differ(result, buffer.values)):
                raise ValueError(
                    f"the kernel wrote through `{names[position]}`, but argument {position + 1} "
                    "is read-only, or is no array"
                )
        # Whole arrays go first, so as not to cover the changes made through another argument.
        for buffer, result, where in sorted(writes, key=lambda write: write[2] is not True):
            buffer.write(result, where)


def _classified(given: object) -> Any:
    if isinstance(given, np.void | np.ndarray) and given.dtype.names and given.ndim == 0:
        return given.tobytes()
    if isinstance(given, Output | list | tuple | range) or hasattr(given, "__dlpack__"):
        return Buffer(given)
    return given


def _differ(a: Array, b: Array) -> Array:
    """Where two arrays differ, down to the sign of a zero. NaNs are all alike."""
    if a.dtype.kind == "c":
        return _differ(a.real, b.real) | _differ(a.imag, b.imag)
    if a.dtype.kind != "f":
        return a != b
    are_nans = call_one("isnan", a) & call_one("isnan", b)
    return ((a != b) | (call_one("signbit", a) != call_one("signbit", b))) & ~are_nans
