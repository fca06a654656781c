"""The constraints on arrays, with the caller's own values.

The `source` of each is the caller's constraint object, or the name of an argument.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from specgraph._types import Csr, Floats, Ints

# A sum may miss its bound by this fraction of its terms, since 0.1 + 0.2 > 0.3.
SUM_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Requirement:
    """One constraint, read against a graph."""

    source: Any


@dataclass(frozen=True)
class ValueLimits(Requirement):
    """Limits for each cluster on the sum or the mean of `values`."""

    values: Floats
    lower: Floats
    upper: Floats
    is_mean: bool = False

    @property
    def is_uniform(self) -> bool:
        """Whether all clusters have the same limits."""
        return all((x == x[0]).all() for x in (self.lower, self.upper))


@dataclass(frozen=True)
class FixedLabels(Requirement):
    """The required cluster of each node, or -1."""

    labels: Ints


@dataclass(frozen=True)
class LinkedSets(Requirement):
    """Node sets, as the rows of a 0/1 matrix, each of which lies in one cluster."""

    sets: Csr


@dataclass(frozen=True)
class SeparatedSets(Requirement):
    """Node sets, likewise, of which no two nodes share a cluster."""

    sets: Csr


@dataclass(frozen=True)
class NeighborCounts(Requirement):
    """The number of its out-neighbors in `arcs` that each node's cluster must hold."""

    arcs: Csr
    counts: Ints


@dataclass(frozen=True)
class Connectivity(Requirement):
    """Every cluster induces a connected subgraph of `adjacency`."""

    adjacency: Csr


@dataclass(frozen=True)
class MoveLimit(Requirement):
    """At most `limit` nodes differ from `origins`, in which -1 is a new node."""

    origins: Ints
    limit: int


def count_moves(origins: Ints, labels: Ints) -> int:
    """Count the nodes that have an origin and are in another cluster."""
    return int(np.count_nonzero((origins >= 0) & (origins != labels)))
