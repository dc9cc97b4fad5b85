"""The distributions that the engine lacks. NumPy draws them at once, so they must fit in memory."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from ._intake import asarray
from ._native import Array


def _drawn_by_numpy(name: str) -> Callable[..., Any]:
    def draw(self: NumPyDistributions, /, *args: object, **kwargs: object) -> Any:
        generator = np.random.default_rng(self._next_seed().tolist())
        drawn = getattr(generator, name)(*args, **kwargs)
        return asarray(drawn) if isinstance(drawn, np.ndarray) else drawn

    draw.__name__ = name
    draw.__module__, draw.__qualname__ = "outsize.random", f"Generator.{name}"
    draw.__doc__ = f"As `numpy.random.Generator.{name}`, which draws it on the CPU when called."
    return draw


class NumPyDistributions(ABC):
    """A method for each of them."""

    @abstractmethod
    def _next_seed(self) -> Array:
        """Numbers from our own stream, to seed NumPy for one call."""

    beta = _drawn_by_numpy("beta")
    binomial = _drawn_by_numpy("binomial")
    chisquare = _drawn_by_numpy("chisquare")
    dirichlet = _drawn_by_numpy("dirichlet")
    f = _drawn_by_numpy("f")
    gamma = _drawn_by_numpy("gamma")
    geometric = _drawn_by_numpy("geometric")
    gumbel = _drawn_by_numpy("gumbel")
    hypergeometric = _drawn_by_numpy("hypergeometric")
    laplace = _drawn_by_numpy("laplace")
    logistic = _drawn_by_numpy("logistic")
    lognormal = _drawn_by_numpy("lognormal")
    logseries = _drawn_by_numpy("logseries")
    multinomial = _drawn_by_numpy("multinomial")
    multivariate_normal = _drawn_by_numpy("multivariate_normal")
    negative_binomial = _drawn_by_numpy("negative_binomial")
    noncentral_chisquare = _drawn_by_numpy("noncentral_chisquare")
    noncentral_f = _drawn_by_numpy("noncentral_f")
    pareto = _drawn_by_numpy("pareto")
    poisson = _drawn_by_numpy("poisson")
    power = _drawn_by_numpy("power")
    rayleigh = _drawn_by_numpy("rayleigh")
    standard_cauchy = _drawn_by_numpy("standard_cauchy")
    standard_gamma = _drawn_by_numpy("standard_gamma")
    standard_t = _drawn_by_numpy("standard_t")
    triangular = _drawn_by_numpy("triangular")
    vonmises = _drawn_by_numpy("vonmises")
    wald = _drawn_by_numpy("wald")
    weibull = _drawn_by_numpy("weibull")
    zipf = _drawn_by_numpy("zipf")


NAMES = tuple(name for name in vars(NumPyDistributions) if not name.startswith("_"))
