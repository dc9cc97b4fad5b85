"""Products, differences, convolutions and interpolation, with NumPy's parameters."""

from expressions import assert_agrees, assert_refused_alike, table


@table("""
    matmul(s, m) | matmul(v, w) | matmul(s, s, s) is s | matmul(u, u.T, dtype=int) | dot(v, w)
    dot(t, s) | dot(2, v) | dot(s, s, out=s) | vecdot(z, m) | vecdot(m, m, axis=0) | outer(v, m)
    kron(s, [1, 2]) | tensordot(t, m, 1) | tensordot(m, m) | tensordot(s, t, axes=([0], [2]))
    einsum('ij,jk', s, m, optimize=True) | einsum('ii', s) | einsum('i->', [1, 2])
    einsum('ij,ij->i', u, u, dtype=int) | einsum('ij->j', m, out=v[:6])
    diff(v) | diff(m, 2, 0) | diff(k, prepend=0, append=[1, 2]) | diff(b) | gradient(v)
    gradient(m) | gradient(m, 0.5, axis=1) | gradient(v, cumsum(w), edge_order=2)
    gradient(v[:3], [0, 1, 3]) | gradient(m, 2, w[0]) | gradient(f, 0.1, 2) | pad(v, 2)
    pad(m, ((1, 0), (0, 2)), constant_values=7) | pad(m, 1, mode='wrap') | convolve(v, [1, 2])
    convolve(v, w[:3], 'same') | correlate(v, w[:3]) | correlate(v, w, mode='full')
    interp(v, [-1, 0, 1], [3, 5, 4]) | interp(0.5, [0, 1], [2, 4])
    interp(v, [0, 1], [2, 4], -1, 9)
""")
def test_parameters(program):
    assert_agrees(program)


@table("""
    matmul(m, m) | einsum('i,i', v, v, dtype=int) | pad(v, -1)
""")
def test_refusals(program):
    assert_refused_alike(program)
