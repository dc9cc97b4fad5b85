"""`linalg`, `fft` and `special` hand each parameter on. Other tests cover their numerics."""

import math
import pickle

import numpy as np
import outsize as oz
import pytest
from snippets import assert_alike, each_of

rng = np.random.default_rng(0)
INPUTS = {
    "a": rng.normal(size=(4, 3)),
    "m": rng.normal(size=(2, 4, 4)) + 5 * np.eye(4),
    "v": rng.normal(size=4),
    "z": rng.normal(size=(3, 3)) + 1j * rng.normal(size=(3, 3)),
}


@each_of("""
    solve(m, v) | solve(a=m, b=a) | inv(m) | inv([[1, 2], [2, 4]]) | inv(a) | inv(v) | det(m)
    det(m[0]) | slogdet(m[0]) | cholesky(a.T @ a) | cholesky(a.T @ a, upper=True) | cholesky(-m)
    qr(a)._fields, qr(a).Q @ qr(a).R | qr(a, "complete").Q.shape | abs(qr(a, mode="r"))
    svd(a)._fields, svd(a).S, svd(a).U.shape, svd(a, False).U.shape | svd(a, compute_uv=False)
    svd(z, compute_uv=False, hermitian=True) | svdvals(m) | eigh(m)._fields, eigh(m, "U")[0]
    eigvalsh(m) | eigvalsh(m, UPLO="U") | eigvalsh(m, "X") | xp.sort(abs(eigvals(z))) | eig(a)
    eig(z)._fields, xp.sort(eig(z).eigenvalues.real) | pinv(a) | pinv(a, 0.6) | pinv(a, rtol=0.6)
    pinv(m, hermitian=True) | pinv(a, 0.1, rtol=0.1) | matrix_rank(a) | matrix_rank(a, 1.5)
    matrix_rank(m, rtol=0.7) | matrix_rank(xp.triu(m * 0 + 1, 1), hermitian=True) | lstsq(a, v)
    lstsq(a, m[0], rcond=0.6) | norm(a) | norm(v, 1) | norm(a, "nuc") | norm(m, xp.inf, (2, 1))
    norm(a, axis=0, keepdims=True) | norm(a, 3) | vector_norm(m, axis=(0, 2), ord=3) | cond(a)
    cond(m, 1) | matrix_norm(m, ord=-2, keepdims=True) | matrix_power(m, -2) | matrix_power(a, 2)
    p = matrix_power(m, 0); p[0] += 1; p | cross(a, a[::-1]) | cross(a.T, a.T + 1, axis=0)
    outer(v, v) | outer(a, v) | diagonal(m, offset=1) | d = diagonal(m); m += 1; d
    trace(m, offset=-1, dtype="float32") | trace(m[0]) | matmul(m, a) | matrix_transpose(m)
    tensordot(m, a, axes=1) | vecdot(z, z, axis=0) | multi_dot([a.T, m[0], m[1], a])
    multi_dot([v, m[0], v]) | multi_dot([v, a]) | multi_dot([a]) | multi_dot([a, a, a])
    multi_dot([v, *[m[0] / 5] * 60, a]) | multi_dot([a.T, a, a.T], out=xp.ones((3, 4)))
    tensorinv(m[0].reshape(2, 2, 4)) | tensorinv(m[0].reshape(4, 2, 2), 1) | tensorinv(m, 0)
    tensorsolve(m[0].reshape(4, 2, 2), v) | tensorsolve(m[0].reshape(2, 4, 2), v, (2, 0))
""")
def test_linalg(snippet):
    assert_alike(f"globals().update(vars(xp.linalg)); {snippet}", INPUTS)


def test_eigenvalues_are_complex_even_if_real():
    assert oz.linalg.eigvals(oz.eye(2)).dtype == oz.complex128


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
@each_of("m | m, 5, 1, 'ortho' | a=v, n=3, norm='forward' | m, axis=3 | v, 0 | v, norm='none'")
def test_transforms_along_one_axis(name, snippet):
    assert_alike(f"xp.fft.{name}({snippet})", INPUTS)


@pytest.mark.parametrize("axes", ["2", "n"])
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
@each_of("m | m, (3, 5), (2, 0), 'ortho' | m, axes=[1]")
def test_transforms_along_several(name, axes, snippet):
    assert_alike(f"xp.fft.{name}{axes}({snippet})", INPUTS)


@each_of("""
    xp.fft.fftfreq(5) | xp.fft.rfftfreq(6, d=0.1) | xp.fft.fftfreq(4, v[1] - v[0])
    xp.fft.fftshift(a) | xp.fft.ifftshift(a, axes=1) | xp.fft.fft(z, out=z) is z, z
""")
def test_frequencies_and_out(snippet):
    assert_alike(snippet, INPUTS)


@pytest.mark.parametrize("module", ["linalg", "fft"])
def test_no_name_of_numpys_is_missing(module):
    assert sorted(getattr(oz, module).__all__) == sorted(getattr(np, module).__all__)


@pytest.mark.parametrize(
    ("function", "reference"),
    [
        (oz.special.erf, math.erf),
        (oz.special.erfc, math.erfc),
        (oz.special.gammaln, math.lgamma),
        (oz.special.expit, lambda x: 1 / (1 + math.exp(-x))),
    ],
)
def test_special_functions(function, reference):
    np.testing.assert_allclose(function(INPUTS["v"]), [*map(reference, INPUTS["v"])], 1e-12)
    assert pickle.loads(pickle.dumps(function)) is function


def test_logsumexp():
    a = INPUTS["a"]
    np.testing.assert_allclose(oz.special.logsumexp(a + 1000), np.log(np.exp(a).sum()) + 1000)
    size, sign = oz.special.logsumexp(a, 1, a, keepdims=True, return_sign=True)
    np.testing.assert_allclose(sign * oz.exp(size), (a * np.exp(a)).sum(1, keepdims=True))
