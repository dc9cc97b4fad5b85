"""Files in chunks stream: any view is right, only its chunks are read, and each is read once."""

import numpy as np
import outsize as oz
import pytest
from backends import assert_same, counting
from peer_files import WRITERS, sample, write_hdf5, write_zarr

CUBE = sample((23, 31, 17), "i2").astype("i8")
PROGRAMS = [
    "x", "x.T + 1", "x[3]", "x[::-2, 5:, ::7]", "x.ravel()[5::101]", "x.reshape(-1, 23)[:, 2]",
    "x.sum()", "x.sum(1)", "x.argmax()", "x.max((0, 2))", "x.cumsum()", "x.cumsum(0)",
    "x[1:] - x[:-1]", "xp.pad(x, 2)", "xp.roll(x, 5, 1)", "xp.sort(x, axis=1)", "x[x > 9000]",
    "x[[4, 1, 4], :, [0, 16, 3]]", "x[2] @ x[5].T", "xp.diagonal(x, 1, 0, 2)", "xp.median(x)",
]  # fmt: skip


@pytest.mark.parametrize("chunks", [(5, 8, 6), (23, 1, 2), (40, 40, 40), None])
def test_any_program_reads_the_right_elements(tmp_path, backend, chunks):
    path = tmp_path / "a"
    if chunks:
        write_zarr(path, CUBE, chunks=chunks)
    else:
        write_hdf5(path, CUBE)
    for program in PROGRAMS:
        got = eval(program, {"xp": oz, "x": oz.load(path)})
        assert_same(got, eval(program, {"xp": np, "x": CUBE}))


@pytest.fixture(scope="module")
def large():
    return sample((1500, 2000), "u1").astype("f8")


def test_opening_reads_no_chunk_and_a_slice_only_its_own(tmp_path, large):
    write_zarr(tmp_path / "a", large, chunks=(100, 100), compressors=None)
    with counting() as opening:
        x = oz.load(tmp_path / "a")
    with counting() as slicing:
        assert_same(x[150:250, 777], large[150:250, 777])
    with counting() as neighbouring:
        assert_same(x[150:250, 778], large[150:250, 778])
    read = [counts["bytes_read"] for counts in (opening, slicing, neighbouring)]
    assert read == [0, 2 * 100 * 100 * 8, 0]


@pytest.mark.parametrize("chunks", [(1500, 5), (4, 2000), (130, 170)])
@pytest.mark.parametrize("program", ["x.sum()", "x.sum(0)", "x.T.max(0)", "save(x)", "save(x.T)"])
def test_tiles_follow_the_chunks(tmp_path, large, chunks, program):
    write_hdf5(tmp_path / "a.h5", large, chunks=chunks)
    names = {"x": oz.load(tmp_path / "a.h5"), "save": lambda x: oz.save(tmp_path / "out.npy", x)}
    with oz.config(memory="8MiB", device_memory="8MiB"), counting() as counts:
        got = eval(program, names)
        got = np.load(tmp_path / "out.npy") if got is None else np.array(got)
    assert_same(got, eval(program, {"x": large, "save": np.asarray}))
    # Writing short runs to a file reads the gaps between them.
    assert counts["bytes_read"] <= large.nbytes * (4 if "save" in program else 1)


@pytest.mark.parametrize("name", ["packed.npz", "v7.mat"])
def test_one_compressed_stream_is_read_at_any_position(tmp_path, large, name):
    z = large[:700] + 1j * large[700:1400]
    WRITERS[name](tmp_path / name, z)
    with counting() as opening:
        x = oz.load(tmp_path / name)
    assert opening["bytes_read"] < 100_000
    with oz.config(memory="16MiB", device_memory="16MiB"):
        with counting() as summing:
            assert x.sum() == z.sum()
        for part in [np.s_[-1, -5:], np.s_[3, :9], np.s_[400, 1000], np.s_[::-300, 7]]:
            assert_same(x[part], z[part])
    assert summing["bytes_read"] < 2 * (tmp_path / name).stat().st_size


def test_a_chunk_that_is_larger_than_a_tile_is_decoded_once(tmp_path, large):
    write_hdf5(tmp_path / "a.h5", large, chunks=(1500, 500))
    a, b = oz.load(tmp_path / "a.h5"), oz.load(tmp_path / "a.h5")
    with oz.config(memory="8MiB", device_memory="8MiB"), counting() as counts:
        assert (a + b).sum() == 2 * large.sum()
    assert counts["bytes_read"] == 2 * large.nbytes


def test_reading_against_the_grain_costs_only_a_few_passes(tmp_path, large):
    write_hdf5(tmp_path / "a.h5", large, chunks=(1500, 5))
    x = oz.load(tmp_path / "a.h5")
    with oz.config(memory="8MiB", device_memory="8MiB"), counting() as counts:
        oz.save(tmp_path / "a.bin", x)
        assert [x[row].sum() for row in range(20)] == large[:20].sum(1).tolist()
    assert (tmp_path / "a.bin").read_bytes() == large.tobytes()
    assert counts["bytes_read"] < 8 * large.nbytes


def test_small_results_that_are_saved_together_share_a_pass(tmp_path, large):
    write_hdf5(tmp_path / "a.h5", large, chunks=(100, 100))
    x = oz.load(tmp_path / "a.h5")
    with counting() as counts:
        oz.save(tmp_path / "a.npz", {"low": x.min(0), "high": x.max(0)})
    assert_same(np.load(tmp_path / "a.npz")["high"], large.max(0))
    assert counts["bytes_read"] == large.nbytes


def test_a_file_that_is_read_again_and_again_is_kept(tmp_path, large):
    write_hdf5(tmp_path / "a.h5", large, chunks=(100, 100))
    x = oz.load(tmp_path / "a.h5")
    with counting() as counts:
        assert [float((x + n).max()) for n in range(6)] == [255 + n for n in range(6)]
    assert counts["bytes_read"] == 2 * large.nbytes


@pytest.mark.parametrize("name", ["a.npz", "a.mat", "a.h5", "a.zarr"])
def test_a_file_is_replaced_by_a_function_of_itself(tmp_path, name):
    oz.save(tmp_path / name, CUBE)
    oz.save(tmp_path / name, oz.load(tmp_path / name) + 1)
    assert_same(oz.load(tmp_path / name), CUBE + 1)


def test_a_store_that_was_replaced_is_not_read_as_the_old_one(tmp_path):
    oz.save(tmp_path / "a.zarr", CUBE)
    old = oz.load(tmp_path / "a.zarr")
    oz.save(tmp_path / "a.zarr", -CUBE)
    with pytest.raises(OSError, match="changed while in use"):
        old.tolist()
