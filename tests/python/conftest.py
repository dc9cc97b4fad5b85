"""Fixtures for the tests of the Python package."""

import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("backends", "twins")
# The benchmarks' programs are tested too.
sys.path.append(str(Path(__file__).parents[2] / "bench"))


def pytest_generate_tests(metafunc):
    import backends

    if "any_backend" in metafunc.fixturenames:
        metafunc.parametrize("any_backend", backends.every(), ids=str, indirect=True)
    if "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", backends.quick(), ids=str, indirect=True)
    if "whole_backend" in metafunc.fixturenames:
        whole = [one for one in backends.quick() if not one.is_tiled and one.device != "auto"]
        metafunc.parametrize("whole_backend", whole, ids=str, indirect=True)


@pytest.fixture
def any_backend(request):
    """Runs a test with each backend in force."""
    with request.param.in_force():
        yield request.param


@pytest.fixture
def backend(request):
    """The same without PoCL, which compiles slowly, unless OUTSIZE_DEVICE names it."""
    with request.param.in_force():
        yield request.param


@pytest.fixture
def whole_backend(request):
    """The same without `auto` or tiny tiles, for large arrays and for counting passes."""
    with request.param.in_force():
        yield request.param
