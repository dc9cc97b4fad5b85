"""How the public names present themselves to `dir`, `help` and `pickle`.

A pickle holds the module and name of each function and class, so those must never be a private
file's, which may be renamed.
"""

from __future__ import annotations

from collections.abc import Mapping
from types import FunctionType, ModuleType


class Named:
    """An object that pickles as a function does: as the `name` that it has in `module`."""

    def __init__(self, name: str, doc: str, *, module: str = "outsize") -> None:
        self.__name__ = self.__qualname__ = name
        self.__doc__ = doc
        self.__module__ = module

    def __reduce__(self) -> str:
        return self.__name__


def adopt(members: Mapping[str, object]) -> None:
    """Has the functions and classes that come from private files say that they are `outsize`'s."""
    for member in members.values():
        if isinstance(member, FunctionType | type) and member.__module__.startswith("outsize._"):
            member.__module__ = "outsize"


def hide_imports(*modules: ModuleType) -> None:
    """Has `dir` of each module list only its `__all__`."""
    for module in modules:
        vars(module)["__dir__"] = module.__all__.copy
