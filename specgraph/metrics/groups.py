"""Prepare groups for a fairness guarantee."""

from collections.abc import Hashable
from itertools import compress
from typing import Any

import numpy as np

from specgraph._inputs import read_groups, read_integer, read_nodes
from specgraph._types import GraphLike, LabelsLike, Missing
from specgraph.errors import InvalidInput


def merge_rare_groups(
    G: GraphLike, groups: LabelsLike, min_size: int, *, missing: Missing = "error"
) -> dict[Any, Hashable]:
    """Merge the groups of fewer than `min_size` nodes into one named ``"other"``.

    A fair cluster needs a member of every group, so a group of s nodes allows at most s
    clusters. The merged group includes any group already named ``"other"``, and may
    itself have fewer than `min_size` nodes.

    Parameters
    ----------
    G
        As in `spectral_partition`.
    groups : str, mapping, list of sets or array
        Each node's group, or the one node attribute that holds it.
    min_size : int
        The minimum number of nodes in a group that keeps its name.
    missing : {"error", "ignore"}
        Under ``"ignore"``, nodes with no group are left out of the result.

    Returns
    -------
    dict
        Each node's group, to pass as `groups`.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.merge_rare_groups(nx.path_graph(4), dict(enumerate("aabc")), 2)
    {0: 'a', 1: 'a', 2: 'other', 3: 'other'}
    """
    nodes = read_nodes(G)
    min_size = read_integer("min_size", min_size, 1)
    labelling, *others = read_groups(G, nodes, groups, missing)
    if others:
        raise InvalidInput(
            f"groups names {len(others) + 1} attributes. Merge one at a time."
        )
    names = np.fromiter([*labelling.names, None], object)
    names[:-1][labelling.sizes < min_size] = "other"
    pairs = zip(nodes, names[labelling.codes].tolist(), strict=True)
    return dict(compress(pairs, (labelling.codes >= 0).tobytes()))
