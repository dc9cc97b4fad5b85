"""Products of vectors, matrices and tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import SupportsIndex

from ._arguments import Casting, call_one, cast
from ._native import Array, create, view
from ._types import ArrayLike, Axes, DTypeLike

__all__ = [
    "cross", "dot", "einsum", "inner", "kron", "matmul", "outer", "tensordot", "vdot", "vecdot",
]  # fmt: skip


def matmul(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: Array | None = None,
    *,
    casting: Casting = "same_kind",
    dtype: DTypeLike | None = None,
) -> Array:
    """The matrix product over the last two axes, with the others broadcast: `x1 @ x2`."""
    return call_one("matmul", cast(x1, dtype, casting), cast(x2, dtype, casting), out=out)


def dot(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """The sum of products over the last axis of `a` and the last but one, or only, of `b`."""
    return call_one("dot", a, b, out=out)


def vecdot(
    x1: ArrayLike, x2: ArrayLike, /, out: Array | None = None, *, axis: SupportsIndex = -1
) -> Array:
    """The dot products of vectors along an axis, with those of `x1` conjugated."""
    return call_one("vecdot", x1, x2, axis=axis, out=out)


def outer(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """The matrix of each element of `a` times each of `b`."""
    return create("outer", a, b, out=out)


def kron(a: ArrayLike, b: ArrayLike) -> Array:
    """The Kronecker product: a block `a[i, j] * b` for each element of `a`."""
    return call_one("kron", a, b)


def tensordot(a: ArrayLike, b: ArrayLike, axes: SupportsIndex | Sequence[Axes] = 2) -> Array:
    """The sum of products over paired axes: the last so many and the first, or two lists."""
    return create("tensordot", a, b, axes)


def einsum(
    subscripts: str,
    /,
    *operands: ArrayLike,
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    casting: Casting = "safe",
    optimize: object = False,
) -> Array:
    """Sums of products in index notation, such as "ij,jk->ik". The order is always optimised."""
    return call_one("einsum", subscripts, *(cast(x, dtype, casting) for x in operands), out=out)


def inner(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The sums of products over the last axis of each array."""
    return call_one("inner", a, b)


def vdot(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The dot product of the flattened arrays, the first conjugated."""
    return call_one("vdot", a, b)


def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: SupportsIndex = -1,
    axisb: SupportsIndex = -1,
    axisc: SupportsIndex = -1,
    axis: SupportsIndex | None = None,
) -> Array:
    """The cross products of vectors of 3, which lie along an axis of `a`, `b` and the result."""
    if axis is not None:
        axisa = axisb = axisc = axis
    product = call_one("cross", view("moveaxis", a, axisa, -1), view("moveaxis", b, axisb, -1))
    return view("moveaxis", product, -1, axisc)
