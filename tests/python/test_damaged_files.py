"""A damaged or hostile file gives a quick error in bounded memory, and saving loses nothing."""

import gzip
import io
import json
import os
import pickle
import random
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import numcodecs
import numpy as np
import outsize as oz
import pytest
import scipy.io
from backends import assert_same
from own_process import run_alone
from peer_files import WRITERS, mat_compressed, mat_file, mat_matrix, sample, write_zarr

ROUNDS = int(os.environ.get("OUTSIZE_TEST_MUTANTS", "300"))
SMALL = sample((6, 5), "u1").astype("i4")
MIXED = {"z": SMALL * 1j, "word": "hi", "s": {"a": SMALL > 9, "t": {"b": SMALL}}}
SEEDS = WRITERS | {
    "v4.mat": lambda path, x: scipy.io.savemat(path, {"z": x * 1j, "word": "hi"}, format="4"),
    "struct.mat": lambda path, _: scipy.io.savemat(path, MIXED),
    "shards.zarr": lambda path, x: write_zarr(path, x, chunks=(3, 2), shards=(6, 4)),
    "blosc.zarr": lambda path, x: write_zarr(
        path, x, zarr_format=2, compressors=numcodecs.Blosc(), filters=numcodecs.Delta("i4")
    ),
    "a.csv": lambda path, _: path.write_text('T\n# c\na;"b\n""";d\r\n1,5;NA;1+2i\n\n1.234,5;;1D3 # e\n'),
    "a.txt": lambda path, _: path.write_text("1 2 3\n4.5 -6e1 7\n"),
}  # fmt: skip
WORDS = [b"\xff" * 8, b"\xff\xff\xff\x7f", b"\0" * 4, b"\1\0\0\0", b"9" * 19, b"-1", b"null", b"[]"]
WORDS += [bytes([mark]) for mark in b'",;\t\n\r #.e\0']


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at, word = rng.randrange(len(data) + 1), rng.choice([*WORDS, *[rng.randbytes(1)] * 8])
        # Most changes keep the length, or no later position in a binary file would be right.
        replaced = rng.choice([len(word)] * 6 + [0, rng.randrange(9), len(data)])
        data[at : at + replaced] = word
    return data


def peak_megabytes():
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return sum(int(line.split()[1]) >> 10 for line in lines if line.startswith("VmHWM"))


def read_all(path):
    for entry in oz.info(path).entries:
        x = oz.load(path, entry.name) if entry.dtype is not None else oz.zeros(0)
        # A chunked array may rightly be far larger than its file.
        np.array(x if x.size < 100_000 else x[(slice(-3, None),) * x.ndim])


def fuzz(name):
    path, rng, before, refusals = Path(name), random.Random(0), peak_megabytes(), 0
    files = [path] if path.is_file() else sorted(one for one in path.rglob("*") if one.is_file())
    for _ in range(ROUNDS):
        file = rng.choice(files)
        whole = file.read_bytes()
        file.write_bytes(mutated(whole, rng))
        try:
            with oz.config(device="cpu", memory="64MiB"):
                read_all(path)
        except (OSError, ValueError, MemoryError) as refusal:
            assert path.name in str(refusal), refusal
            refusals += 1
        file.write_bytes(whole)
    assert 0 < refusals < ROUNDS and peak_megabytes() < before + 200


@pytest.mark.parametrize("name", SEEDS)
def test_no_mutation_crashes_hangs_or_fills_memory(tmp_path, name):
    SEEDS[name](tmp_path / name, SMALL)
    run_alone(fuzz, str(tmp_path / name))


@pytest.mark.parametrize("name", [name for name in WRITERS if "zarr" not in name])
def test_a_file_cut_anywhere_is_an_error(tmp_path, name):
    WRITERS[name](tmp_path / name, SMALL)
    whole = (tmp_path / name).read_bytes()
    for length in range(0, len(whole), len(whole) // 97 + 1):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises((OSError, ValueError), match=name):
            oz.load(tmp_path / name)


def npy_header(shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "|u1", "fortran_order": False, "shape": shape}
    )
    return header.getvalue()


def npz(data, claimed=None):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("x.npy", data)
        archive.filelist[0].file_size = claimed or len(data)
    return file.getvalue()


def store(codec, chunk, side=4):
    metadata = {"zarr_format": 2, "shape": [4], "chunks": [side], "dtype": "|u1"}
    return {".zarray": json.dumps(metadata | {"compressor": {"id": codec}}).encode(), "0": chunk}


ZEROS = bytes(1 << 20)
FOUR = mat_matrix("x", 9, (1, 4), (2, bytes(4)))
HOSTILE = {
    "a header that claims a petabyte": (npz(npy_header((2**50,))), "needs 1125899906842624 bytes"),
    "a directory that claims one": (npz(npy_header((2**50,)), 2**50 + 128), "cannot hold"),
    "more than the header says": (npz(npy_header((4,)) + ZEROS), "its header is for 132 bytes"),
    "more than the directory says": (npz(npy_header((4,)) + ZEROS, 132), "inflates to more"),
    "a shape that claims too much": (mat_file(mat_matrix("x", 6, (2**30, 9), (9, bytes(8)))), "it holds 1"),
    "a tag that claims too much": (mat_file(struct.pack("<II", 14, 2**32 - 8)), "claims 4294967288"),
    "more than the tag says": (mat_file(mat_compressed(FOUR + ZEROS)), "inflates to more"),
    "one endless line": (gzip.compress(b"1," * 2**22), "a line of more than 2.0 MiB"),
    "gzip of zeros": (gzip.compress(ZEROS), "is not text"),
    "zlib": (store("zlib", zlib.compress(ZEROS)), "chunk 0: it is damaged"),
    "gzip": (store("gzip", gzip.compress(ZEROS)), "chunk 0: it is damaged"),
    "zstd": (store("zstd", numcodecs.Zstd().encode(ZEROS)), "chunk 0: it is damaged"),
    "bz2": (store("bz2", numcodecs.BZ2().encode(ZEROS)), "chunk 0: it is damaged"),
    "lz4": (store("lz4", b"\xff" * 9), "claims to unpack to 4294967295"),
    "a chunk of a terabyte": (store("zlib", b"", 2**40), "each chunk takes 1.0 TiB"),
}  # fmt: skip


@pytest.mark.parametrize("case", HOSTILE)
def test_claims_are_checked_before_they_are_believed(tmp_path, case):
    path, (data, cause) = tmp_path / "a", HOSTILE[case]
    if isinstance(data, dict):
        path.mkdir()
    for name, content in data.items() if isinstance(data, dict) else [("", data)]:
        (path / name).write_bytes(content)
    with oz.config(memory="64MiB"), pytest.raises((OSError, MemoryError), match=cause):
        oz.load(path)


@pytest.mark.parametrize("name", ["plain.npz", "packed.npz", "v7.mat"])
def test_a_checksum_is_checked(tmp_path, name):
    WRITERS[name](tmp_path / name, sample((100, 50), "u8"))
    data = bytearray((tmp_path / name).read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / name).write_bytes(data)
    with pytest.raises(OSError, match="damaged"):
        oz.load(tmp_path / name)


class Trap:
    def __reduce__(self):
        return sys.exit, ("a pickle was loaded",)


def test_pickles_are_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", [Trap()])
    np.savez(tmp_path / "a.npz", trap=[Trap()], x=SMALL)
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(Trap()))
    for name, variable in [("a.npy", None), ("a.npz", "trap"), ("a.pkl", None)]:
        with pytest.raises(OSError, match="never loaded"):
            oz.load(tmp_path / name, variable, allow_pickle=True)
    assert_same(oz.load(tmp_path / "a.npz", "x"), SMALL)


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("name", "options"),
    [(f"a.{end}", {}) for end in ["npy", "npz", "mat", "h5", "zarr", "csv", "bin"]]
    + [("a.mat", {"version": 7.3})],
)
def test_a_save_that_fails_half_way_changes_nothing(tmp_path, name, options):
    write_zarr(tmp_path / "source", np.ones((1500, 1000)), chunks=(100, 100))
    (tmp_path / "source/c/14/9").write_text("damaged")
    oz.save(tmp_path / name, SMALL)
    before = snapshot(tmp_path)
    with oz.config(memory="8MiB"), pytest.raises(OSError, match="chunk c/14/9"):
        oz.save(tmp_path / name, oz.load(tmp_path / "source"), **options)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("is_store", "other"),
    [
        (False, "thesis.tex"),
        (False, "0"),
        (False, "zarr.json"),
        (True, "notes.txt"),
        (True, "c/0/x"),
        (True, "2024"),
        (True, "01.02"),
    ],
)
def test_a_folder_that_is_not_just_a_store_is_not_replaced(tmp_path, is_store, other):
    path = tmp_path / "a.zarr"
    oz.save(path, SMALL) if is_store else path.mkdir()
    (path / other).write_text("precious")
    before = snapshot(tmp_path)
    with pytest.raises(OSError, match="not replaced"):
        oz.save(path, [1, 2])
    assert snapshot(tmp_path) == before


def test_a_store_behind_a_link_is_replaced_whole(tmp_path):
    write_zarr(tmp_path / "real", SMALL, chunks=(2, 2), zarr_format=2)
    (tmp_path / "a.zarr").symlink_to("real")
    oz.save(tmp_path / "a.zarr", [1, 2])
    assert_same(oz.load(tmp_path / "real"), np.array([1, 2]))
    names = sorted(path.name for path in [*tmp_path.iterdir(), *(tmp_path / "real").iterdir()])
    assert names == ["a.zarr", "c", "real", "zarr.json"]
