"""Connect some nodes by short paths, reading only their surroundings."""

from typing import Any

from scipy.cluster.hierarchy import DisjointSet

from specgraph._inputs import SubsetReader
from specgraph.errors import Infeasible
from specgraph.sweep._region import read_positive_edges, sort_nodes


def connect_sources(
    reader: SubsetReader, sources: list[Any], max_size: int
) -> list[Any]:
    """Return `sources`, followed by path nodes that make the set connected.

    Breadth-first searches from all the sources advance together. Where two meet that
    are not yet connected, the paths back to their sources are added.
    """
    members = dict.fromkeys(sources)
    parents, origins = {}, dict(zip(sources, sources, strict=True))
    components = DisjointSet(sources)
    frontier = sources
    # Two searches that have not met at depth d are more than 2d nodes apart.
    for _ in range(max_size // 2 + 1):
        if components.n_subsets == 1:
            break
        if len({components[origins[node]] for node in frontier}) < components.n_subsets:
            raise Infeasible(
                "The sources are in different components of G, so no connected set "
                "holds them all. Find a cluster for each component."
            )
        indices, heads, _ = read_positive_edges(reader, frontier)
        edges = sort_nodes(zip(indices.tolist(), heads, strict=True))
        tails, frontier = frontier, []
        meetings = []
        for index, head in edges:
            tail = tails[index]
            if head not in origins:
                parents[head], origins[head] = tail, origins[tail]
                frontier.append(head)
            elif origins[head] is not origins[tail]:
                meetings.append((tail, head))
        # An edge within the last level closes a shorter path than one to the next.
        is_new = set(frontier).__contains__
        for edge in sorted(meetings, key=lambda edge: is_new(edge[1])):
            if components.merge(origins[edge[0]], origins[edge[1]]):
                for node in edge:
                    while node not in members:
                        members[node], node = None, parents[node]
    if components.n_subsets > 1 or len(members) > max_size:
        raise Infeasible(
            f"Found no connected set of at most max_size={max_size} nodes that holds "
            f"all {len(sources)} sources. Raise max_size, or pass closer sources.",
            is_proven=components.n_subsets > 1 or len(sources) == 2,
        )
    return list(members)
