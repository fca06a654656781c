"""Partitions with the lowest cut that meets size and fairness constraints."""

from collections.abc import Iterable
from typing import Any, Literal

from specgraph._inputs import (
    check_store_as,
    read_graph,
    read_seed,
    store_node_values,
)
from specgraph._partitioner import solve
from specgraph._runtime import limit_blas_threads, report_progress
from specgraph._types import (
    GraphLike,
    LabelsLike,
    Missing,
    PartitionObjective,
    Seed,
    Slack,
    Weight,
)
from specgraph.constraints import Constraint
from specgraph.constraints.reading import list_attribute_names, list_constraints
from specgraph.partitioning._outcomes import build_partition, warn_of_rounding
from specgraph.partitioning._requests import Size, read_call, require_fairness
from specgraph.results import Partition


def spectral_partition(
    G: GraphLike,
    k: int = 2,
    *,
    objective: PartitionObjective = "normalized",
    min_size: Size | Literal["auto"] = "auto",
    max_size: Size | None = None,
    constraints: Iterable[Constraint] = (),
    effort: float = 1,
    store_as: str | None = None,
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> Partition:
    """Split a graph into exactly `k` clusters with a low cut.

    Eigenvectors of the graph and of coarser versions of it give first partitions,
    which node moves then improve on the true objective.

    Parameters
    ----------
    G : networkx.Graph or matrix
        An undirected graph, or a symmetric SciPy or NumPy matrix.
    k : int
        The number of clusters.
    objective : {"normalized", "ratio", "edge"}
        Minimize `normalized_cut`, `ratio_cut` or the weight of the edges between
        clusters.
    min_size : int, sequence of int or "auto"
        The fewest nodes in every cluster, or in each; 1 gives the bare objective,
        which on a social graph favors tiny clusters. Under ``"auto"``, small
        components such as isolates do not become clusters, and each cluster has at
        least a fifth of an equal share of the other nodes, unless that would plainly
        cut through a community. For the edge cut, ``"auto"`` is 1.
    max_size : int or sequence of int, optional
        The most nodes in every cluster, or in each. For the edge cut the default is
        ``1.03 * ceil(n / k)``, unless a `SumBounds` has a maximum.
    constraints : iterable of constraints
        Any of `SumBounds`, `MeanBounds`, `FixedNodes`, `MustLink`, `CannotLink`,
        `MinNeighbors` and `Connected`. The automatic sizes give way to them.
    effort : float
        More takes about that much longer, and finds lower cuts. At most 1000.
    store_as : str, optional
        Also write each node's cluster to this node attribute.
    weight : str, callable or None
        An edge attribute (1 where absent), a function of ``(u, v, data)``, or None
        for 1 everywhere.
    seed : int, numpy.random.Generator, numpy.random.RandomState or None
        The same seed gives the same answer; None gives fresh randomness.
    progress : bool, optional
        Force the progress bar on or off. By default it appears after two seconds in
        a terminal or notebook.

    Returns
    -------
    Partition

    Raises
    ------
    Infeasible
        If no partition was found that satisfies the sizes and the `constraints`.

    See Also
    --------
    fair_partition : The same, under fairness constraints.
    spectral_clustering : The published algorithm, with no refinement.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.barbell_graph(10, 0)
    >>> G.add_nodes_from(["isolate 1", "isolate 2"])
    >>> p = sg.spectral_partition(G, 2)
    >>> p[0] == p[9] != p[10] == p[19]
    True
    """
    return _run_partitioner(
        G, constraints, store_as, weight, seed, progress, k=k,
        objective=objective, min_size=min_size, max_size=max_size, effort=effort,
    )  # fmt: skip


def fair_partition(
    G: GraphLike,
    k: int = 2,
    *,
    groups: LabelsLike | None = None,
    slack: Slack = 0.2,
    representation: GraphLike | None = None,
    representation_slack: float = 0.2,
    missing: Missing = "error",
    objective: PartitionObjective = "normalized",
    min_size: Size | Literal["auto"] = "auto",
    max_size: Size | None = None,
    constraints: Iterable[Constraint] = (),
    effort: float = 1,
    store_as: str | None = None,
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> Partition:
    """Split a graph into exactly `k` fair clusters with a low cut.

    Group fairness is a guarantee about the labels returned: a group that is a share r
    of the graph has a share from ``r * (1 - slack)`` to ``r / (1 - slack)`` of every
    cluster. Individual fairness is a trade-off against the cut.

    Parameters
    ----------
    G, k
        As in `spectral_partition`.
    groups : str, list of str, mapping, list of sets or array, optional
        Each node's group. A list of strings names several node attributes, and the
        guarantee holds for each.
    slack : float or mapping
        For `groups` only: from 0, exact proportion, to 1, no constraint. A mapping
        gives each attribute its own.
    representation : networkx.Graph or matrix, optional
        Who represents whom, on nodes of `G`. An arc u → v says that v represents u.
    representation_slack : float
        0 gives the lowest `representation_gap` that the search reaches, and 1 is no
        constraint. A value between keeps at most that fraction of the distance from
        the former's gap to the latter's.
    missing : {"error", "ignore"}
        Under ``"ignore"``, nodes with no group are assigned freely, and shares
        count the other nodes only, of which every cluster gets some.
    objective, min_size, max_size, constraints, effort, store_as, weight, seed, progress
        As in `spectral_partition`. With `representation`, the automatic minimum size
        is half of an equal share.

    Returns
    -------
    Partition

    Raises
    ------
    Infeasible
        If no partition was found that satisfies the sizes, the `constraints` and all
        attributes at once.

    Warns
    -----
    FairnessWarning
        If whole nodes cannot meet a group's bounds, as when it has fewer than `k`
        members. As few groups as possible may then have counts that are less than
        one node from exact proportion.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> p = sg.fair_partition(G, 2, groups="club", store_as="cluster")
    >>> sg.group_balance(G, "cluster", "club") >= 0.8
    True
    """
    require_fairness(groups, representation, "fair_partition")
    return _run_partitioner(
        G, constraints, store_as, weight, seed, progress, k=k,
        objective=objective, min_size=min_size, max_size=max_size, effort=effort,
        groups=groups, slack=slack, missing=missing,
        representation=representation, representation_slack=representation_slack,
    )  # fmt: skip


def refine_partition(
    G: GraphLike,
    partition: LabelsLike,
    *,
    max_moves: int | Literal["min"] | None = None,
    allow_partial: bool = False,
    groups: LabelsLike | None = None,
    slack: Slack = 0.2,
    representation: GraphLike | None = None,
    representation_slack: float = 0.2,
    missing: Missing = "error",
    objective: PartitionObjective = "normalized",
    min_size: Size | Literal["auto"] = "auto",
    max_size: Size | None = None,
    constraints: Iterable[Constraint] = (),
    effort: float = 1,
    store_as: str | None = None,
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> Partition:
    """Improve a partition from anywhere, and make it satisfy the constraints.

    The clusters keep their identity: labels ``0..k-1`` keep their numbers, and other
    labels are numbered by first appearance and listed in ``cluster_names``. If
    `partition` satisfies the constraints already, the result's cut is no higher.

    Parameters
    ----------
    G
        As in `spectral_partition`.
    partition : Partition, str, mapping, list of sets or array
        The initial clusters.
    max_moves : int or "min", optional
        The most nodes that may change cluster. ``"min"`` satisfies the constraints
        with as few moves as the search can, and only then lowers the cut.
    allow_partial : bool
        Assign the nodes that `partition` lacks freely, without counting them as
        moves, and ignore its nodes that `G` lacks.
    groups, slack, representation, representation_slack, missing
        As in `fair_partition`, but none is required.
    objective, min_size, max_size, constraints, effort, store_as, weight, seed, progress
        As in `spectral_partition`. The automatic minimum size never exceeds the
        smallest initial cluster.

    Returns
    -------
    Partition
        Its ``moved_nodes`` are those that changed cluster.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> p = sg.refine_partition(G, "club")
    >>> p.score < sg.normalized_cut(G, "club")
    True
    >>> p.cluster_names, p.moved_nodes
    (['Mr. Hi', 'Officer'], [8])
    """
    return _run_partitioner(
        G, constraints, store_as, weight, seed, progress,
        partition=partition, max_moves=max_moves, allow_partial=allow_partial,
        objective=objective, min_size=min_size, max_size=max_size, effort=effort,
        groups=groups, slack=slack, missing=missing,
        representation=representation, representation_slack=representation_slack,
    )  # fmt: skip


def _run_partitioner(
    G: GraphLike,
    constraints: Iterable[Constraint],
    store_as: str | None,
    weight: Weight,
    seed: Seed,
    progress: bool | None,
    **options: Any,
) -> Partition:
    constraints = list_constraints(constraints)
    for names in (options.get("groups"), list_attribute_names(constraints)):
        check_store_as(G, store_as, names)
    rng = read_seed(seed)
    with report_progress("Partitioning", progress), limit_blas_threads():
        call = read_call(G, read_graph(G, weight), constraints=constraints, **options)
        [outcome] = solve(call.request, rng)
        partition = build_partition(call, call.request.slacks[0], outcome)
    warn_of_rounding(call, [outcome], stacklevel=3)
    store_node_values(G, call.request.nodes, store_as, partition.labels)
    return partition
