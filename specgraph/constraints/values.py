"""The public constraints: small frozen values that refer to no particular graph."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

from specgraph._inputs import read_integer, read_number
from specgraph._types import GraphLike, LabelsLike
from specgraph.constraints._freezing import (
    build_comparison_key,
    format_argument,
    freeze_limit,
    freeze_sets,
    freeze_values,
)
from specgraph.errors import InvalidInput

type Limit = float | Sequence[float | None] | None
type NodeSets = str | Mapping[Any, Hashable] | Iterable[Iterable[Any]]


@dataclass(frozen=True, repr=False, eq=False)
class Constraint:
    """The base class of the constraints."""

    def __repr__(self) -> str:
        arguments = [
            f"{field.name}=" * bool(field.kw_only) + format_argument(value)
            for field in fields(self)
            if (value := getattr(self, field.name)) is not None
        ]
        return f"{type(self).__name__}({', '.join(arguments)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constraint) and self._build_key() == other._build_key()

    def __hash__(self) -> int:
        return hash(self._build_key())

    def _build_key(self) -> tuple[Any, ...]:
        return type(self), *(
            build_comparison_key(getattr(self, x.name)) for x in fields(self)
        )


@dataclass(frozen=True, repr=False, eq=False)
class _ValueBounds(Constraint):
    values: LabelsLike
    _: KW_ONLY
    min: Limit = None
    max: Limit = None

    def __post_init__(self) -> None:
        name = type(self).__name__
        vars(self).update(
            values=freeze_values(self.values),
            min=freeze_limit(f"The min of {name}", self.min),
            max=freeze_limit(f"The max of {name}", self.max),
        )


@dataclass(frozen=True, repr=False, eq=False)
class SumBounds(_ValueBounds):
    """Bound the sum of a value, such as population or revenue, in every cluster.

    Parameters
    ----------
    values : str, mapping, Series or array
        A finite, non-negative number for each node, or the attribute that holds it.
        Booleans count as 0 and 1.
    min, max : float or sequence of float, optional
        The bounds, for all clusters or for each.
    tolerance : float, optional
        In place of bounds, how far a sum may be from an equal share, from 0 to 1:
        0.05 is ±5%.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> equal = sg.SumBounds([3, 1, 1, 1], tolerance=0.05)
    >>> sg.spectral_partition(nx.path_graph(4), 2, constraints=[equal]).communities
    [{1, 2, 3}, {0}]
    """

    _: KW_ONLY
    tolerance: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.min is None and self.max is None) == (self.tolerance is None):
            raise InvalidInput(
                f"{self!r} needs either tolerance, or else min, max or both."
            )
        if self.tolerance is not None:
            vars(self).update(
                tolerance=read_number("tolerance (a fraction)", self.tolerance, 0, 1)
            )


@dataclass(frozen=True, repr=False, eq=False)
class MeanBounds(_ValueBounds):
    """Bound the mean of a value, such as a test score, in every cluster.

    Parameters
    ----------
    values : str, mapping, Series or array
        A finite number for each node, or the attribute that holds it.
    min, max : float or sequence of float, optional
        The bounds, for all clusters or for each.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> even = sg.MeanBounds([40, 45, 55, 60], min=49, max=51)
    >>> sg.spectral_partition(nx.path_graph(4), 2, constraints=[even]).communities
    [{0, 3}, {1, 2}]
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min is None and self.max is None:
            raise InvalidInput(f"{self!r} needs min, max or both.")


@dataclass(frozen=True, repr=False, eq=False)
class FixedNodes(Constraint):
    """Put given nodes into given clusters, whose numbers then stay.

    Parameters
    ----------
    assignments : mapping
        The cluster of some nodes: a number from 0 to k - 1 or, where there is a
        partition to refine or report on, one of its labels.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> fixed = sg.FixedNodes({0: 1, 3: 0})
    >>> dict(sg.spectral_partition(nx.path_graph(4), 2, constraints=[fixed]))
    {0: 1, 1: 1, 2: 0, 3: 0}
    """

    assignments: Mapping[Any, Hashable]

    def __post_init__(self) -> None:
        if (
            not hasattr(self.assignments, "items")
            or getattr(self.assignments, "ndim", 1) != 1
        ):
            raise InvalidInput(
                "FixedNodes takes a mapping from node to cluster, not "
                f"{format_argument(self.assignments)}."
            )
        vars(self).update(assignments=frozendict(self.assignments.items()))


@dataclass(frozen=True, repr=False, eq=False)
class _SetConstraint(Constraint):
    sets: NodeSets

    def __post_init__(self) -> None:
        vars(self).update(sets=freeze_sets(type(self).__name__, self.sets))


@dataclass(frozen=True, repr=False, eq=False)
class MustLink(_SetConstraint):
    """Keep each of some node sets within one cluster.

    Parameters
    ----------
    sets : iterable of node sets, str or mapping
        The sets, which may overlap. An attribute's name or a mapping makes a set of
        the nodes that share a value, and leaves nodes without a value free.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> together = sg.MustLink([(0, 5)])
    >>> p = sg.spectral_partition(nx.path_graph(6), 2, constraints=[together])
    >>> p[0] == p[5]
    True
    """


@dataclass(frozen=True, repr=False, eq=False)
class CannotLink(_SetConstraint):
    """Keep the nodes of each of some sets in different clusters.

    Parameters
    ----------
    sets : iterable of node sets, str or mapping
        As in `MustLink`.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> apart = sg.CannotLink([(0, 1)])
    >>> p = sg.spectral_partition(nx.path_graph(6), 2, constraints=[apart])
    >>> p[0] != p[1]
    True
    """


@dataclass(frozen=True, repr=False, eq=False)
class MinNeighbors(Constraint):
    """Keep every node with some of its neighbors, or with all if it has fewer.

    Parameters
    ----------
    count : int
        How many neighbors must be in the node's cluster. A self-loop is no neighbor.
    graph : networkx.Graph or matrix, optional
        Use these neighbors in place of those in ``G``. It may be directed: an arc
        u → v says that u nominated v.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> friend = sg.MinNeighbors(1, graph=nx.DiGraph([(0, 4), (0, 5)]))
    >>> p = sg.spectral_partition(nx.path_graph(6), 2, constraints=[friend])
    >>> p[0] in (p[4], p[5])
    True
    """

    count: int = 1
    _: KW_ONLY
    graph: GraphLike | None = None

    def __post_init__(self) -> None:
        vars(self).update(
            count=read_integer("The count of MinNeighbors", self.count, 0)
        )


@dataclass(frozen=True, repr=False, eq=False)
class Connected(Constraint):
    """Require every cluster to induce a connected subgraph.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G, groups = nx.cycle_graph(8), [0, 0, 0, 0, 1, 1, 1, 1]
    >>> p = sg.fair_partition(G, 2, groups=groups, constraints=[sg.Connected()])
    >>> [nx.is_connected(G.subgraph(nodes)) for nodes in p.communities]
    [True, True]
    """
