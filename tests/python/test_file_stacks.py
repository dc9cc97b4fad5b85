"""A pattern, a folder or a list of files is one array."""

import os
import sys

import numpy as np
import outsize as oz
import pytest
from backends import assert_same, counting
from own_process import run_alone
from peer_files import WRITERS, sample

RUNS = sample((12, 40, 30))


def fill(folder, name, write, layers=RUNS):
    paths = [folder / f"run{number}_{name}" for number in range(len(layers))]
    for path, layer in zip(paths, layers, strict=True):
        write(path, layer)
    return paths


@pytest.mark.parametrize("name", [*WRITERS, "a.txt"])
def test_files_are_stacked_in_natural_order(tmp_path, name):
    folder = tmp_path / "day [1]"
    folder.mkdir()
    paths = fill(folder, name, WRITERS.get(name, np.savetxt))
    (folder / ".hidden").touch()
    for source in [folder / "run*", folder, sorted(paths)]:
        assert_same(oz.load(source), RUNS)
    assert_same(oz.load(folder / "run3_*"), RUNS[3:4])
    assert_same(oz.load(folder)[::5, 7].sum(1), oz.asarray(RUNS)[::5, 7].sum(1))
    assert oz.info(folder).files == paths


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has names that are not Unicode")
def test_a_pattern_finds_any_name_at_any_depth(tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "a/loop").symlink_to(tmp_path)
    for number, name in enumerate(["1.npy", "a/2.npy", os.fsdecode(b"a/b/caf\xe9.npy"), ".no.npy"]):
        np.save(tmp_path / name, number)
    assert_same(oz.load(tmp_path / "**/*.npy"), np.arange(3))
    assert_same(oz.load(tmp_path / "?/[0-5].npy"), np.array([1]))


def test_a_slice_reads_only_its_own_files(tmp_path):
    paths = fill(tmp_path, "a.npy", np.save)
    stack = oz.load(paths)
    with counting() as counts:
        assert_same(stack[4], RUNS[4])
    assert counts["bytes_read"] < 2 * RUNS[4].nbytes
    oz.save(paths[7], -RUNS[7])
    with pytest.raises(OSError, match="run7_a.npy: it changed while in use"):
        stack.tolist()


def test_files_may_differ_in_dtype_and_in_how_they_are_saved(tmp_path):
    texts = ["a,b\n1,2\n3,4\n", "Title\nb;a\n6;5\n8,5;7\n", "a b\n9 10\n11 NA\n"]
    paths = fill(tmp_path, "a.csv", lambda path, text: path.write_text(text), texts)
    assert_same(oz.load(paths, "b"), np.array([[2, 4], [6, 8.5], [10, np.nan]]))
    with pytest.raises(ValueError, match="run1_a.csv: its columns are b, a"):
        oz.load(paths)
    texts = ["1.234,5;2,5\n", "1.250;2.500\n"]
    paths = fill(tmp_path, "b.csv", lambda path, text: path.write_text(text), texts)
    assert_same(oz.load(paths), np.array([[1234.5, 2.5], [1.25, 2.5]]))
    layers = [np.ones((2, 2), "i2"), np.asfortranarray([[0.5, 1], [2, 3]])]
    assert_same(oz.load(fill(tmp_path, "a.npy", np.save, layers)), np.stack(layers))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2\n3 x\n", "line 2, column 2: 'x' is not a number"),
        ("1 2\n3\n", "line 2, column 2"),
        ("1 2\n3 4\n5 6\n", "its table is 3 x 2 .* that of .*run0_a.txt is 2 x 2"),
        ("", "it is empty"),
    ],
)
def test_the_first_bad_file_is_named(tmp_path, text, cause):
    texts = ["1 2\n3 4\n"] * 9 + [text] * 3
    fill(tmp_path, "a.txt", lambda path, text: path.write_text(text), texts)
    with pytest.raises((ValueError, OSError), match="run9_a.txt: " + cause):
        oz.load(tmp_path / "*.txt")


def test_an_odd_shape_and_an_absent_file_are_errors(tmp_path):
    paths = fill(tmp_path, "a.npy", np.save, [np.ones(2), np.ones(3)])
    with pytest.raises(ValueError, match=r"run1_a.npy: its shape is \(3,\), .* is \(2,\)"):
        oz.load(paths)
    with pytest.raises(FileNotFoundError, match="No file matches"):
        oz.load(tmp_path / "*.csv")
    with pytest.raises(OSError, match="zero.npy"):
        oz.load([paths[0], tmp_path / "zero.npy"])
    with pytest.raises(ValueError, match="no files"):
        oz.load([])


def sum_with_few_descriptors(folder):
    import resource

    resource.setrlimit(resource.RLIMIT_NOFILE, (64 + 4 * oz.devices()[0].processors,) * 2)
    with oz.config(device="cpu"):
        assert oz.load(folder).sum() == 300 * 20_000


def test_there_may_be_more_files_than_can_be_open(tmp_path):
    pytest.importorskip("resource")
    fill(tmp_path, "a.npy", np.save, np.ones((300, 20_000), "f4"))
    run_alone(sum_with_few_descriptors, str(tmp_path))
