"""Programs unlike the ten of workloads.py, to show whether a speed-up is general."""

from __future__ import annotations

import math

import numpy as np
from workloads import Array, Inputs, Namespace, Workload


def horner(xp: Namespace, x: Array) -> tuple[Array, ...]:
    """A polynomial of degree 80, nested."""
    y = xp.zeros(x.shape, dtype=x.dtype, device=x.device)
    for k in range(80, -1, -1):
        y = y * x + 1.0 / (k + 1)
    return (y,)


def power_series(xp: Namespace, x: Array) -> tuple[Array, ...]:
    """The exponential's series, written as a textbook has it."""
    y = 1.0 + x
    for k in range(2, 16):
        y = y + x**k / math.factorial(k)
    return (y,)


def abscissae(rng: np.random.Generator, n: int) -> Inputs:
    return (rng.uniform(-0.9, 0.9, n),)


def heat_3d(xp: Namespace, initial: Array) -> tuple[Array, ...]:
    """Conduction in a block whose faces are held at fixed temperatures."""
    u = xp.asarray(initial, copy=True)
    for _ in range(20):
        u[1:-1, 1:-1, 1:-1] += 0.1 * (
            u[2:, 1:-1, 1:-1]
            + u[:-2, 1:-1, 1:-1]
            + u[1:-1, 2:, 1:-1]
            + u[1:-1, :-2, 1:-1]
            + u[1:-1, 1:-1, 2:]
            + u[1:-1, 1:-1, :-2]
            - 6.0 * u[1:-1, 1:-1, 1:-1]
        )
    return (u,)


def periodic_waves(xp: Namespace, u: Array) -> tuple[Array, ...]:
    """The wave equation on a torus, by leapfrog."""
    before = u
    for _ in range(30):
        around = sum(xp.roll(u, shift, axis=axis) for shift in (1, -1) for axis in (0, 1))
        before, u = u, 2.0 * u - before + 0.25 * (around - 4.0 * u)
    return (u,)


def field(rng: np.random.Generator, *shape: int) -> Inputs:
    return (rng.random(shape, dtype=np.float32),)


def life(xp: Namespace, cells: Array) -> tuple[Array, ...]:
    """Conway's game on a torus, a byte to a cell."""
    moves = [(down, along) for down in (-1, 0, 1) for along in (-1, 0, 1) if down or along]
    for _ in range(30):
        count = sum(xp.roll(xp.roll(cells, down, axis=0), along, axis=1) for down, along in moves)
        cells = xp.astype((count == 3) | ((cells == 1) & (count == 2)), xp.uint8)
    return (cells,)


def soup(rng: np.random.Generator, rows: int, columns: int) -> Inputs:
    return (rng.integers(0, 2, (rows, columns), dtype=np.uint8),)


def nearest(xp: Namespace, queries: Array, points: Array) -> tuple[Array, ...]:
    """Each query's nearest point, and how far that is."""
    distance2 = xp.sum((queries[:, None, :] - points[None, :, :]) ** 2, axis=2)
    return xp.argmin(distance2, axis=1), xp.sqrt(xp.min(distance2, axis=1))


def clouds(rng: np.random.Generator, queries: int, points: int, features: int) -> Inputs:
    return tuple(rng.standard_normal((n, features), dtype=np.float32) for n in (queries, points))


def logistic_descent(xp: Namespace, x: Array, y: Array) -> tuple[Array, ...]:
    """Thirty steps of gradient descent on a logistic regression."""
    w = xp.zeros(x.shape[1], dtype=x.dtype, device=x.device)
    for _ in range(30):
        error = 1.0 / (1.0 + xp.exp(-(x @ w))) - y
        w = w - 0.5 * (x.T @ error) / x.shape[0]
    return w, xp.mean(error**2)


def labelled(rng: np.random.Generator, samples: int, features: int) -> Inputs:
    x = rng.standard_normal((samples, features), dtype=np.float32)
    score = x @ rng.standard_normal(features) + rng.standard_normal(samples)
    return x, (score > 0).astype(np.float32)


def look_up(xp: Namespace, x: Array, table: Array) -> tuple[Array, ...]:
    """Linear interpolation in an evenly spaced table."""
    position = x * (table.shape[0] - 1.5)
    below = xp.floor(position)
    index, share = xp.astype(below, xp.int64), position - below
    return ((1.0 - share) * xp.take(table, index) + share * xp.take(table, index + 1),)


def readings(rng: np.random.Generator, n: int, entries: int) -> Inputs:
    return rng.random(n, dtype=np.float32), rng.random(entries, dtype=np.float32)


MORE_WORKLOADS: dict[str, Workload] = {
    "horner": Workload(
        horner,
        abscissae,
        {"tiny": (1003,), "cpu": (3_000_000,), "gpu": (30_000_000,)},
        rtol=1e-13,
        atol=0.0,
    ),
    "power_series": Workload(
        power_series,
        abscissae,
        {"tiny": (1003,), "cpu": (1_000_000,), "gpu": (20_000_000,)},
        rtol=1e-13,
        atol=0.0,
    ),
    "heat_3d": Workload(
        heat_3d,
        field,
        {"tiny": (9, 11, 14), "cpu": (150, 160, 170), "gpu": (400, 450, 500)},
        rtol=1e-5,
        atol=0.0,
    ),
    "periodic_waves": Workload(
        periodic_waves,
        field,
        {"tiny": (33, 47), "cpu": (1500, 1800), "gpu": (8000, 9000)},
        rtol=1e-4,
        atol=1e-4,
    ),
    "life": Workload(
        life,
        soup,
        {"tiny": (33, 47), "cpu": (2500, 3000), "gpu": (12_000, 13_000)},
        rtol=0.0,
        atol=0.0,
    ),
    "nearest": Workload(
        nearest,
        clouds,
        {"tiny": (31, 53, 8), "cpu": (1500, 6000, 8), "gpu": (8000, 30_000, 8)},
        rtol=1e-5,
        atol=0.0,
        mismatch_share={0: 1e-3},  # ties within rounding
    ),
    "logistic_descent": Workload(
        logistic_descent,
        labelled,
        {"tiny": (203, 7), "cpu": (200_000, 100), "gpu": (2_000_000, 100)},
        rtol=1e-3,
        atol=1e-4,
    ),
    "look_up": Workload(
        look_up,
        readings,
        {"tiny": (1003, 17), "cpu": (20_000_000, 4096), "gpu": (200_000_000, 4096)},
        rtol=1e-5,
        atol=1e-6,
    ),
}
