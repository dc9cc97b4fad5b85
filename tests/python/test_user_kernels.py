"""`Kernel`: in the simulator, or on a GPU if there is one. No launch here faults on a GPU."""

import importlib.util
import json
import os
import subprocess
import sys

import numpy as np
import outsize as oz
import pytest
from backends import NAMED, assert_same

pytestmark = pytest.mark.skipif(
    NAMED.startswith("opencl")
    or not (importlib.util.find_spec("nvidia") or os.environ.get("OUTSIZE_TEST_REQUIRE")),
    reason="needs NVRTC, and the device auto, cpu or cuda",
)

SCALE_SOURCE = """__global__ void scale(const float *x, float *y, float by, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = by * x[i];
}"""
SCALE = oz.Kernel(SCALE_SOURCE)
# Neither pointer is to const, so either array may have been written.
NEGATE = oz.Kernel("__global__ void k(float *y, float *x) { y[threadIdx.x] = -x[threadIdx.x]; }")
RACY_SOURCE = """__global__ void shift(int *x) {
    int next = x[(threadIdx.x + 1) % 64];
    x[threadIdx.x] = next;
}"""
STORE_PTX = """.version 7.0
.target sm_75
.address_size 64
.visible .entry store(.param .u64 out, .param .u32 value) {
    .reg .b64 %rd<2>;
    .reg .b32 %r<2>;
    ld.param.u64 %rd1, [out];
    ld.param.u32 %r1, [value];
    st.u32 [%rd1], %r1;
    ret;
}"""


def floats(*shape):
    return np.random.default_rng(3).standard_normal(shape, np.float32)


@pytest.mark.parametrize("size", [6, 6000])
@pytest.mark.parametrize("make", [oz.array, np.array, lambda a: oz.asarray(a.copy(), copy=False)])
def test_writes_show_in_the_array_and_its_views(size, make):
    a = floats(size)
    y = make(np.ones(size, np.float32))
    view, earlier = y[1:], y + 1
    SCALE(make(a), y, 2.5, size - 1, threads=size)
    want = np.append(2.5 * a[:-1], np.float32(1))
    assert_same(y, want)
    assert_same(view, want[1:])
    assert_same(earlier, np.full(size, 2, np.float32))


@pytest.mark.parametrize("xp", [oz, np])
def test_a_view_is_written_in_row_major_order(xp):
    a, base = floats(6), xp.zeros((4, 3), "float32")
    SCALE(a, base[::2].T, 1, 6, grid=2, block=(3,))
    want = np.zeros((4, 3), np.float32)
    want[::2] = a.reshape(3, 2).T
    assert_same(base, want)


def test_a_view_is_read_densely():
    seventh = oz.Kernel("__global__ void k(const long long *x, long long *y) { *y = x[6]; }")
    y = oz.zeros((), int)
    seventh(oz.arange(10).reshape(2, 5)[:, :4], y, threads=1)
    assert y == 7


@pytest.mark.parametrize("by", [0.1, np.float64(0.1), oz.asarray([0.1]).sum(), oz.asarray(0.1)])
def test_numbers_take_the_type_of_their_parameter(by):
    a, y = floats(4), oz.zeros(4, "float32")
    SCALE(a, y, by, np.prod(a.shape), threads=np.int64(4))
    assert_same(y, np.float32(0.1) * a)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((np.ones(4), floats(4), 1.0, 4), TypeError, "float64, but the parameter `x`"),
        ((floats(4), floats(4), 1.0, 4.5), TypeError, "`n`"),
        ((floats(4), floats(4), 1.0, 2**31), TypeError, "`n`"),
        ((floats(4), floats(4), 1.0), TypeError, "takes 4 arguments"),
        ((floats(4), floats(4), 1.0, 4, 5), TypeError, "takes 4 arguments"),
        ((floats(4), floats(4), "1", 4), TypeError, "str"),
        ((oz.Kernel.output(floats(4)), floats(4), 1.0, 4), TypeError, "const"),
    ],
)
def test_arguments_that_do_not_suit_are_refused(arguments, error, words):
    with pytest.raises(error, match=words):
        SCALE(*arguments, threads=4)


@pytest.mark.parametrize(
    ("shape", "error"),
    [
        ({}, TypeError),
        ({"grid": 1}, TypeError),
        ({"threads": 4, "block": 4}, TypeError),
        ({"threads": 4.0}, TypeError),
        ({"threads": -4}, ValueError),
        ({"threads": (1, 1, 1, 4)}, ValueError),
        ({"threads": 4, "shared": -1}, ValueError),
        ({"grid": 1, "block": 2048}, ValueError),
    ],
)
def test_shapes_that_make_no_launch_are_refused(shape, error):
    with pytest.raises(error):
        SCALE(floats(4), floats(4), 1.0, 4, **shape)


@pytest.mark.parametrize("xp", [oz, np])
def test_arguments_that_overlap_keep_each_others_writes(xp):
    a = np.array([0.0, 1, np.nan, -3], np.float32)
    x = xp.array(a)
    NEGATE(x, x, threads=4)
    assert_same(x, -a)
    assert np.signbit(x[0])
    NEGATE(x[2:], x, threads=2)
    assert_same(x, np.array([0, -1, 0, 1], np.float32))


@pytest.mark.parametrize("xp", [oz, np])
def test_a_read_only_array_may_be_read_but_not_written(xp):
    ones, y = xp.broadcast_to(xp.ones(1, "float32"), (4,)), xp.zeros(4, "float32")
    NEGATE(y, ones, threads=4)
    assert_same(y, np.full(4, -1, np.float32))
    with pytest.raises(ValueError, match="`y`, but argument 1 is read-only"):
        NEGATE(ones, 2 * y, threads=4)


def test_an_output_is_not_read_and_is_zero_where_unwritten():
    a, y = floats(4), oz.full(4, 9, "float32")
    report = SCALE.check(a, oz.Kernel.output(y), 1, 3, threads=4)
    assert [finding.kind for finding in report.findings] == ["unwritten-output"]
    assert SCALE.check(a, y, 1, 3, threads=4).clean
    assert_same(y, np.full(4, 9, np.float32))
    SCALE(a, oz.Kernel.output(y), 1, 3, threads=4)
    assert_same(y, np.append(a[:3], np.float32(0)))


def test_a_launch_moves_nothing_between_the_host_and_a_gpu():
    x, y = oz.eval(oz.arange(6000, dtype="float32"), oz.arange(6000, dtype="float32"))
    SCALE(x, y, 2, 6000, threads=6000)
    x, before = y.copy(), oz.stats()
    SCALE(x, y, 2, 6000, threads=6000)
    oz.eval(y)
    for counter in ("stages", "bytes_uploaded", "bytes_downloaded"):
        assert oz.stats()[counter] == before[counter]
    assert y[-1] == 4 * 5999


def test_files_names_options_structs_and_shared_memory(tmp_path):
    path = tmp_path / "several.cu"
    path.write_text("""struct Line { float slope; int offset; };
    __global__ void other() {}
    template <typename T> __global__ void reverse(T *x, Line line, const int *absent) {
        extern __shared__ float held[];
        int i = threadIdx.y * blockDim.x + threadIdx.x;
        held[i] = x[i];
        __syncthreads();
        x[i] = held[LAST - i] * line.slope + line.offset + (absent ? 100 : 0);
    }""")
    line = np.array((2, 1), [("slope", "f4"), ("offset", "i4")])
    x, a = oz.asarray(floats(2, 4)), floats(2, 4)
    for source, struct in ((path, line), (str(path), line.tobytes())):
        kernel = oz.Kernel(source, "reverse<float>", options=["-DLAST=7"])
        kernel(x, struct, None, grid=1, block=(4, 2), shared=32)
        a = np.flip(a) * 2 + 1
    assert_same(x, a)
    with pytest.raises(FileNotFoundError):
        oz.Kernel(tmp_path / "absent.cu")


@pytest.mark.parametrize("value", [7, np.int32(7), oz.asarray([7], "int32").max()])
def test_ptx_has_no_types_to_go_by(value):
    x = oz.zeros((), "int32")
    oz.Kernel(STORE_PTX)(x, value, threads=1)
    assert x == 7


def test_the_compiler_is_heard():
    with pytest.raises(ValueError, match="undeclared"):
        oz.Kernel("__global__ void k() { undeclared = 1; }")(threads=1)
    with pytest.warns(RuntimeWarning, match="used before its value is set"):
        oz.Kernel("__global__ void k(int *x) { int unset; *x = unset; }")(
            oz.zeros(1, "int32"), threads=1
        )


def test_the_simulator_prints_and_faults(capsys):
    y = oz.zeros(4, "float32")
    with oz.config(device="cpu"):
        oz.Kernel('__global__ void k(int n) { printf("n is %d\\n", n); }')(5, threads=1)
        with pytest.raises(oz.KernelFault, match="kernel.cu:3"):
            SCALE(floats(8), y, 1, 8, threads=8)
    assert capsys.readouterr().out == "n is 5\n"
    assert not y.any()


def test_a_report_is_that_of_the_command(tmp_path):
    path, x = tmp_path / "racy.cu", oz.arange(64, dtype="int32")
    path.write_text(RACY_SOURCE)
    report = oz.Kernel(path).check(x, grid=1, block=64)
    assert_same(x, np.arange(64, dtype="int32"))

    command = [sys.executable, "-m", "outsize", "check", path, "--grid=1", "--block=64"]
    command.append("inout:i32[64]=arange")
    text, printed = (
        subprocess.run([*command, *flags], check=False, capture_output=True, text=True)
        for flags in ([], ["--json"])
    )
    assert (text.returncode, text.stdout) == (1, f"{report}\n")
    (want,), (got,) = json.loads(printed.stdout)["findings"], report.findings
    assert (got.kind, {got.line, *got.related_lines}) == ("race", {2, 3})
    assert vars(got).items() <= want.items()
    assert report.complete and not report.clean


def test_a_check_reports_what_a_launch_would_raise_or_skip():
    report = SCALE.check(np.ones(4), floats(4), 1, 4, threads=4)
    assert (report.findings[0].kind, report.complete) == ("argument-mismatch", False)
    a = floats(6400)
    quick = SCALE.check(a, a, 1, 6400, grid=100, block=64, quick=True)
    assert (quick.findings, quick.complete, quick.grid) == ([], False, (100, 1, 1))
    assert not SCALE.check(a, a, 1, 6400, threads=6400, budget=10).complete
