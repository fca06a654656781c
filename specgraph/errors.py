"""The exceptions and the warning that specgraph raises."""

from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx


class InvalidInput(nx.NetworkXError, ValueError):
    """An argument cannot be used. The message names the cause and the way out.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> try:
    ...     sg.spectral_partition(nx.path_graph(3), 4)
    ... except sg.InvalidInput as error:
    ...     print(error)
    k must be an integer from 1 to 3, not 4.
    """


class Infeasible(nx.NetworkXUnfeasible):
    """No solution that satisfies all of the constraints was found.

    Attributes
    ----------
    is_proven : bool
        True only if no solution can exist. If false, the search found none, and a
        higher ``effort`` may.
    best_partition : Partition or None
        The least violating partition that was found.
    violated_constraints : list
        Those that conflict, or that `best_partition` violates: the objects passed in
        ``constraints``, and names of arguments, such as ``"min_size"`` or ``"groups"``.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> try:
    ...     sg.spectral_partition(nx.path_graph(5), 2, min_size=3)
    ... except sg.Infeasible as error:
    ...     print(error.is_proven, error.violated_constraints)
    True ['min_size']
    """

    def __init__(
        self,
        *args: object,
        is_proven: bool = True,
        best_partition: Mapping[Any, int] | None = None,
        violated_constraints: Iterable[object] = (),
    ) -> None:
        super().__init__(*args)
        self.is_proven = is_proven
        self.best_partition = best_partition
        self.violated_constraints = list(violated_constraints)


class NotConverged(nx.ExceededMaxIterations):
    """An eigensolver reached its iteration cap before the accuracy asked for.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> issubclass(sg.NotConverged, nx.ExceededMaxIterations)
    True
    """


class FairnessWarning(UserWarning):
    """Whole nodes cannot meet a group's bounds, so its counts were rounded.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> import warnings
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     p = sg.fair_partition(nx.path_graph(4), 2, groups=[0, 0, 0, 1])
    >>> caught[0].category.__name__
    'FairnessWarning'
    """
