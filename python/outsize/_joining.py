"""Arrays put together from others, and taken apart."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ._arguments import Casting, cast
from ._intake import array, asarray
from ._native import Array, create
from ._types import ArrayLike, Axes, DTypeLike, Shape
from ._views import atleast_3d, moveaxis, ravel, reshape

__all__ = [
    "append", "array_split", "block", "column_stack", "concat", "concatenate", "delete", "dsplit",
    "dstack", "hsplit", "hstack", "insert", "pad", "repeat", "resize", "roll", "split", "stack",
    "tile", "vsplit", "vstack",
]  # fmt: skip

Arrays: TypeAlias = Array | Sequence[ArrayLike]
Sections: TypeAlias = "SupportsIndex | ArrayLike"


def _each(arrays: Arrays) -> Iterable[Any]:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError(f"the arrays must be in a list or a tuple, not a {type(arrays).__name__}")
    return arrays


def _join(
    name: str, arrays: Arrays, dtype: DTypeLike | None, casting: Casting, **options: object
) -> Array:
    parts = arrays if dtype is None else [cast(x, dtype, casting) for x in _each(arrays)]
    return create(name, parts, **options)


def concatenate(
    arrays: Arrays,
    /,
    axis: SupportsIndex | None = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """Joins arrays along an axis that they have. With `axis=None` they are flattened first."""
    return _join("concat", arrays, dtype, casting, axis=axis, out=out)


concat = concatenate


def stack(
    arrays: Arrays,
    axis: SupportsIndex = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """Joins arrays of one shape along a new axis."""
    return _join("stack", arrays, dtype, casting, axis=axis, out=out)


def vstack(tup: Arrays, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind") -> Array:
    """Joins arrays along the first axis, vectors being rows."""
    return _join("vstack", tup, dtype, casting)


def hstack(tup: Arrays, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind") -> Array:
    """Joins arrays along the second axis, or vectors end to end."""
    return _join("hstack", tup, dtype, casting)


def dstack(tup: Arrays) -> Array:
    """Joins arrays along the third axis, matrices being layers."""
    return concatenate([atleast_3d(x) for x in _each(tup)], 2)


def column_stack(tup: Arrays) -> Array:
    """Joins arrays along the second axis, vectors being columns."""
    parts = map(asarray, _each(tup))
    return concatenate([x if x.ndim > 1 else reshape(x, (x.size, 1)) for x in parts], 1)


def block(arrays: ArrayLike) -> Array:
    """Joins nested lists of arrays: the innermost along the last axis, and so on outwards."""
    joined, depth = _block(arrays)
    return joined if depth else array(joined)


def _block(nested: ArrayLike) -> tuple[Array, int]:
    """The joined array, and how deep the lists were."""
    if isinstance(nested, tuple):
        raise TypeError("blocks are arranged by lists, not by tuples")
    if not isinstance(nested, list):
        return asarray(nested), 0
    blocks = [_block(item) for item in nested]
    if len({depth for _, depth in blocks}) != 1:
        raise ValueError("lists of blocks must not be empty, and must all be nested equally deep")
    depth = blocks[0][1] + 1
    ndim = max(depth, *(x.ndim for x, _ in blocks))
    return concatenate([array(x, copy=None, ndmin=ndim) for x, _ in blocks], -depth), depth


def append(arr: ArrayLike, values: ArrayLike, axis: SupportsIndex | None = None) -> Array:
    """A new array with `values` after `arr`. With no axis both are flattened."""
    return concatenate([arr, values], axis)


def _along(arr: ArrayLike, axis: int | None) -> tuple[Array, int]:
    arr = ravel(arr) if axis is None else asarray(arr)
    return arr, normalize_axis_index(axis or 0, arr.ndim)


def delete(arr: ArrayLike, obj: ArrayLike | slice, axis: int | None = None) -> Array:
    """A new array without some positions along an axis. With no axis it is flattened."""
    arr, axis = _along(arr, axis)
    kept = create("ones", arr.shape[axis], bool)
    kept[list(obj) if isinstance(obj, tuple) else obj] = False
    return create("compress", kept, arr, axis)


def insert(
    arr: ArrayLike, obj: ArrayLike | slice, values: ArrayLike, axis: int | None = None
) -> Array:
    """A new array with `values` before some positions. With no axis `arr` is flattened."""
    arr, axis = _along(arr, axis)
    places = _places(obj, arr.shape[axis])
    values = array(values, arr.dtype, copy=None, ndmin=arr.ndim)
    if places.ndim == 0:
        values = moveaxis(values, 0, axis)
    count = values.shape[axis] if places.size == 1 else places.size
    shape = (*arr.shape[:axis], count, *arr.shape[axis + 1 :])
    values = create("broadcast_to", values, shape)
    if places.size == 1:
        before, after = split(arr, places.ravel(), axis)
        return concatenate([before, values, after], axis)
    # The sort is stable, so each new value comes just before the old one whose place it names.
    order = create("argsort", concatenate([places, create("arange", arr.shape[axis])]))
    return create("take", concatenate([values, arr], axis), order, axis)


def _places(obj: ArrayLike | slice, extent: int) -> np.ndarray[Any, Any]:
    """Where to insert, from 0 to `extent`."""
    places = np.arange(*obj.indices(extent)) if isinstance(obj, slice) else np.asarray(obj)
    if places.ndim > 1:
        raise ValueError(f"the places to insert at must be a vector, not of shape {places.shape}")
    if places.dtype == bool:
        return np.flatnonzero(places)
    places = places.astype(np.int64, casting="same_kind" if places.size else "unsafe")
    if (outside := places[np.abs(places) > extent]).size:
        raise IndexError(f"index {outside[0]} is out of bounds for an axis of {extent} elements")
    return np.where(places < 0, places + extent, places)


def array_split(ary: ArrayLike, indices_or_sections: Sections, axis: int = 0) -> list[Array]:
    """Views cut at the given positions, or a number of them that differ in length by 1 at most."""
    ary, axis = _along(ary, axis)
    given: Any = np.asarray(indices_or_sections).tolist()
    if isinstance(given, list):
        cuts = [operator.index(cut) for cut in given]
    elif (count := int(given)) > 0:
        least, longer = divmod(ary.shape[axis], count)
        cuts = [part * least + min(part, longer) for part in range(1, count)]
    else:
        raise ValueError(f"the number of sections must be positive, not {count}")
    leading = (slice(None),) * axis
    return [ary[(*leading, slice(*ends))] for ends in itertools.pairwise([None, *cuts, None])]


def split(ary: ArrayLike, indices_or_sections: Sections, axis: int = 0) -> list[Array]:
    """Views cut at the given positions, or a number of them of equal length."""
    parts = array_split(ary, indices_or_sections, axis)
    if np.asarray(indices_or_sections).ndim == 0 and parts[0].shape != parts[-1].shape:
        extent = sum(part.shape[axis] for part in parts)
        raise ValueError(f"{extent} elements do not make {len(parts)} equal sections")
    return parts


def vsplit(ary: ArrayLike, indices_or_sections: Sections) -> list[Array]:
    """`split` along the first axis of an array that has at least two."""
    if (ary := asarray(ary)).ndim < 2:
        raise ValueError(f"vsplit needs at least two axes, but the shape is {ary.shape}")
    return split(ary, indices_or_sections, 0)


def hsplit(ary: ArrayLike, indices_or_sections: Sections) -> list[Array]:
    """`split` along the second axis, or along a vector."""
    ary = asarray(ary)
    return split(ary, indices_or_sections, int(ary.ndim > 1))


def dsplit(ary: ArrayLike, indices_or_sections: Sections) -> list[Array]:
    """`split` along the third axis."""
    return split(ary, indices_or_sections, 2)


def repeat(a: ArrayLike, repeats: ArrayLike, axis: SupportsIndex | None = None) -> Array:
    """Each element several times in a row. With no axis the array is flattened."""
    return create("repeat", a, repeats, axis)


def tile(A: ArrayLike, reps: Shape) -> Array:
    """The whole array several times along each axis."""
    return create("tile", A, reps)


def resize(a: ArrayLike, new_shape: Shape) -> Array:
    """A new array of any shape, filled by going through the elements as often as it takes."""
    flat = ravel(a)
    blank = create("zeros", new_shape, flat.dtype)
    if flat.size == 0:
        return blank
    return reshape(tile(flat, -(-blank.size // flat.size))[: blank.size], blank.shape)


def roll(a: ArrayLike, shift: Axes, axis: Axes | None = None) -> Array:
    """The elements moved along some axes, those that leave one end entering at the other."""
    return create("roll", a, shift, axis)


def pad(
    array: ArrayLike,
    pad_width: ArrayLike,
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = "constant",
    *,
    constant_values: ArrayLike | None = None,
) -> Array:
    """The array extended by a width, a pair (before, after), or a pair for each axis."""
    values = {} if constant_values is None else {"constant_values": constant_values}
    return create("pad", array, pad_width, mode, **values)
