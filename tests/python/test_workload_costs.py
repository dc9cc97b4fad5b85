"""The passes, launches and stored bytes that the benchmark programs' speed rests on."""

import numpy as np
import outsize as oz
import pytest
from backends import counting
from trials import PROGRAMS

# At the "cpu" size: the most stages, and the most that they store, in sizes of the largest array
# that the program takes or gives.
LIMITS = {
    "black_scholes": (1, 2),
    "heat_2d": (51, 50.1),  # One for each step.
    "mandelbrot": (8, 36),  # A dozen steps in each.
    "kmeans": (27, 5),  # The table of all offsets would be 12 for each round.
    "nbody": (3, 2.5),  # Nothing for any pair.
    "softmax": (1, 1.1),
    "image_stack": (2, 1.1),
    "correlation": (25, 1.7),
    "monte_carlo": (6, 3.1),
    "horner": (2, 2),
    "power_series": (1, 1),
    "heat_3d": (20, 20),
    "periodic_waves": (37, 37),  # For 30 steps of 4 rolls.
    "life": (47, 46),  # For 30 steps of 12 rolls.
    "nearest": (1, 0.1),
    "logistic_descent": (61, 0.4),  # Two for each step.
    "look_up": (3, 1.1),
}


def stored(*arrays):
    arrays = tuple(map(oz.array, arrays))
    oz.eval(*arrays)
    return arrays


@pytest.mark.parametrize("name", LIMITS)
def test_a_program_makes_few_passes_and_stores_little(whole_backend, name):
    inputs = stored(*PROGRAMS[name].inputs("cpu"))
    with counting() as counts:
        results = PROGRAMS[name].run(oz, *inputs)
        oz.eval(*results)
    stages, stores = LIMITS[name]
    if name == "logistic_descent" and not whole_backend.is_in_ram:
        # A GPU begins each product at once, on a stored vector.
        stages, stores = 2 * stages, 2 * stores
    assert 0 < counts["stages"] <= stages
    assert counts["bytes_stored"] <= stores * max(x.nbytes for x in inputs + results)
    # A reduction may take a second launch, and a sort takes three for each digit.
    assert counts["gpu_launches"] <= 2 * stages + 12 * (name == "monte_carlo")


def test_a_step_of_conjugate_gradients_is_about_five_stages_that_store_only_vectors(whole_backend):
    a, b = stored(*PROGRAMS["conjugate_gradient"].inputs("cpu"))
    steps = []

    class Counted:
        def __matmul__(self, vector):
            steps.append(vector.shape)
            return a @ vector

    with counting() as counts:
        oz.eval(*PROGRAMS["conjugate_gradient"].run(oz, Counted(), b))
    assert len(steps) < counts["stages"] <= 5.25 * len(steps)
    assert counts["bytes_stored"] <= 5 * len(steps) * b.nbytes


def test_a_product_with_its_own_transpose_is_computed_by_blocks(whole_backend):
    (a,) = stored(np.ones((3000, 4000), np.float32))
    with counting() as symmetric:
        oz.eval(a @ a.T)
    with counting() as general:
        oz.eval(a[1:] @ a[:-1].T)
    assert general["stages"] == 1 < symmetric["stages"]


@pytest.mark.parametrize("components", [3, 5])
def test_a_slice_of_a_sum_of_vectors_is_computed_alone(whole_backend, components):
    line = oz.arange(1e6)
    sums = (line[:, None, None, None] * line[:, None, None] * oz.ones((100, components))).sum(2)
    assert (sums + 1)[2, 3].tolist() == [601] * components


def test_a_sum_of_vectors_is_split_however_it_is_used(whole_backend):
    (points,) = stored(np.ones((700, 3)))
    moved = points + 2 * (points[:, None] - points[None]).sum(axis=1)
    assert "side by side" in str(oz.explain(moved))
    assert (np.array(moved) == 1).all()


@pytest.mark.parametrize("columns", [3, 5])
def test_two_reductions_of_a_short_row_share_a_pass(whole_backend, columns):
    (x,) = stored(np.ones((5000, columns)))
    with counting() as counts:
        oz.eval(oz.exp(x - x.max(axis=1, keepdims=True)).sum(axis=1))
    assert counts["stages"] == 1
