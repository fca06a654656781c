"""Find a cluster around some nodes, without reading the rest of the graph."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np

from specgraph._arrays.cuts import compute_conductances, compute_prefix_cuts, sum_sides
from specgraph._inputs import SubsetReader, read_integer
from specgraph._types import Bools, Floats, GraphLike, Ints, Weight
from specgraph.errors import InvalidInput
from specgraph.sweep._connection import connect_sources
from specgraph.sweep._refinement import refine_set
from specgraph.sweep._region import Region, Subgraph, sort_nodes

# Without max_size, the sizes that are tried until a sweep has a distinct minimum.
_AUTOMATIC_SIZES = 32, 128, 512, 2048
# A set is distinct if most of its volume is internal, and either the sweep then rises
# by this factor before it falls lower, or refinement stops short of this fraction of
# the size limit.
_MAX_DISTINCT_CONDUCTANCE = 0.5
_DISTINCT_RISE = 1.2
_MAX_DISTINCT_FILL = 0.95
# How many nodes are read for each one that the cluster may have.
_REGION_FACTOR = 3
_MIN_REGION_SIZE = 100
# A component is a cluster if the rest of the graph has this fraction of its volume.
_MIN_COMPLEMENT_FRACTION = 0.1


def find_local_cluster(
    G: GraphLike,
    sources: Hashable | Iterable[Any],
    *,
    max_size: int | None = None,
    weight: Weight = "weight",
) -> set[Any]:
    """Return a connected set of low `conductance` that contains the `sources`.

    A sweep of approximate personalized PageRank gives a set, which node moves then
    improve. Only the edges of about three times `max_size` nodes are read and
    checked, so the time does not depend on the size of the graph.

    Parameters
    ----------
    G, weight
        As in `spectral_partition`. A large matrix is read in part only if it is CSR.
    sources : node or iterable of nodes
        A value that is itself a node of `G`, such as a tuple, is one source.
    max_size : int, optional
        The most nodes in the cluster; the result has the lowest conductance found up
        to that size. By default it is the smallest distinct cluster, at which the
        conductance has a clear minimum below 0.5, or else the best set of up to 2048
        nodes.

    Returns
    -------
    set

    Raises
    ------
    Infeasible
        If the sources are in different components, or too far apart for `max_size`.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.ring_of_cliques(1000, 5)
    >>> sorted(sg.find_local_cluster(G, 7))
    [5, 6, 7, 8, 9]
    >>> len(sg.find_local_cluster(G, [7, 12], max_size=12))
    10
    """
    reader = SubsetReader(G, weight)
    source_nodes = _read_sources(G, reader, sources)
    if max_size is not None:
        max_size = read_integer("max_size", max_size, len(source_nodes))
    n = len(reader.nodes)
    seeds = connect_sources(reader, source_nodes, min(max_size or n, n))
    region = Region(reader, seeds)
    sizes = (
        [max_size] if max_size else [max(x, 2 * len(seeds)) for x in _AUTOMATIC_SIZES]
    )
    for size_limit in sizes:
        region.grow(max(_REGION_FACTOR * size_limit, _MIN_REGION_SIZE))
        subgraph = region.build_subgraph()
        if len(subgraph.nodes) == len(seeds):
            return set(seeds)
        is_member, conductance, is_distinct = _select_cluster(
            subgraph, len(seeds), len(source_nodes), size_limit, max_size is None
        )
        if is_distinct or (subgraph.is_component and len(subgraph.nodes) <= size_limit):
            break
    fits = subgraph.is_component and len(subgraph.nodes) <= (max_size or n)
    if fits and _is_component_a_cluster(reader, subgraph, conductance):
        return set(subgraph.nodes)
    return set(compress(subgraph.nodes, is_member))


def _read_sources(G: GraphLike, reader: SubsetReader, sources: Any) -> list[Any]:
    if isinstance(sources, str) or not isinstance(sources, Iterable):
        sources = [sources]
    elif isinstance(sources, Hashable) and not hasattr(G, "shape"):
        with suppress(InvalidInput):
            return list(reader.read_node_set([sources], "sources"))
    source_nodes = sort_nodes(reader.read_node_set(sources, "sources"))
    if not source_nodes:
        raise InvalidInput("sources is empty. Pass a node of G, or a list of nodes.")
    return source_nodes


def _select_cluster(
    subgraph: Subgraph,
    seed_count: int,
    source_count: int,
    size_limit: int,
    is_automatic: bool,
) -> tuple[Bools, float, bool]:
    """Return the refined best prefix, its conductance, and whether it is distinct."""
    order, profile = _sweep_subgraph(subgraph, seed_count)
    # Longer prefixes may hold most of the volume that is known so far.
    exact_profile = profile if subgraph.is_component else profile[:size_limit]
    rise_size = _find_distinct_rise(exact_profile) if is_automatic else None
    max_size = min(rise_size or size_limit, len(profile))
    is_member = np.zeros(len(order), bool)
    is_member[order[: profile[:max_size].argmin() + 1]] = True
    is_member, conductance = refine_set(subgraph, is_member, source_count, max_size)
    is_interior = np.count_nonzero(is_member) < _MAX_DISTINCT_FILL * size_limit
    is_distinct = is_interior and conductance < _MAX_DISTINCT_CONDUCTANCE
    return is_member, conductance, bool(rise_size or is_distinct)


def _sweep_subgraph(subgraph: Subgraph, seed_count: int) -> tuple[Ints, Floats]:
    """Order the nodes by score, and return the conductance of each proper prefix.

    A prefix that lacks a seed or may be disconnected has infinite conductance.
    """
    _, adjacency, external_weights, degrees, scores = subgraph
    order = np.append(
        np.arange(seed_count),
        seed_count + np.argsort(-scores[seed_count:], kind="stable"),
    )
    [cuts] = compute_prefix_cuts(adjacency, order[None])
    cuts += external_weights[order].cumsum()[:-1]
    volumes, complements = sum_sides(degrees[order])
    profile = compute_conductances(cuts, volumes, complements + external_weights.sum())
    profile[scores[order[:-1]] < np.finfo(np.float64).tiny] = np.inf
    profile[: seed_count - 1] = np.inf
    return order, profile


def _find_distinct_rise(profile: Floats) -> int | None:
    """Return the first prefix size that confirms a distinct minimum, if any does."""
    minimums = np.minimum.accumulate(profile)
    is_rise = (profile >= _DISTINCT_RISE * minimums) & np.isfinite(profile)
    is_rise &= minimums < _MAX_DISTINCT_CONDUCTANCE
    return int(is_rise.argmax()) + 1 if is_rise.any() else None


def _is_component_a_cluster(
    reader: SubsetReader, component: Subgraph, subset_conductance: float
) -> bool:
    """Decide between a whole component and its best subset.

    A giant component has conductance 0 beside a small one, yet is no local cluster.
    """
    limit = _MIN_COMPLEMENT_FRACTION * float(component.degrees.sum())
    volume = reader.compute_complement_volume(dict.fromkeys(component.nodes), limit)
    return volume >= limit or (
        volume > 0 and subset_conductance >= _MAX_DISTINCT_CONDUCTANCE
    )
