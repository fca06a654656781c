"""Validate the arguments of a constraint, and copy them so that they cannot change."""

import copy
import math
import reprlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from decimal import Decimal
from numbers import Real
from typing import Any, cast

import networkx as nx
import numpy as np
from scipy import sparse

from specgraph.errors import InvalidInput

_SHORT_REPR = reprlib.Repr(maxtuple=4, maxdict=4, maxstring=60, maxother=60)


def freeze_values(values: Any) -> Any:
    """Return a copy of a value for each node."""
    if isinstance(values, Mapping):
        return frozendict(values.items())
    return (
        tuple(values) if isinstance(values, list | Iterator) else copy.deepcopy(values)
    )


def freeze_limit(name: str, limit: Any) -> float | tuple[float | None, ...] | None:
    """Return None, a number, or a tuple of those with one for each cluster."""

    def read_limit(value: Any) -> Any:
        is_number = isinstance(value, Real | Decimal) and not isinstance(value, bool)
        if value is not None and not (is_number and not math.isnan(value)):
            raise InvalidInput(
                f"{name} must be a number, or a sequence with one for each cluster, "
                f"not {_SHORT_REPR.repr(limit)}."
            )
        return value.item() if isinstance(value, np.generic) else value

    if (
        isinstance(limit, Iterable)
        and not isinstance(limit, str | Mapping | Set)
        and getattr(limit, "shape", None) != ()
    ):
        return tuple(map(read_limit, cast("Any", limit)))
    number: float | None = read_limit(limit)
    return number


def freeze_sets(name: str, sets: Any) -> Any:
    """Return an attribute's name, a label for each node, or a tuple of node tuples."""
    if isinstance(sets, str) or (
        hasattr(sets, "keys")
        and getattr(sets, "ndim", 1) == 1
        and not isinstance(sets, Set)
    ):
        return freeze_values(sets)
    sets = np.asarray(sets).tolist() if getattr(sets, "ndim", 1) == 2 else sets
    members = list(sets) if isinstance(sets, Iterable) else [sets]
    for each in members:
        if isinstance(each, str | bytes) or not isinstance(each, Iterable):
            raise InvalidInput(
                f"{name} takes an attribute's name or a list of node sets, such as "
                f"[(1, 2), (3, 4, 5)], but {_SHORT_REPR.repr(each)} is not a set."
            )
    return tuple(map(tuple, members))


def format_argument(value: Any) -> str:
    """Return a short representation of `value` on one line."""
    if isinstance(value, nx.Graph):
        return f"<{type(value).__name__} of {len(value)} nodes>"
    if isinstance(name := getattr(value, "name", None), str):
        return f"<{type(value).__name__} {_SHORT_REPR.repr(name)}>"
    if hasattr(value, "shape"):
        return f"<{type(value).__name__} of shape {value.shape}>"
    return _SHORT_REPR.repr(dict(value) if isinstance(value, Mapping) else value)


def build_comparison_key(value: Any) -> Any:
    """Return a hashable that is equal for equal arguments."""
    if isinstance(value, nx.Graph):
        return frozenset(value.to_directed(as_view=True).edges())
    if sparse.issparse(value):
        return frozenset(
            zip(*sparse.coo_array(cast("Any", value)).nonzero(), strict=True)
        )
    if isinstance(value, Hashable):
        return value
    return (
        frozendict(value.items())
        if hasattr(value, "keys")
        else tuple(np.ravel(value).tolist())
    )
