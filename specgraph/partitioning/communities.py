"""Find communities, and their number, by modularity."""

import reprlib
import warnings
from collections.abc import Sequence
from fractions import Fraction
from operator import itemgetter

import numpy as np

from specgraph._arrays.cluster_components import count_cluster_components
from specgraph._arrays.components import MIN_COMMUNITY_SIZE
from specgraph._arrays.group_bounds import GroupBounds, Groups
from specgraph._arrays.modularity import compute_label_modularity
from specgraph._inputs import (
    Labelling,
    check_store_as,
    read_graph,
    read_groups,
    read_integer,
    read_number,
    read_seed,
    read_slacks,
    store_node_values,
)
from specgraph._partitioner.communities.leiden import maximize_modularity
from specgraph._partitioner.communities.merging import CommunityBounds
from specgraph._runtime import limit_blas_threads, report_progress
from specgraph._types import GraphLike, Ints, LabelsLike, Missing, Seed, Slack, Weight
from specgraph.errors import FairnessWarning
from specgraph.partitioning._community_bounds import BoundedSearch, find_k_range
from specgraph.results import Partition

_MAX_EFFORT = 1000
_MAX_RESOLUTION = 1e12
_MAX_GROUPS_NAMED = 5


def find_communities(
    G: GraphLike,
    *,
    resolution: float = 1,
    groups: LabelsLike | None = None,
    slack: Slack = 0.2,
    missing: Missing = "error",
    min_size: int = 1,
    max_size: int | None = None,
    effort: float = 1,
    store_as: str | None = None,
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> Partition:
    """Partition a graph into as many communities as maximize its modularity.

    This is the Leiden method. Every community is connected, so an isolate is a
    community of its own, unless `groups` or `min_size` call for merging and refining
    the communities.

    Parameters
    ----------
    G, store_as, weight, seed, progress
        As in `spectral_partition`.
    resolution : float
        Higher values give more and smaller communities; 0 gives the components.
    groups, slack, missing
        As in `fair_partition`, but no count is rounded: every community meets the
        strict bounds, as one community of all the nodes does.
    min_size, max_size : int
        The bounds on the number of nodes in a community.
    effort : float
        Higher values search longer, for a higher modularity. At most 1000.

    Returns
    -------
    Partition
        Its `score` is the modularity at `resolution`, ignoring self-loops. Higher is
        better.

    Raises
    ------
    Infeasible
        If the size bounds cannot be met, or `max_size` conflicts with `groups`.

    Warns
    -----
    FairnessWarning
        If a group has fewer nodes than there would be communities without `groups`.
        See `merge_rare_groups`.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.find_communities(nx.ring_of_cliques(4, 5))
    Partition(k=4, sizes=[5, 5, 5, 5], modularity=0.6591)
    >>> G = nx.karate_club_graph()
    >>> sg.group_balance(G, sg.find_communities(G, groups="club"), "club") >= 0.8
    True
    """
    check_store_as(G, store_as, groups)
    resolution = read_number("resolution", resolution, 0, _MAX_RESOLUTION)
    effort = read_number("effort", effort, 0, _MAX_EFFORT, above=True)
    min_size = read_integer("min_size", min_size, 1)
    if max_size is not None:
        max_size = read_integer("max_size", max_size, 1)
    rng = read_seed(seed)
    with report_progress("Finding communities", progress), limit_blas_threads():
        graph = read_graph(G, weight)
        adjacency, max_size = graph.adjacency, min(max_size or graph.n, graph.n)
        labellings = read_groups(G, graph.nodes, groups, missing, optional=True)
        labellings, slacks = _drop_unbounded(labellings, read_slacks(slack, labellings))
        search = None
        if graph.n and (labellings or min_size > 1 or max_size < graph.n):
            shares = GroupBounds.make_strict(
                Groups([x.codes for x in labellings]), slacks
            )
            bounds = CommunityBounds(shares, min_size, max_size)
            k_range = find_k_range(bounds, graph.n)
            search = BoundedSearch(adjacency, bounds, k_range, resolution, effort, rng)
        labels = maximize_modularity(adjacency, resolution, max_size, effort, rng)
        disconnected_count = 0
        if search:
            free_sizes, labels = np.bincount(labels), search.run(labels)
            counts = count_cluster_components(adjacency, labels, int(labels.max()) + 1)
            disconnected_count = int(np.count_nonzero(counts > 1))
            _warn_of_rare_groups(labellings, min_size, free_sizes, len(counts))
    score = compute_label_modularity(adjacency, labels, resolution)
    result = Partition(
        graph.nodes, labels, score, "modularity", disconnected_count=disconnected_count
    )
    store_node_values(G, graph.nodes, store_as, result.labels)
    return result


def _drop_unbounded(
    labellings: list[Labelling], slacks: Sequence[Fraction]
) -> tuple[list[Labelling], tuple[Fraction, ...]]:
    """Keep the attributes that have a group and a slack below 1."""
    kept = [i for i, x in enumerate(labellings) if x.names and slacks[i] < 1]
    return [labellings[i] for i in kept], tuple(slacks[i] for i in kept)


def _warn_of_rare_groups(
    labellings: list[Labelling], min_size: int, free_sizes: Ints, k: int
) -> None:
    """Name the groups with fewer nodes than there are unconstrained communities."""
    free_count = np.count_nonzero(free_sizes >= max(min_size, MIN_COMMUNITY_SIZE))
    rare_groups = [
        (size, name, labelling.attribute)
        for labelling in labellings
        for name, size in zip(labelling.names, labelling.sizes.tolist(), strict=True)
        if size < free_count
    ]
    if not rare_groups:
        return
    rare_groups.sort(key=itemgetter(0))
    names = [
        reprlib.repr(name)
        + f" of {attribute!r}" * bool(attribute)
        + f" ({size} in all)"
        for size, name, attribute in rare_groups[:_MAX_GROUPS_NAMED]
    ]
    if len(rare_groups) > _MAX_GROUPS_NAMED:
        names.append(f"and {len(rare_groups) - _MAX_GROUPS_NAMED} more")
    warnings.warn(
        f"Every community needs a member of the rare group{'s' * (len(names) > 1)} "
        f"{', '.join(names)}.\nThe result has k={k}, against {free_count} communities "
        "without groups. To allow more, use merge_rare_groups.",
        FairnessWarning,
        stacklevel=3,
    )
