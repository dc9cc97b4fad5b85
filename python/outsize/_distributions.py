"""The distributions that the engine lacks. NumPy draws them at once, so they must fit in memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ._exchange import asarray
from ._native import Array

NAMES = (
    "beta", "binomial", "chisquare", "dirichlet", "f", "gamma", "geometric", "gumbel",
    "hypergeometric", "laplace", "logistic", "lognormal", "logseries", "multinomial",
    "multivariate_normal", "negative_binomial", "noncentral_chisquare", "noncentral_f", "pareto",
    "poisson", "power", "rayleigh", "standard_cauchy", "standard_gamma", "standard_t",
    "triangular", "vonmises", "wald", "weibull", "zipf",
)  # fmt: skip


def drawn_by_numpy(owner: str, name: str, seed: Callable[[], Array]) -> Callable[..., Any]:
    """The attribute `name` of `owner`. Each call takes a new `seed` from our own stream."""
    if name not in NAMES:
        raise AttributeError(f"{owner} has no attribute {name!r}")

    def draw(*args: object, **kwargs: object) -> Any:
        drawn = getattr(np.random.default_rng(seed().tolist()), name)(*args, **kwargs)
        return asarray(drawn) if isinstance(drawn, np.ndarray) else drawn

    draw.__name__ = draw.__qualname__ = name
    draw.__doc__ = f"As `numpy.random.Generator.{name}`, which draws it on the CPU when called."
    return draw
