"""Linear algebra. The last two axes of an array hold matrices, and any before them are a batch.

Products and most norms are lazy. Factorisations run when called, so that they can raise
`LinAlgError` there.
"""

from __future__ import annotations

import math
import string
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias, overload

from numpy.linalg import LinAlgError

from ._arguments import call_many, call_one
from ._intake import asarray
from ._native import Array, call, create, view
from ._products import matmul, tensordot, vecdot
from ._types import ArrayLike, Axes, DTypeLike
from ._views import matrix_transpose

__all__ = [
    "LinAlgError", "cholesky", "cond", "cross", "det", "diagonal", "eig", "eigh", "eigvals",
    "eigvalsh", "inv", "lstsq", "matmul", "matrix_norm", "matrix_power", "matrix_rank",
    "matrix_transpose", "multi_dot", "norm", "outer", "pinv", "qr", "slogdet", "solve", "svd",
    "svdvals", "tensordot", "tensorinv", "tensorsolve", "trace", "vecdot", "vector_norm",
]  # fmt: skip

_Order: TypeAlias = float | Literal["fro", "nuc"] | None
_Triangle: TypeAlias = Literal["L", "U", "l", "u"]


class EigResult(NamedTuple):
    """Eigenvalues, and a column of length 1 for each."""

    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    """Real eigenvalues, rising, and an orthonormal column for each."""

    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    """Orthonormal columns and an upper triangle, whose product is the matrix."""

    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    """A determinant as `sign * exp(logabsdet)`."""

    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    """A matrix as `U @ diag(S) @ Vh`, with the singular values `S` falling."""

    U: Array
    S: Array
    Vh: Array


def solve(a: ArrayLike, b: ArrayLike) -> Array:
    """The `x` for which `a @ x` is `b`, which is one vector or else matrices."""
    return create("solve", a, b)


def inv(a: ArrayLike) -> Array:
    """The inverse of each square matrix."""
    return create("inv", a)


def det(a: ArrayLike) -> Array:
    """The determinant of each square matrix."""
    return call_one("det", a)


def slogdet(a: ArrayLike) -> SlogdetResult:
    """The sign and logarithm of each determinant, which overflow much later than `det`."""
    return SlogdetResult(*call_many("slogdet", a))


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> Array:
    """The lower triangle `L` with `a = L @ L.conj().mT`, or with `upper` the second factor."""
    return create("cholesky", a, upper=upper)


@overload
def qr(a: ArrayLike, mode: Literal["reduced", "complete"] = "reduced") -> QRResult: ...
@overload
def qr(a: ArrayLike, mode: Literal["r"]) -> Array: ...
def qr(a: ArrayLike, mode: str = "reduced") -> QRResult | Array:
    """The QR factorisation. Mode "complete" makes `Q` square, and "r" gives only `R`."""
    factors = call("qr", a, mode)
    return factors if isinstance(factors, Array) else QRResult(*factors)


@overload
def svd(
    a: ArrayLike, full_matrices: bool = ..., compute_uv: Literal[True] = ..., hermitian: bool = ...
) -> SVDResult: ...
@overload
def svd(
    a: ArrayLike, full_matrices: bool = ..., *, compute_uv: Literal[False], hermitian: bool = ...
) -> Array: ...
def svd(
    a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> SVDResult | Array:
    """The singular value decomposition. With `full_matrices`, `U` and `Vh` are square."""
    factors = call("svd", _as_read(a, hermitian), full_matrices, compute_uv)
    return factors if isinstance(factors, Array) else SVDResult(*factors)


def svdvals(x: ArrayLike, /) -> Array:
    """The singular values of each matrix, falling."""
    return create("svdvals", x)


def eig(a: ArrayLike) -> EigResult:
    """The eigenvalues and right eigenvectors of square matrices. Both are always complex."""
    return EigResult(*call_many("eig", a))


def eigvals(a: ArrayLike) -> Array:
    """The eigenvalues of square matrices, in no set order. They are always complex."""
    return create("eigvals", a)


def eigh(a: ArrayLike, UPLO: _Triangle = "L") -> EighResult:
    """The eigenvalues and eigenvectors of Hermitian matrices, read from the triangle `UPLO`."""
    return EighResult(*call_many("eigh", a, UPLO))


def eigvalsh(a: ArrayLike, UPLO: _Triangle = "L") -> Array:
    """The eigenvalues of Hermitian matrices, rising, read from the triangle `UPLO`."""
    return create("eigvalsh", a, UPLO)


def pinv(
    a: ArrayLike,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Array:
    """The pseudo-inverse of each matrix.

    Singular values up to `rtol`, or `rcond`, times the largest count as zero. The default is the
    longer side of the matrix times the dtype's epsilon.
    """
    if rcond is not None and rtol is not None:
        raise ValueError("pinv takes rcond or rtol, not both")
    return create("pinv", _as_read(a, hermitian), rtol if rcond is None else rcond)


def matrix_rank(
    A: ArrayLike,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Array:
    """How many singular values are above `tol`, or above `rtol` as `pinv` takes it."""
    return call_one("matrix_rank", _as_read(A, hermitian), tol, rtol=rtol)


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None
) -> tuple[Array, Array, Array, Array]:
    """Least squares for `a @ x = b`: `x`, the squared residuals, `a`'s rank and singular values."""
    solution, residuals, rank, singular_values = call("lstsq", a, b, rcond)
    return solution, residuals, rank, singular_values


def norm(
    x: ArrayLike, ord: _Order = None, axis: Axes | None = None, keepdims: bool = False
) -> Array:
    """`vector_norm` over one axis or `matrix_norm` over two. By default the Euclidean length."""
    return call_one("norm", x, ord, axis, keepdims)


def vector_norm(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """`sum(abs(x) ** ord) ** (1 / ord)`, or its limit. An `ord` of 0 counts nonzero elements."""
    return call_one("vector_norm", x, axis=axis, keepdims=keepdims, ord=ord)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: _Order = "fro") -> Array:
    """The norm of each matrix: "fro", "nuc", or that of order 1, 2, inf or their negatives."""
    return call_one("matrix_norm", x, keepdims=keepdims, ord=ord)


def cond(x: ArrayLike, p: _Order = None) -> Array:
    """The condition number of each matrix, in the norm of order `p`, by default 2."""
    return call_one("cond", x, p)


def matrix_power(a: ArrayLike, n: int) -> Array:
    """Square matrices to a whole power, which may be negative."""
    return create("matrix_power", a, n)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The cross products of the vectors of three elements along `axis`."""
    return create("cross", x1, x2, axis=axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The product of each element of one vector with each of another."""
    return create("linalg.outer", x1, x2)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """A read-only view of each matrix's diagonal, or of that `offset` places above it."""
    return view("diagonal", x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of each `diagonal`."""
    return call_one("linalg.trace", x, offset=offset, dtype=dtype)


def multi_dot(arrays: Sequence[ArrayLike], *, out: Array | None = None) -> Array:
    """The product of a chain of matrices, the cheapest pair first. Its ends may be vectors."""
    chain, letters = [asarray(x) for x in arrays], string.ascii_letters
    if len(chain) < 2:
        raise ValueError(f"multi_dot takes two arrays or more, not {len(chain)}")
    if len(chain) == 2:
        return call_one("dot", *chain, out=out)
    if len(chain) >= len(letters):
        middle = len(chain) // 2
        return multi_dot([multi_dot(chain[:middle]), multi_dot(chain[middle:])], out=out)
    first = letters[0] if chain[0].ndim != 1 else ""
    last = letters[len(chain)] if chain[-1].ndim != 1 else ""
    joints = (f"{letter},{letter}" for letter in letters[1 : len(chain)])
    return call_one("einsum", f"{first}{''.join(joints)}{last}->{first}{last}", *chain, out=out)


def tensorinv(a: ArrayLike, ind: int = 2) -> Array:
    """The inverse of `a` as a matrix whose rows are its first `ind` axes."""
    if ind <= 0:
        raise ValueError(f"ind must be positive, not {ind}")
    a = asarray(a)
    rows, columns = a.shape[:ind], a.shape[ind:]
    return inv(a.reshape(math.prod(rows), math.prod(columns))).reshape(columns + rows)


def tensorsolve(a: ArrayLike, b: ArrayLike, axes: Sequence[int] | None = None) -> Array:
    """The `x` for which `tensordot(a, x, x.ndim)` is `b`, once `axes` of `a` are moved last."""
    a, b = asarray(a), asarray(b)
    if axes:
        a = view("moveaxis", a, axes, range(-len(axes), 0))
    unknowns = a.shape[b.ndim :]
    return solve(a.reshape(-1, math.prod(unknowns)), b.ravel()).reshape(unknowns)


def _as_read(a: ArrayLike, hermitian: bool) -> ArrayLike:
    """`a`, of which NumPy reads only the lower triangle when told that it is Hermitian."""
    if not hermitian:
        return a
    a = asarray(a)
    if a.ndim < 2:
        return a
    below = create("tril", a, -1)
    return below + below.mT.conj() + create("tril", create("triu", a.real))
