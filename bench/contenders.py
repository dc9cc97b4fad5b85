"""The libraries that run the benchmark programs, each behind the Array API's names."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from workloads import Array, Namespace

Program = Callable[..., tuple[Array, ...]]


@dataclass(frozen=True)
class Contender:
    """A library on one device."""

    title: str
    # Turns a workload's `run` into a function of its inputs alone.
    prepare: Callable[[Program], Program]
    from_host: Callable[[Any], Array]
    to_host: Callable[[Array], Any]
    # Returns once the results have been computed.
    finish: Callable[[tuple[Array, ...]], object]
    # Gives back the memory that the library keeps for reuse.
    release: Callable[[], object] = lambda: None


def _amended(library: ModuleType, **functions: Callable[..., Array]) -> Namespace:
    """A module with the library's names, and these in place of those that are not the standard's."""
    namespace = ModuleType(f"standard_{library.__name__}")
    vars(namespace).update({k: v for k, v in vars(library).items() if k[0] != "_"}, **functions)
    return namespace


def _on(xp: Namespace) -> Callable[[Program], Program]:
    return lambda run: partial(run, xp)


def numpy() -> Contender:
    return Contender(f"NumPy {np.__version__}", _on(np), np.asarray, np.asarray, lambda _: None)


def outsize(device: str) -> Contender:
    oz = import_module("outsize")
    from_host = partial(oz.asarray, device=device)
    return Contender("outsize", _on(oz), from_host, np.asarray, lambda results: oz.eval(*results))


def cupy() -> Contender:
    cp = import_module("cupy")

    def without_device(create: Callable[..., Array]) -> Callable[..., Array]:
        return lambda *args, device=None, **kwargs: create(*args, **kwargs)

    xp = _amended(
        cp,
        **{name: without_device(getattr(cp, name)) for name in ("arange", "eye", "zeros")},
        asarray=lambda x, copy: cp.array(x, copy=copy),
        astype=lambda x, dtype: x.astype(dtype),
        clip=lambda x, min=None, max=None: cp.clip(x, min, max),
        cumulative_sum=cp.cumsum,
        std=lambda x, correction=0, **kwargs: cp.std(x, ddof=correction, **kwargs),
    )
    wait = cp.cuda.runtime.deviceSynchronize
    return Contender(
        f"CuPy {cp.__version__}",
        _on(xp),
        cp.asarray,
        cp.asnumpy,
        lambda _: wait(),
        cp.get_default_memory_pool().free_all_blocks,
    )


def pytorch(*, compiled: bool) -> Contender:
    torch = import_module("torch")
    xp = _amended(
        torch,
        asarray=lambda x, copy: x.clone(),
        astype=lambda x, dtype: x.to(dtype),
        count_nonzero=lambda x, axis: torch.count_nonzero(x, dim=axis),
        cumulative_sum=lambda x, axis: torch.cumsum(x, dim=axis),
        max=lambda x, axis, keepdims=False: torch.amax(x, dim=axis, keepdim=keepdims),
        min=lambda x, axis, keepdims=False: torch.amin(x, dim=axis, keepdim=keepdims),
        roll=lambda x, shift, axis: torch.roll(x, shift, axis),
        sort=lambda x, axis: torch.sort(x, dim=axis).values,
        take=lambda x, indices: x[indices],
    )
    return Contender(
        "torch.compile" if compiled else f"PyTorch {torch.__version__.split('+')[0]}",
        (lambda run: partial(torch.compile(run), xp)) if compiled else _on(xp),
        partial(torch.as_tensor, device="cuda"),
        lambda tensor: tensor.cpu().numpy(),
        lambda _: torch.cuda.synchronize(),
        torch.cuda.empty_cache,
    )


def start_jax(platform: str) -> ModuleType:
    # By default it takes most of the card, and multiplies float32 matrices in TF32.
    os.environ.update(XLA_PYTHON_CLIENT_PREALLOCATE="false", JAX_PLATFORMS=platform)
    jax = import_module("jax")
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_default_matmul_precision", "highest")
    return jax


def jax_jit(platform: str) -> Contender:
    jax = start_jax(platform)
    # A traced array has no device to pass on.
    jax.core.Tracer.device = None
    return Contender(
        f"JAX {jax.__version__} jit",
        lambda run: jax.jit(partial(run, jax.numpy)),
        jax.numpy.asarray,
        np.asarray,
        jax.block_until_ready,
    )
