"""The digest that keys a kernel's entry in the compile cache.

Numba watches only the kernel's own file, so after an upgrade it would load machine
code with outdated inline functions and constants. The digest is taken of the objects
in memory, which are what gets compiled even if the files have changed since.
"""

import hashlib
from collections.abc import Callable, Iterator
from enum import EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def compute_digest(function: Callable[..., Any], salt: bytes) -> str:
    """Hash `salt`, and the code and constants that `function` transitively uses."""
    digest, functions = hashlib.sha256(salt), [function]
    for caller in functions:
        digest.update(_describe((caller.__code__, caller.__defaults__)).encode())
        for name, value in _find_globals(caller):
            if not isinstance(value, FunctionType):
                digest.update(f"{name}={_describe(value)}".encode())
            elif _is_in_package(value.__module__):
                if value not in functions:
                    functions.append(value)
                digest.update(f"{name}={functions.index(value)}".encode())
    return digest.hexdigest()[:16]


def _is_in_package(module_name: str) -> bool:
    return module_name.startswith("specgraph.")


def _find_globals(function: Callable[..., Any]) -> Iterator[tuple[str, Any]]:
    """Yield the globals that `function` names, also as attributes of our modules."""
    names, namespaces = _list_names(function.__code__), [function.__globals__]
    for namespace in namespaces:
        for name in filter(namespace.__contains__, names):
            value = namespace[name]
            if not isinstance(value, ModuleType):
                yield name, value
            elif _is_in_package(value.__name__) and vars(value) not in namespaces:
                namespaces.append(vars(value))


def _list_names(code: CodeType) -> list[str]:
    nested = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [*code.co_names, *(name for each in nested for name in _list_names(each))]


def _describe(value: Any) -> str:
    """Return text that determines a compile-time constant, in every process."""
    match value:
        case CodeType():
            return _describe((value.co_code, value.co_names, value.co_consts))
        case tuple():
            return f"{_describe(type(value))}({', '.join(map(_describe, value))})"
        case np.ndarray():
            return repr((value.dtype, value.shape, value.tobytes()))
        case EnumType():
            return repr(dict(value.__members__))
        case type():
            fields = getattr(value, "_fields", ()), getattr(value, "_field_defaults", 0)
            return f"{value.__qualname__}{fields}"
        case int() | float() | str() | bytes() | frozenset() | np.generic():
            return repr(value)
    return str(getattr(value, "__name__", type(value).__name__))
