"""Views that show an element more than once."""

from __future__ import annotations

from .._arguments import require
from .._intake import asarray
from .._native import Array, view
from .._types import ArrayLike, Axes, Shape

__all__ = ["sliding_window_view"]


def sliding_window_view(
    x: ArrayLike,
    window_shape: Shape,
    axis: Axes | None = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> Array:
    """A read-only view of every window along these axes, or all. Its own axes come last."""
    require("writeable", writeable, False)
    return view("sliding_window_view", asarray(x), window_shape, axis)
