"""Element-wise functions, with the parameters and methods of NumPy's ufuncs."""

import numpy as np
import outsize as oz
import pytest
from expressions import assert_agrees, assert_refused_alike, run, table
from outsize import _elementwise
from outsize._ufunc import Ufunc

NAMES = [name for name in _elementwise.__all__ if isinstance(getattr(oz, name), Ufunc)]


@pytest.mark.parametrize("name", NAMES)
def test_each_name_is_numpys_function(name):
    model = np.trunc if name == "fix" else getattr(np, name)  # NumPy's `fix` is no ufunc.
    takes_floats = any(loop.startswith("d") for loop in model.types)
    operands = ["m", "m[0]"] if takes_floats else ["n", "k[:6]"]
    assert_agrees(f"{name}({', '.join(operands[: model.nin])})")


@table("""
    sin(1) | add(1, 2.5) | sqrt([1, 4]) | add(f, 1.5) | add(f, float64(1.5)) | abs(z)
    add(m, 1, m) is m | sqrt(w, out=w) is w | add(m, 1, out=(m,)) is m | add(f, m, out=f)
    negative(m[:, ::-1], out=m) | multiply(v[:6], 2, out=m) | add(m[1:], m[:-1], out=m[1:])
    add(u, u, dtype=int32) | add(u, 300, dtype=int32) | divide(n, 3, dtype=float32)
    sqrt(u, dtype=float) | less(m, 0.5, dtype=bool) | abs(z, dtype=float64) | add(1, 2, dtype='f4')
    add(m, 1, dtype=int, casting='unsafe') | multiply(n, 0.5, out=n, casting='unsafe') is n
    divide(m, n, out=zeros_like(m), where=n != 0) | log(m, out=f, where=m > 0) is f
    add(m, 1, out=m, where=[True, False] * 3) | exp(m, out=m, where=False)
    round(m) | round(m, 2) | around(n * 17, -1) | round(2.5) | round(m, decimals=1, out=m) is m
    real(z) | imag(z) | imag(m) | real(z)[0] = 1; z | imag(z)[:, 1] = 2; z
    clip(m, -1, 1) | clip(m, None, 0) | clip(m, a_min=0, a_max=1) | clip(n, min=1) | clip(m, max=f)
    clip(m, 0, 1, m) is m | nan_to_num(gaps) | nan_to_num(m / 0, posinf=9, neginf=-3)
    nan_to_num(gaps, copy=False, nan=-1) is gaps
""")
def test_parameters(program):
    assert_agrees(program)


@table("""
    add.reduce(m) | add.reduce(u, 1) | add.reduce(b, None)
    multiply.reduce(t, (0, 2), keepdims=True)
    maximum.reduce([m, f, -m]) | minimum.reduce(m, 1, initial=-1) | logical_and.reduce([b, m > 0])
    logical_or.reduce(n, axis=1) | add.reduce(u, dtype=uint8) | add.reduce(m, out=v[:6])
    bitwise_or.reduce(u, 1) | bitwise_and.reduce(k) | bitwise_xor.reduce(n, None) | hypot.reduce(v)
    logical_xor.reduce(b, (0, 1), keepdims=True) | logaddexp.reduce(t, -2)
    hypot.reduce(m[:1] ** 2)
    bitwise_and.reduce(u[:0]) | bitwise_or.reduce(n, 1, where=b) | maximum.reduce(n, dtype=float)
    add.accumulate(m) | add.accumulate(u, 1) | multiply.accumulate(k + 1, dtype=float32)
    maximum.accumulate(v) | minimum.accumulate(t, -1) | maximum.accumulate(gaps, 1)
    logical_or.accumulate(n > 5, 1) | bitwise_xor.accumulate(k) | maximum.accumulate(m, out=m) is m
    maximum.accumulate(v[:1])[0] = 9; v | maximum.accumulate(v[:0]) | logaddexp.accumulate(v)
    subtract.outer(v, w) | multiply.outer(t, k) | add.outer(2, k) | equal.outer(k, [[0], [2]])
    add.at(v, k, w) | add.at(n, (k, k), 1) | add.at(m, [0, 0], v[:6]) | subtract.at(v, k, 0.5)
    subtract.at(n, [1, 1], u[0]) | subtract.at(u, [1, 1], uint8(3))
""")
def test_methods(program):
    assert_agrees(program)


@table("""
    add(n, 0.5, out=n) | add(m, 1, dtype=int) | add(m, 1, out=v) | add(m, v) | sin(m, m, m)
    add(n, 0.5, out=n, where=b) | add(m, 1, out=f, casting='safe') | bitwise_and(m, m)
    less(m, 1, dtype=float) | maximum.reduce(v[:0]) | maximum.reduce(m, where=b)
    add.reduce(m, 2) | hypot.reduce(m, 2) | maximum.accumulate(m, 2) | add.at(v, [7], 1); v.sum()
    clip(m, 0, 1, a_min=0)
""")
def test_refusals(program):
    assert_refused_alike(program)


@table("subtract.reduce(v) | divide.accumulate(v) | hypot.at(v, k, 0)")
def test_methods_that_are_not_there_say_so(program):
    with pytest.raises(TypeError, match=program.partition(".")[0]):
        run(program, oz)


def test_elements_that_are_left_out_are_zero_without_out():
    assert oz.add([1, 2, 3], 1, where=[True, False, True]).tolist() == [2, 0, 4]


def test_at_writes_to_an_array_of_numpys():
    counts = np.zeros(3, int)
    oz.add.at(counts, oz.asarray([0, 2, 2]), 1)
    oz.subtract.at(counts[::-1], [1, 1], 2)
    assert counts.tolist() == [1, -4, 2]


@pytest.mark.parametrize("size", [4, 6000])
def test_integers_have_no_negative_powers(size):
    exponents = oz.arange(size) % 4 - 2
    with pytest.raises(ValueError, match="negative"):
        10**exponents
    np.testing.assert_allclose((10.0**exponents)[:4], [0.01, 0.1, 1, 10])
    np.testing.assert_array_equal((10 ** (exponents + 2))[:4], [1, 10, 100, 1000])
