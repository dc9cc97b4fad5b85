"""Functions that give views of arrays, join or split them, or read and write chosen elements."""

import outsize as oz
import pytest
from expressions import assert_agrees, assert_refused_alike, run, table

VIEWS = """
    reshape(m, (3, -1)) | reshape(m.T, -1) | reshape(m, (2, 12), 'F') | reshape(m, 24, order='F')
    reshape(m, shape=[8, 3], copy=True) | ravel(m) | ravel(m.T) | ravel(m.T, 'F') | ravel(m, 'F')
    transpose(m) | permute_dims(m, (0, 1)) | matrix_transpose(m) | swapaxes(m, 0, -1)
    moveaxis(m[None], 0, -1) | rollaxis(m[None], 2) | rollaxis(m[None], 0, 3)
    rollaxis(m[None], 0, -1) | expand_dims(m, (0, 2)) | squeeze(m[:1, None]) | squeeze(m[:1], 0)
    flip(m) | flip(m, 1) | flipud(m) | fliplr(m) | rot90(m) | rot90(m, 2) | rot90(m, -1)
    rot90(m, 4) | rot90(m[None], 1, (2, 0)) | unstack(m, axis=1)[2] | atleast_1d(m)
    atleast_2d(m[0]) | atleast_3d(m) | atleast_3d(m[0]) | broadcast_arrays(m, 1)[0]
    split(m, 2)[1] | array_split(m, 4, 1)[2] | hsplit(m, [1, 4])[1] | vsplit(m, 4)[3]
    dsplit(m[None], 3)[1] | roll(m, 0) | tile(m, 1) | repeat(m, 1, 0) | block(m) | block([m])
    resize(m, (4, 6)) | append(m, m[:0], 0) | delete(m, [], 0) | concatenate([m]) | triu(m, -9)
"""


@table(VIEWS)
def test_writes_show_in_the_source_exactly_where_they_do_in_numpy(program):
    assert_agrees(f"x = {program}; before = x.copy(); x += 1; before, shares_memory(x, m)")


@table("""
    shape(t) | shape([[1, 2]]) | shape(3) | ndim(m) | size(t) | size(t, -1) | size([1, 2])
    broadcast_to(v, (2, 7)) | broadcast_arrays(v, k[:, None], 1) | broadcast_arrays()
    atleast_1d(1, v) | atleast_2d(3) | atleast_3d(3, t) | reshape([1, 2], (2, 1)) | unstack(v)
    shares_memory(m[::2], m[1::2]) | may_share_memory(m[::2], m[1::2]) | shares_memory(m, f)
    may_share_memory(m[0], m[1]) | shares_memory(m[::-1], m[0]) | shares_memory(z.real, z.imag)
    shares_memory(m, [1]) | shares_memory(m[:0], m)
    diagonal(m, 1) | diagonal(t, 0, 1, 2) | diag(m, -1) | diag(v, 1) | diagflat(n[:2, :2])
    trace(m) | trace(t, 1, 1, 2, float32) | tril(m) | triu(t, 1) | tril(v) | tril_indices(3)
    triu_indices(3, 1, 5) | diag_indices(2, 3) | tril_indices_from(m, -1) | triu_indices_from(m)
    diag_indices_from(s)
""")
def test_shapes_and_diagonals(program):
    assert_agrees(program)


@table("""
    concatenate([m, f]) | concatenate((m, n), axis=1) | concat([m, v], axis=None) | concatenate(t)
    concatenate([[0], k]) | concatenate([m, m], dtype=float32) | concatenate([v[:3], w[:4]], out=v)
    stack([v, w], -1) | stack([1, 2]) | stack([v, w], dtype=int, casting='unsafe') | vstack([v, w])
    vstack((m, m[0])) | hstack([v, 1, k]) | hstack([m, s]) | dstack([m, f]) | dstack([v, w])
    column_stack([v, k]) | column_stack((m, s[0])) | column_stack(m) | block([v, 1])
    block([[s, m], [ones((2, 4)), zeros((2, 6))]]) | block([[1, 2], [3, 4]]) | block([[v], [w]])
    append(v, 1) | append(m, v) | append(m, s, axis=1) | append([], k) | append(f, 1.5)
    delete(v, 2) | delete(v, [0, -1, 0]) | delete(m, s_[::2], 1) | delete(m, 5) | delete(v, v > 0)
    delete(t, (0, 2), -1) | insert(v, 0, 9) | insert(k, -1, 2.7) | insert(v, 7, [1, 2])
    insert(m, 1, 0, axis=1) | insert(m, 1, s[0], axis=1) | insert(m, [1], s[:, :2], axis=1)
    insert(m, 2, m[:2], 0) | insert(v, [5, 1, 1, -7], [1, 2, 3, 4]) | insert(m, (0, 4), 7, 0)
    insert(v, s_[1:6:2], 0) | insert(v, [], 1) | insert(m, 3, 1) | insert(v, k > 1, 0)
    split(v, [2, 5, 9]) | split(v, k[:2]) | split(m, 3, axis=-1) | array_split(v, 3)
    array_split(v, 9) | hsplit(v, 7) | repeat(k, 2) | repeat(v, k) | repeat(m, 2, axis=1)
    repeat(3, 2) | tile(v, (2, 2)) | tile(A=m, reps=2) | resize(v, (3, 5)) | resize(m, 5)
    resize(v[:0], 2) | roll(v, 2) | roll(m, -1, 1) | roll(m, (1, 2), axis=(0, 1))
""")
def test_joining_and_splitting(program):
    assert_agrees(program)


@table("""
    take(m, k) | take(m, k, 1) | take(v, 2) | take(v, [-9, 9], mode='wrap') | take(v, k, out=w)
    take(m, [-1, 9], 0, mode='clip') | take_along_axis(m, argsort(m, 0), 0)
    take_along_axis(m, k, None) | compress([1, 0, 1], m, 0) | extract(b, m) | nonzero(n)
    flatnonzero(b) | argwhere(b) | argwhere(1) | where(b) | where(b, m, 0) | where(b, f, 1.5)
    trim_zeros(k[1:6] * (k[1:6] > 1)) | trim_zeros(k[1:6], 'f') | trim_zeros(k * 0, 'b')
    where(True, 1, 2) | select([m > 1, m > 0], [f, 2], -1) | select([b], [u])
    choose(k, [v, w, 0, 1]) | choose(k, [5, 6], mode='clip') | choose(k - 1, s[0], mode='wrap')
    choose(1, [2, 3]) | piecewise(v, [v < 0, v > 1], [lambda x: -x, 5, sqrt])
    piecewise(k, k > 1, [lambda x, c: c * x], 1.5) | piecewise(v, [v > 99], [lambda x: x.max()])
    apply_along_axis(sum, 0, m) | apply_along_axis(diag, 1, t) | apply_along_axis(sort, -1, v)
    apply_along_axis(lambda x, c: [x[0], c], 1, m, 2)
    copyto(m, v[:6]) | copyto(f, m, where=b) | copyto(n, m, 'unsafe') | copyto(u, 7)
    put(m, [0, -1, 7], [1, 2]) | put(m.T, k[:3], 9) | put(v, 9, 1, mode='clip') | put(v, [], 1)
    put(t, [[23, 0], [-5, 9]], v) | put(m[:0], [], 1) | x = zeros(()); put(x, 0, 2); x
    putmask(m, b, 0) | putmask(m, b, v) | putmask(m.T, b.T, f.T) | place(m, b, [1, 2, 3])
    place(n, m > 0, 0) | put_along_axis(m, argmax(m, 1, keepdims=True), 0, 1)
    put_along_axis(m, argsort(m, 0), f, 0) | put_along_axis(v, k[:2], 5, None)
    fill_diagonal(s, 0) | fill_diagonal(m, [1, 2]) | fill_diagonal(m.T, inf)
    fill_diagonal(m.T, 1, wrap=True) | fill_diagonal(t[:, :2, :2], 7) | fill_diagonal(s[::-1], v)
""")
def test_reading_and_writing_chosen_elements(program):
    assert_agrees(program)


@table("""
    reshape(m, 5) | reshape(m.T, -1, copy=False) | squeeze(m, 0) | expand_dims(m, 3) | size(m, 2)
    rot90(v) | rot90(m, 1, (0, 0)) | rollaxis(m, 0, 3) | broadcast_arrays(v, m) | fliplr(v)
    broadcast_to(v, (2, 7))[0] = 1; 0 | diag(s)[0] = 1; 0 | concatenate([m, v]) | concatenate([])
    concatenate([m], dtype=int) | column_stack(x for x in m) | stack([v, m]) | block([[v], v])
    block([]) | block((v, v)) | split(v, 2) | array_split(v, 0) | vsplit(v, 1) | delete(v, 7)
    insert(v, 8, 0) | insert(v, [1, 2], [1, 2, 3]) | insert(v, n, 0)
    take(v, [7]).sum() | take(v, k, mode='no') | where(b, m) | select([b], []) | choose(k, [1, 2])
    choose(v, [1, 2]) | piecewise(v, [v > 0], [1, 2, 3]) | apply_along_axis(sum, 0, m[:, :0])
    copyto(n, m) | copyto(v, m) | copyto(u, 300) | put(v, 7, 0); v.sum() | place(m, b, [])
    put_along_axis(m, k, 0, 0) | fill_diagonal(v, 0) | fill_diagonal(t, 0) | diag_indices_from(m)
""")
def test_refusals(program):
    assert_refused_alike(program)


@table("ravel(m, 'X') | reshape(m, -1, 'A') | r_['0,2', v, w]")
def test_what_cannot_be_honoured_is_refused(program):
    with pytest.raises((ValueError, TypeError), match="not supported"):
        run(program, oz)
