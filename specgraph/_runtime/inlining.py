"""The registry of Python functions that kernels may call."""

from collections.abc import Callable
from typing import Any

# Each function, and whether it is registered with Numba yet.
INLINE_FUNCTIONS: dict[Callable[..., Any], bool] = {}


def jit_inline[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call `function`, which remains an ordinary Python function."""
    INLINE_FUNCTIONS[function] = False
    return function
